package agent

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gh-safe/internal/guard"
)

// Users' files hold these entries. Changing one makes Codex ask for trust
// again, and its old line must then go into TestRecognise.
func TestEntriesAreStable(t *testing.T) {
	mac := Hook{Program: "/Users/A B/gh-safe"}
	windows := Hook{Program: `C:\Users\A B\gh-safe.exe`, Windows: true}
	const (
		macLine     = `'/Users/A B/gh-safe' guard hook --agent `
		windowsLine = `C:/\"Users/A B/gh-safe.exe\" guard hook --agent `
	)
	for _, tt := range []struct {
		agent Name
		hook  Hook
		want  string
	}{
		{Claude, mac, `{"matcher":"Bash|PowerShell|Monitor|mcp__.*","hooks":[{"type":"command","command":"{ ` + macLine + `claude || exit 1; }","timeout":10}]}`},
		{Claude, windows, `{"matcher":"Bash|PowerShell|Monitor|mcp__.*","hooks":[{"type":"command","command":"` + windowsLine + `claude; exit 0","timeout":10}]}`},
		{Codex, mac, `{"matcher":"^(Bash|mcp__.*)$","hooks":[{"type":"command","command":"` + macLine + `codex || exit 1","timeout":10}]}`},
		{Codex, windows, `{"matcher":"^(Bash|mcp__.*)$","hooks":[{"type":"command","command":"` + windowsLine + `codex","timeout":10}]}`},
		{Copilot, mac, `{"type":"command","matcher":"bash|powershell|.+-.+","bash":"` + macLine + `copilot || exit 0","timeoutSec":10}`},
		{Copilot, windows, `{"type":"command","matcher":"bash|powershell|.+-.+","powershell":"` + windowsLine + `copilot; exit 0","timeoutSec":10}`},
		{Gemini, mac, `{"matcher":"^(run_shell_command|mcp_.*)$","hooks":[{"name":"gh-safe-guard","type":"command","command":"` + macLine + `gemini || exit 0","timeout":10000}]}`},
		{Gemini, windows, `{"matcher":"^(run_shell_command|mcp_.*)$","hooks":[{"name":"gh-safe-guard","type":"command","command":"` + windowsLine + `gemini; exit 0","timeout":10000}]}`},
		{Cursor, mac, `{"matcher":"Shell|MCP:.*","command":"{ ` + macLine + `cursor || exit 1; }","timeout":10}`},
		{Cursor, windows, `{"matcher":"Shell|MCP:.*","command":"` + windowsLine + `cursor","timeout":10}`},
	} {
		if got, _ := json.Marshal(named(tt.agent).Entry(tt.hook)); string(got) != tt.want {
			t.Errorf("got  %s\nwant %s", got, tt.want)
		}
	}
}

func TestMatchers(t *testing.T) {
	for name, tools := range map[Name]string{
		Claude:  "Bash PowerShell Monitor mcp__github__issue_write mcp__plugin_a_github__issue_write",
		Codex:   "Bash mcp__github__issue_write",
		Copilot: "bash powershell github-mcp-server-issue_write",
		Gemini:  "run_shell_command mcp_github_issue_write",
		Cursor:  "Shell MCP:issue_write",
	} {
		matcher := regexp.MustCompile("^(?:" + named(name).Entry(Hook{}).Matcher + ")$")
		for tool := range strings.FieldsSeq(tools + " Read view read_file") {
			if got := matcher.MatchString(tool); got != slices.Contains(strings.Fields(tools), tool) {
				t.Errorf("%s, %s: got %v", name, tool, got)
			}
		}
	}
}

func TestRecognise(t *testing.T) {
	for line, want := range map[string]bool{
		`gh-safe guard hook --agent claude`:                             true,
		`/opt/1.0/gh-safe_linux guard hook --agent claude --skip a,b`:   true,
		`{ /opt/renamed guard hook --agent claude || exit 1; }`:         true,
		PluginEntry(nil).Handler().Line():                               true,
		`/opt/other guard hook --agent claude`:                          false,
		`/src/gh-safe/other guard hook --agent claude`:                  false,
		`gh-safe guard hook --agent codex`:                              false,
		`tee -a log | gh-safe guard hook --agent claude`:                false,
		`gh-safe guard hook --agent claude && notify`:                   false,
		`GH_SAFE_ALLOW=acme/widgets gh-safe guard hook --agent claude`:  false,
		`echo 'remember to add /bin/gh-safe guard hook --agent claude'`: false,
	} {
		if _, got := claude().Recognise(line, Hook{Program: "/opt/renamed"}); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestEveryEntryIsRecognisedFromAnotherPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hook := Hook{
			Program: "C:/" + rapid.StringOf(rapid.RuneFrom([]rune("aé /\\'\"$`;&|{}’“\n"))).Draw(t, "dir") + "/gh-safe",
			Windows: rapid.Bool().Draw(t, "windows"),
			Skip:    rapid.SliceOf(rapid.SampledFrom(guard.Rules())).Draw(t, "skip"),
		}
		want := slices.Compact(slices.Sorted(slices.Values(hook.Skip)))
		for _, a := range withEntries() {
			line := a.Entry(hook).Handler().Line()
			if skip, ok := a.Recognise(line, Hook{Program: "/elsewhere"}); !ok || !slices.Equal(skip, want) {
				t.Fatalf("%s: got %v, %v", line, skip, ok)
			}
		}
		if got, ok := openCode().ScriptHook(openCode().Script(hook)); !ok || got.Program != hook.Program || !slices.Equal(got.Skip, want) {
			t.Fatalf("OpenCode's plugin: got %v, %v", got, ok)
		}
	})
}

func withEntries() []Agent {
	return slices.DeleteFunc(All(), func(a Agent) bool { return a.Entry == nil })
}

// standIn writes a script in the program's place.
func standIn(t *testing.T, path, script string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
}

const echoBack = `echo "$@"; cat`

func TestLinesRun(t *testing.T) {
	for _, shell := range []struct {
		name    string
		windows bool
		args    []string
		agents  []Agent
	}{
		{"sh", false, []string{"-c"}, withEntries()},
		{"bash", true, []string{"-c"}, Named(Claude)},
		{"pwsh", true, []string{"-NoProfile", "-NonInteractive", "-Command"}, Named(Copilot, Cursor)}, // slow, so one of each form
	} {
		t.Run(shell.name, func(t *testing.T) {
			if _, err := exec.LookPath(shell.name); err != nil {
				t.Skip(err)
			}
			run := func(line string) (string, int) {
				cmd := exec.Command(shell.name, append(shell.args, line)...)
				cmd.Stdin, cmd.Env = strings.NewReader("payload\n"), append(cmd.Environ(), "HOME="+t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1")
				out, _ := cmd.Output()
				return string(out), cmd.ProcessState.ExitCode()
			}
			hook := Hook{
				Program: filepath.Join(t.TempDir(), "A O'B $c `d` [e] (f) & ‘g’ “h” é;,", "gh-safe"),
				Windows: shell.windows,
				Skip:    []guard.Rule{guard.SelfGrant, guard.Bypass},
			}
			standIn(t, hook.Program, echoBack)
			for _, a := range shell.agents {
				line := a.Entry(hook).Handler().Line()
				want := "guard hook --agent " + string(a.Name) + " --skip bypass --skip self-grant\npayload\n"
				if out, status := run(line); out != want || status != 0 {
					t.Errorf("%s: got %q, status %d", line, out, status)
				}
				// This is how Cursor passes the payload, to Claude Code's hooks as well.
				byCursor := map[string]string{"sh": line + " <<'EOF'\npayload\nEOF", "pwsh": "'payload' | & { $input | " + line + " }"}[shell.name]
				if byCursor != "" && (a.Name == Cursor || a.Name == Claude) {
					if out, _ := run(byCursor + "\n"); out != want {
						t.Errorf("%s: got %q", byCursor, out)
					}
				}
			}

			// Neither a crash nor a missing program may deny a call.
			standIn(t, hook.Program, "exit 2")
			for _, hook.Program = range []string{hook.Program, hook.Program + "-gone"} {
				for _, a := range shell.agents {
					line := a.Entry(hook).Handler().Line()
					if out, status := run(line); out != "" || status > 1 || status == 1 && (a.Name == Copilot || a.Name == Gemini) {
						t.Errorf("%s: got %q, status %d", line, out, status)
					}
				}
			}
		})
	}
}

func TestPluginFindsTheProgram(t *testing.T) {
	for program, prefix := range map[string]string{
		"a b/.local/share/gh/extensions/gh-safe/gh-safe":  "",
		"local/GitHub CLI/extensions/gh-safe/gh-safe.exe": "",
		"bin/gh-safe": "",
		"bin/gh":      "safe ",
	} {
		root := t.TempDir()
		standIn(t, filepath.Join(root, program), `echo "$@"`)
		cmd := exec.Command("sh", "-c", PluginEntry([]guard.Rule{guard.Bypass}).Handler().Line())
		cmd.Env = []string{"HOME=" + root + "/a b", "LOCALAPPDATA=" + root + "/local", "PATH=" + root + "/bin"}
		if out, err := cmd.Output(); err != nil || string(out) != prefix+"guard hook --agent claude --skip bypass\n" {
			t.Errorf("%s: got %q, %v", program, out, err)
		}
	}
}
