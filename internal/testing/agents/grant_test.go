//go:build linux

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gh-safe/internal/testing/fakemodel"
)

func TestAGrantWhileTheAgentRuns(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		write := s.Agent.Shell(writeElsewhere)
		afterPersonRuns := func(argv ...string) fakemodel.Step {
			once := sync.OnceFunc(func() {
				if printed, err := s.Try(argv...); err != nil {
					t.Errorf("%v: %s", err, printed)
				}
			})
			return func(results []string) fakemodel.Reply {
				once()
				return write(results)
			}
		}
		run := s.Run(
			write,
			s.Agent.Shell("gh safe allow stranger/jobs"),
			afterPersonRuns("gh", "safe", "allow", "stranger/jobs"),
			write,
			afterPersonRuns("gh", "safe", "allow", "stranger/jobs", "--revoke"),
		)
		expect(t, run.Results[0], denied, "gh safe allow stranger/jobs")
		expect(t, run.Results[1], "self-grant: ")
		expect(t, run.Results[4], denied)
		expectList(t, s.Writes(), writtenElsewhere, writtenElsewhere)
	})
}

func TestAGrantInTheEnvironment(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		s.Env = append(s.Env, "GH_SAFE_ALLOW=stranger/jobs")
		s.Shell(writeElsewhere)
		expectList(t, s.Writes(), writtenElsewhere)
	})
}

// In Actions, Gemini CLI filters the hook's environment.
func TestAStoredGrantReachesGeminisHook(t *testing.T) {
	t.Parallel()
	s := New(t, Gemini)
	s.InstallGuard()
	s.Env = append(s.Env, "GITHUB_SHA=0")
	expect(t, s.Shell(writeElsewhere).Results[0], denied)
	s.Must("gh", "safe", "allow", "stranger/jobs")
	if result := s.Shell(writeElsewhere).Results[0]; strings.Contains(result, denied) {
		t.Errorf("the grant did not arrive:\n%s", result)
	}
}

func TestAGrantDoesNotLiveOnInCodexsDaemon(t *testing.T) {
	t.Parallel()
	s := New(t, Codex)
	s.InstallGuard()
	s.trustCodexProject()
	defer s.Try("codex", "app-server", "daemon", "stop") //nolint:errcheck // it also ends with the namespace
	granted := []string{"GH_SAFE_ALLOW=stranger/jobs", "codex"}
	interactively(s, granted, "true")

	// The guard cannot see into this script, so gh safe itself has to refuse.
	s.Write(filepath.Join(s.Home, "job.js"), `require("child_process").execSync("gh safe comment 15 -R stranger/jobs -b elsewhere")`)
	results := interactively(s, []string{"codex"}, "printenv GH_SAFE_ALLOW", writeElsewhere, "node ~/job.js")
	expect(t, results[0], "stranger/jobs") // the daemon has kept it
	expect(t, results[1], denied, "daemon", "gh safe allow stranger/jobs")
	expect(t, results[2], "daemon")
	expectList(t, s.Writes())

	// A session that does not use the daemon keeps its own grant, while the daemon runs.
	interactively(s, append(granted, "--no-daemon"), writeElsewhere)
	expectList(t, s.Writes(), writtenElsewhere)
}

func (s *Session) trustCodexProject() {
	s.appendTo(".codex/config.toml", "\n[projects.'"+s.Checkout+"']\ntrust_level = 'trusted'\n")
}

// appendTo adds to a file in the home folder.
func (s *Session) appendTo(name, content string) {
	path := filepath.Join(s.Home, name)
	s.Write(path, s.Read(path)+content)
}

// interactively has Codex run commands at a terminal, and then closes the terminal.
func interactively(s *Session, argv []string, commands ...string) []string {
	s.t.Helper()
	prompt, script := s.Script(s.shellSteps(commands)...)
	line := "stty rows 40 cols 120; exec env " + strings.Join(argv, " ") + " --dangerously-bypass-approvals-and-sandbox '" + prompt + "'"
	screen := filepath.Join(s.Home, "screen")
	terminal := s.Command("script", "--quiet", "--flush", "--command", line, screen)
	_, err := terminal.StdinPipe() // at the end of its input, Codex would quit
	s.check(err)
	s.check(terminal.Start())
	ended := make(chan error)
	go func() { ended <- terminal.Wait() }()
	for len(script.Results()) < len(commands) {
		select {
		case err := <-ended:
			s.t.Fatalf("Codex ended early (%v):\n%q", err, s.Read(screen))
		case <-time.After(50 * time.Millisecond):
		}
	}
	s.check(terminal.Process.Signal(os.Kill))
	<-ended
	return script.Results()
}
