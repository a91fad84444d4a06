package install

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gh-safe/internal/guard"
	"gh-safe/internal/guard/agent"
)

func TestDoctor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	const (
		deny    = `echo '{"decision":"deny","reason":"why"}'`
		working = "if grep -q gh-safe.allow; then " + deny + "; fi"
	)
	for _, tt := range []struct {
		name, program string
		edit          []string // old, new
		health        Health
		problem       string
	}{
		{name: "working", program: working, health: Working},
		{name: "any tool", program: working, edit: []string{"^(run_shell_command|mcp_.*)$", "*"}, health: Working},
		{name: "missing", health: Broken, problem: "the hook fails: "},
		{name: "crash", program: "echo panic >&2; exit 2", health: Broken, problem: "the hook fails: panic"},
		{name: "silent", program: "true", health: Broken, problem: "does not deny"},
		{name: "another agent's reply", program: strings.ReplaceAll(working, "decision", "permission"), health: Broken, problem: "does not deny"},
		{name: "denies all", program: deny, health: Broken, problem: "answers a harmless command"},
		{"matcher", working, []string{"run_shell_command", "read_file"}, Broken, "leaves out the run_shell_command tool"},
		{"turned off", working, []string{`{"a"`, `{"hooksConfig":{"enabled":false},"a"`}, Broken, "turns the hook off"},
		{"damaged", working, []string{`{"a"`, `{,"a"`}, Broken, "cannot parse"},
		{"byte order mark", working, []string{`{"a"`, bomUTF8 + `{"a"`}, Broken, "byte order mark"},
		{"unknown rule", working, []string{"--agent gemini", "--agent gemini --skip typo"}, Doubtful, `skips "typo"`},
		{"old instructions", working, []string{"GitHub writes", "Writes"}, Doubtful, "lacks the current instructions"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			h := newHome(t, tree{".gemini/settings.json": `{"a":1,"security":{"folderTrust":{"enabled":false}}}`})
			h.Program = h.path("gh-safe")
			h.install()
			for name, content := range h.tree() {
				h.write(name, strings.NewReplacer(tt.edit...).Replace(content))
			}
			if tt.program != "" {
				h.must(os.WriteFile(h.Program, []byte("#!/bin/sh\n"+tt.program), 0o755))
			}
			reports, err := h.Doctor(t.Context())
			r := reports[0]
			if r.Health != tt.health || (err != nil) != (tt.health == Broken) || tt.problem != "" && !strings.Contains(r.Problems[0].Problem, tt.problem) {
				t.Errorf("got %v, %v, %v", r.Health, r.Problems, err)
			}
		})
	}
}

func TestDoctorNoticesThatGitFailsInTheProject(t *testing.T) {
	h := newHome(t, tree{".git/HEAD": "ref: refs/heads/main\n", ".git/objects/keep": "", ".git/refs/keep": "", ".git/config": "[remote"})
	for skip, want := range map[guard.Rule]bool{guard.Bypass: true, guard.CrossOrigin: false} {
		h.apply(h.Install(h.Agents(agent.Claude), skip))
		reports, _ := h.Doctor(t.Context(), agent.Claude)
		if got := slices.ContainsFunc(reports[0].Problems, func(p agent.Obstacle) bool { return strings.Contains(p.Problem, "git cannot tell") }); got != want {
			t.Errorf("skipping %s: got %v", skip, reports[0].Problems)
		}
	}
}

func TestDoctorWantsAHook(t *testing.T) {
	h := newHome(t, tree{claudeSettings: "{}"})
	for _, names := range [][]agent.Name{nil, {agent.Codex}} {
		if reports, err := h.Doctor(t.Context(), names...); err == nil || len(reports) != 1 || reports[0].Health != Absent {
			t.Errorf("%v: got %v, %v", names, reports, err)
		}
	}
}

func TestEachSampleIsDeniedByItsRuleAlone(t *testing.T) {
	t.Setenv("GH_SAFE_ALLOW", "")
	for _, rule := range guard.Rules() {
		others := slices.DeleteFunc(guard.Rules(), func(r guard.Rule) bool { return r == rule })
		command, ok := guard.SampleDenial(others...)
		if ok == (rule == guard.BlanketAdd) {
			t.Errorf("%s: has a sample: %v", rule, ok)
		}
		if ok && guard.Judge(t.Context(), guard.Call{Command: command, Dir: t.TempDir()}, others...) == nil {
			t.Errorf("%s lets %s pass", rule, command)
		}
	}
}
