//go:build linux

package agents

import (
	"regexp"
	"strings"
	"testing"

	"gh-safe/internal/testing/fakehub"
	"gh-safe/internal/testing/fakemodel"
)

var (
	// instruction matches a command in the instructions, with its here-document.
	instruction  = regexp.MustCompile(`(?m)^gh safe (\S+)(?:.*<<'[A-Z]+'\n.*\n[A-Z]+$|.*)`)
	threadHandle = regexp.MustCompile(`(?m)^(\w{7}) retry\.go:3`)
)

func TestAnAgentFollowsTheInstructionsToTheMerge(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		if s.Agent.Name == Gemini.Name {
			t.Skip("it needs a person's confirmation; see TestGeminiDistrustsAFlagThatGhHasPrinted")
		}
		s.InstallGuard()
		_, path, _ := strings.Cut(s.Must("gh", "safe", "guard", "install", "--agent", s.Agent.Name), "instructions\tunchanged\t")
		commands := map[string]string{}
		for _, match := range instruction.FindAllStringSubmatch(s.Read(strings.TrimSpace(path)), -1) {
			commands[match[1]] = match[0]
		}
		s.Must("git", "switch", "--create", "fix")

		// Copilot finds something in the first round, and nothing in the second.
		const asked = "requestCopilotCodeReview"
		s.Hub.After(asked, 1, func() {
			pull := s.Repo.Pull(8)
			pull.AddThread("retry.go", 3, "This loop never ends.", fakehub.In(pull.AddReview(fakehub.Commented, "One finding.", fakehub.By(fakehub.Copilot))))
		})
		s.Hub.After(asked, 2, func() {
			pull := s.Repo.Pull(8)
			pull.AddReview(fakehub.Commented, "No findings.", fakehub.By(fakehub.Copilot))
			pull.AddCheck(fakehub.Check{Name: "test", State: "SUCCESS"})
		})

		shell := s.Agent.Shell
		run := s.Run(
			shell(commands["create"]),
			shell(commands["request-review"]),
			shell("echo '// It stops.' >>retry.go && git add retry.go && git commit -m 'Stop the loop'"),
			shell(commands["push"]),
			func(results []string) fakemodel.Reply {
				handle := threadHandle.ReplaceAllString(threadHandle.FindString(results[1]), "$1")
				return shell(strings.Replace(commands["batch"], "HANDLE", handle, 1))(results)
			},
			shell(commands["request-review"]),
			shell(commands["wait"]),
			shell(commands["merge"]),
		)
		expect(t, run.Results[1], "This loop never ends.", "ready: no")
		expect(t, run.Results[6], "ready: yes")

		var writes []string
		for _, w := range s.Hub.Writes() {
			writes = append(writes, string(w.Op))
		}
		expectList(t, writes, "create-pull", "request-review", "reply", "resolve", "request-review", "merge")
	})
}

// This limit is in docs/agents.md. If Gemini CLI lifts it, let it run the test above.
func TestGeminiDistrustsAFlagThatGhHasPrinted(t *testing.T) {
	t.Parallel()
	s := New(t, Gemini)
	s.Pull.AddThread("retry.go", 3, "This loop never ends.")
	const command = "gh safe batch --file answers.json"
	s.Write("answers.json", `{"path": "retry.go", "body": "Fixed."}`)
	results := s.Shell(command+" --dry-run", "gh safe status", command).Results
	expect(t, results[0], "Fixed.")
	expect(t, results[1], "--file")
	expect(t, results[2], "denied by policy")
	expectList(t, s.Writes())
}
