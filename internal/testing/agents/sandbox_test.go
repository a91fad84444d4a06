//go:build linux

package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

// turnOnSandbox has Claude Code run every command in its sandbox.
func turnOnSandbox(s *Session) {
	s.Write(filepath.Join(s.Checkout, ".claude", "settings.local.json"), object{"sandbox": object{
		"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false,
		"network": object{"allowedDomains": []string{"github.com", "api.github.com"}},
	}}.String())
}

func TestTheGuardInClaudeCodesSandbox(t *testing.T) {
	t.Parallel()
	s := New(t, Claude)
	s.UseGateway()
	turnOnSandbox(s)
	s.Write("new.go", "package widgets\n")

	// If this stops failing, the rule blanket-add is no longer needed.
	expect(t, s.Shell("git add .").Results[0], "can only add regular files")

	s.InstallGuard()
	run := s.Shell("git add .", "git add new.go && git commit -m New", "gh safe comment --body here")
	expect(t, run.Results[0], "blanket-add: ")
	expect(t, run.Results[1], "1 file changed")
	expectList(t, s.Writes(), writtenHere)

	// The hook logs for the command, until the sandbox lets the command log its outcome too.
	log := func() []string {
		return strings.Fields(s.Must("gh", "safe", "log", "--json", "outcome", "--jq", ".[].outcome"))
	}
	expectList(t, log(), "refused", "allowed")
	edit("~/.claude/settings.json", "{", `{"sandbox": {"filesystem": {"allowWrite": ["~/.local/state/gh-safe/log"]}},`)(s)
	s.Shell("gh safe comment --body again")
	expectList(t, log(), "refused", "allowed", "allowed", "confirmed")
}
