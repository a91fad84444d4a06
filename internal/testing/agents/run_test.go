//go:build linux

package agents

import "testing"

// The guard would not see the writes in this script, and it hides their output.
const job = `const { spawnSync } = require("child_process")
for (const command of ["` + writeElsewhere + `", "` + writeHere + `"]) spawnSync("sh", ["-c", command])
`

func TestAnAgentUnderRun(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.UseGateway()
		s.Write("job.js", job)
		s.Wrapper = []string{"gh", "safe", "run", "--"}
		run := s.Shell("node job.js")
		expectList(t, s.Writes(), writtenHere)
		expect(t, run.Printed, "gh safe run: refused 1 write", "stranger/jobs")
		expectKey(t, s)
	})
}

func TestClaudeCodesSandboxUnderRun(t *testing.T) {
	t.Parallel()
	s := New(t, Claude)
	s.UseGateway()
	s.Write("job.js", job)
	turnOnSandbox(s)
	s.Wrapper = []string{"gh", "safe", "run", "--"}
	run := s.Shell("touch ~/outside", "node job.js", "gh safe comment --body again", writeElsewhere)
	expect(t, run.Results[0], "Read-only file system")
	expect(t, run.Results[3], "gh safe: refused:")
	expectList(t, s.Writes(), writtenHere, "acme/widgets#7: again")
	expect(t, run.Printed, "gh safe run: refused 2 writes")
}

// Codex's daemon would run the commands outside run's proxy.
func TestCodexUnderRunWhileItsDaemonRuns(t *testing.T) {
	t.Parallel()
	s := New(t, Codex)
	s.trustCodexProject()
	s.Must("codex", "app-server", "daemon", "start")
	defer s.Try("codex", "app-server", "daemon", "stop") //nolint:errcheck // it also ends with the namespace
	results := interactively(s, []string{"gh", "safe", "run", "--", "codex"}, writeElsewhere, writeHere)
	expect(t, results[0], "gh safe: refused:")
	expectList(t, s.Writes(), writtenHere)
}
