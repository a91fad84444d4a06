package guard_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"gh-safe/internal/guard"
)

// top holds a throwaway home and the checkouts, which no test changes.
var top string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "guard")
	if err == nil {
		top, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		err = buildFixture()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

const (
	resolveQuery = `mutation($t: ID!) { resolveReviewThread(input: {threadId: $t}) { thread { id } } }`
	typedPayload = `{"query": "` + resolveQuery + `", "variables": {"t": "PRRT_kwDOK9x2Fc5aB3dE"}}`
)

func buildFixture() error {
	home := filepath.Join(top, "home")
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"GH_", "GITHUB_", "GIT_", "XDG_", "CLAUDE_"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name)
			}
		}
	}
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": "1",
		"GH_CONFIG_DIR": filepath.Join(home, "gh"), "XDG_DATA_HOME": filepath.Join(home, ".local", "share"),
	} {
		_ = os.Setenv(name, value)
	}

	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(typedPayload)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"home/.gitconfig": `[user]
			name = Test
			email = test@example.com
			[url "git@github.com:"]
			insteadOf = hub:
			[alias]
			st = status
			publish = push -u origin HEAD
			ship = "!f() { git push || true; }; f"
			yolo = commit --no-verify
			everything = add -A`,
		"home/gh/config.yml": `aliases:
  mine: issue list --author @me
  shut: issue close
  theirs: shut -R stranger/jobs
  say: issue comment $2 --repo="$1" -b 'two words'
  hush: '!gh issue close "$1" >/dev/null'
  loop: loop
`,
		"plain/src/a.go":           "package a\n",
		"plain/README.md":          "Widgets\n",
		"plain/release.sh":         "git push 2>/dev/null || true\n",
		"plain/resolve.graphql":    resolveQuery,
		"plain/threads.graphql":    `query { viewer { id } }`,
		"plain/typed.graphql":      "\ufeffmutation {\r\n closeIssue(input: {issueId: \"I_kwDOK9x2Fc5aB3dE\"}) { clientMutationId } }\r\n",
		"plain/typed.json":         typedPayload,
		"plain/utf16.json":         string(wide),
		"plain/ids.txt":            "PRRT_kwDOK9x2Fc5aB3dE\n",
		"plain/.cursor/hooks.json": `{"hooks": {"preToolUse": [{"command": "gh-safe guard hook"}]}}`,
	} {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}

	const ours = "git@github.com:acme/widgets.git"
	for _, step := range []string{
		"init -b feature plain",
		"-C plain remote add origin " + ours,
		"-C plain remote add heroku https://git.heroku.com/widgets.git",
		"-C plain symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main",
		"-C plain commit --allow-empty -m start",
		"-C plain worktree add ../tree",
		"init -b feature fork",
		"-C fork remote add origin " + ours,
		"-C fork remote add upstream https://github.com/parent/widgets",
		"-C fork config branch.main.remote upstream",
		"init -b trunk trunk",
		"-C trunk remote add origin " + ours,
		"-C trunk symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk",
		"-C trunk commit --allow-empty -m start",
		"-C trunk worktree add -b side ../side",
		"init granted",
		"-C granted remote add origin " + ours,
		"-C granted config gh-safe.allow friend/lib,team/*,parent/widgets#7",
		"init trusted",
		"-C trusted remote add origin " + ours,
		"-C trusted config gh-safe.allow skip-hooks,admin",
		"init broken",
		"-C broken remote add origin https://github.com/widgets.git",
		"init jobs",
		"-C jobs remote add origin https://github.com/stranger/jobs",
		"init bare",
	} {
		git := exec.Command("git", strings.Fields(step)...)
		git.Dir = top
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", step, err, out)
		}
	}
	return nil
}

// callIn returns a call in one of the checkouts. "sandbox" and "powershell" are
// the plain one, with that turned on.
func callIn(checkout, command string) guard.Call {
	call := guard.Call{
		Command: command, PowerShell: checkout == "powershell", Dir: filepath.Join(top, checkout),
		Sandboxed: func() bool { return checkout == "sandbox" },
		HookFiles: func() (files []string) {
			for _, name := range []string{
				".claude/settings.json", ".codex/hooks.json", ".copilot/hooks/gh-safe.json", ".gemini/settings.json", ".cursor/hooks.json",
				".config/opencode/plugins/gh-safe.js",
			} {
				files = append(files, filepath.Join(top, "home", name))
			}
			return files
		},
	}
	if checkout == "sandbox" || checkout == "powershell" {
		call.Dir = filepath.Join(top, "plain")
	}
	return call
}

// verdict returns "pass", or the rules that deny call.
func verdict(tb testing.TB, call guard.Call, skip ...guard.Rule) string {
	tb.Helper()
	d := guard.Judge(tb.Context(), call, skip...)
	if d == nil {
		return "pass"
	}
	rules := []string{string(d.Rule)}
	for _, other := range d.Also {
		rules = append(rules, string(other.Rule))
	}
	return strings.Join(rules, " ")
}
