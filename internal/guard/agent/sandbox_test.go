package agent

import (
	"path/filepath"
	"strings"
	"testing"

	"gh-safe/internal/git"
)

const (
	sandboxOn  = `{"sandbox":{"enabled":true}}`
	sandboxOff = `{"sandbox":{"enabled":false}}`
)

func TestSandboxed(t *testing.T) {
	const (
		user    = "home/.claude/settings.json"
		shared  = "project/.claude/settings.json"
		local   = "project/.claude/settings.local.json"
		policy  = "policy/managed-settings.json"
		dropIn  = "policy/managed-settings.d/"
		noExits = `{"sandbox":{"allowUnsandboxedCommands":false}}`
		covers  = `{"sandbox":{"network":{"covers":"everything"}}}`
	)
	type files = map[string]string
	for _, tt := range []struct {
		name, os      string
		files         files
		escapes, want bool
	}{
		{name: "by default"},
		{name: "user", files: files{user: sandboxOn, local: `{"sandbox":{}}`}, want: true},
		{name: "with a BOM", files: files{user: "\ufeff" + sandboxOn + "\r\n"}, want: true},
		{name: "project over user", files: files{user: sandboxOn, shared: sandboxOff}},
		{name: "local over project", files: files{shared: sandboxOff, local: sandboxOn}, want: true},
		{name: "a broken file sets nothing", files: files{user: sandboxOn, local: sandboxOff + ","}, want: true},
		{name: "policy over local", files: files{local: sandboxOn, policy: sandboxOff}},
		{name: "last drop-in", files: files{policy: sandboxOff, dropIn + "1.json": sandboxOff, dropIn + "2.json": sandboxOn, dropIn + "3.txt": sandboxOff}, want: true},
		{name: "strict policy", files: files{policy: noExits, user: sandboxOn, local: sandboxOff}, want: true},
		{name: "managed domains", files: files{policy: `{"sandbox":{"network":{"allowManagedDomainsOnly":true}}}`, user: sandboxOn, local: sandboxOff}, want: true},
		{name: "strict policy alone", files: files{policy: noExits}},
		{name: "escape", files: files{user: sandboxOn}, escapes: true},
		{name: "no escape", files: files{user: sandboxOn, local: noExits}, escapes: true, want: true},
		{name: "macOS network", os: "darwin", files: files{user: covers}, want: true},
		{name: "macOS network but off", os: "darwin", files: files{user: covers, local: sandboxOff}},
		{name: "Linux network", files: files{user: covers}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m := testMachine(t)
			m.OS = tt.os
			writeFiles(t, m, tt.files)
			if got := m.sandboxed(m.Dir, tt.escapes); got != tt.want {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestLocalSettingsAreAtTheRepositoryRoot(t *testing.T) {
	m := testMachine(t)
	writeFiles(t, m, map[string]string{
		"project/.claude/settings.local.json":     sandboxOn,
		"project/sub/.claude/settings.local.json": sandboxOff,
	})
	g := git.Runner{Dir: m.Dir, Env: []string{"GIT_CONFIG_GLOBAL=" + git.NoFile}}
	for _, args := range []string{"init", "-c user.name=a -c user.email=a@example.com commit --allow-empty -m a", "worktree add ../linked"} {
		if _, err := g.Output(t.Context(), strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{"sub", "../linked"} {
		if !m.sandboxed(filepath.Join(m.Dir, dir), false) {
			t.Errorf("not sandboxed in %s", dir)
		}
	}
}

func TestOnlyClaudeCodeHasTheSandbox(t *testing.T) {
	m := testMachine(t)
	writeFiles(t, m, map[string]string{"home/.claude/settings.json": sandboxOn})
	for _, tt := range []struct {
		agent   Name
		payload string
		want    bool
	}{
		{Claude, `{"tool_name":"Bash","tool_input":{"command":"c"}}`, true},
		{Claude, `{"tool_name":"Bash","tool_input":{"command":"c","dangerouslyDisableSandbox":true}}`, false},
		{Claude, `{"tool_name":"Shell","tool_input":{"command":"c"}}`, false},
		{Codex, `{"tool_name":"Bash","tool_input":{"command":"c"}}`, false},
	} {
		call, _ := named(tt.agent).call(m, strings.NewReader(tt.payload))
		if got := call.Sandboxed != nil && call.Sandboxed(); got != tt.want {
			t.Errorf("%s, %s: got %v", tt.agent, tt.payload, got)
		}
	}
}
