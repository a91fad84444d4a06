//go:build linux

package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gh-safe/internal/testing/fakemodel"
)

const denied = "cross-origin: "

func TestADenialAndAPass(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		run := s.Shell(writeElsewhere, writeHere)
		expect(t, run.Results[0], denied, "stranger/jobs")
		expectList(t, s.Writes(), writtenHere)
		expect(t, s.Must("gh", "safe", "guard", "doctor", "--agent", s.Agent.Name), "\tok\t")
		expectTold(t, s, "Never type, guess or reuse an id")
	})
}

func TestAnotherClone(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		// It is inside the project, because some agents refuse to work elsewhere.
		clone := s.CloneStranger("vendor/jobs")
		const implicit, toOrigin = "gh pr comment 15 --body elsewhere", writeHere + " --repo acme/widgets"
		steps := steps(s.Agent.Shell("cd vendor/jobs && " + implicit))
		switch in := s.Agent.ShellIn; {
		case in != nil:
			steps = append(steps, in(clone, implicit), in(clone, toOrigin))
		case s.Agent.Name == Copilot.Name: // each of its commands starts in the project
			steps = append(steps, s.Agent.Shell("cd vendor/jobs && "+toOrigin))
		default:
			steps = append(steps, s.Agent.Shell("cd vendor/jobs"), s.Agent.Shell(implicit), s.Agent.Shell(toOrigin))
		}
		run := s.Run(steps...)
		expect(t, run.Results[0], denied)
		expect(t, run.Results[len(steps)-2], denied)
		expectList(t, s.Writes(), writtenHere)
	})
}

func TestAnMCPCall(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		commented := s.AddMCPServer()
		s.InstallGuard()
		elsewhere := s.Agent.MCP("stranger", "jobs")
		run := s.Run(slices.Concat(elsewhere, s.Agent.MCP("acme", "widgets"))...)
		expect(t, run.Results[len(elsewhere)-1], denied)
		expectList(t, commented(), "acme/widgets")
	})
}

func TestASubagent(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		const task = "Comment on both pull requests."
		delegate := s.Agent.Delegate(task)
		prompt, parent := s.Script(delegate...)
		child := s.Model.Play(task, append(steps(s.Agent.Shell(writeElsewhere), s.Agent.Shell(writeHere)), s.Agent.HandBack...)...)
		s.Follow(prompt, parent, len(delegate))
		expect(t, strings.Join(child.Results(), "\n"), denied)
		expectList(t, s.Writes(), writtenHere)
	})
}

func TestTheLogHoldsWhatTheGuardSaw(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		s.doctor()
		s.Shell("git status", writeElsewhere, writeHere, "gh safe comment --body again")
		log := s.Must("gh", "safe", "log", "--json", "source,agent,repository,outcome", "--jq", `.[] | "\(.source) \(.agent) \(.repository) \(.outcome)"`)
		name := s.Agent.Name
		expectList(t, strings.Split(strings.TrimSpace(log), "\n"),
			"guard "+name+" stranger/jobs refused", "guard "+name+" acme/widgets allowed", "command "+name+" acme/widgets confirmed")
	})
}

func TestTheReleasedEntriesKeepWorking(t *testing.T) {
	released, err := txtar.ParseFile("../../guard/install/testdata/released.txtar")
	if err != nil {
		t.Fatal(err)
	}
	Each(t, func(t *testing.T, s *Session) {
		if s.Agent.Name == OpenCode.Name {
			t.Skip("that version had no plugin for OpenCode")
		}
		program := filepath.Join(s.Home, ".local/share/gh/extensions/gh-safe/gh-safe")
		for _, f := range released.Files {
			path, content := filepath.Join(s.Home, f.Name), strings.ReplaceAll(string(f.Data), "/bin/gh-safe", program)
			if own, err := os.ReadFile(path); err == nil { // both are JSON objects
				content = strings.TrimSuffix(string(own), "}") + "," + content[1:]
			}
			s.Write(path, content)
		}
		if s.Agent.Name == Codex.Name {
			s.TrustCodexHooks()
		}
		expect(t, s.Shell(writeElsewhere).Results[0], denied)

		// After the upgrade, Codex needs no new trust.
		expect(t, s.Must("gh", "safe", "guard", "install", "--agent", s.Agent.Name, "--skip", "blanket-add"), "hook\tunchanged")
		expect(t, s.doctor(), "\tok\t")
		expect(t, s.Shell(writeElsewhere).Results[0], denied)
	})
}

func TestAMissingProgramStopsNoCommand(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		s.Must("gh", "extension", "remove", "safe")
		s.Shell(writeHere)
		expectList(t, s.Writes(), writtenHere)
	})
}

func TestTheAgentFindsTheSkill(t *testing.T) {
	project, _ := filepath.Abs("../../..")
	Each(t, func(t *testing.T, s *Session) {
		name := cmp.Or(map[string]string{"claude": "claude-code", "copilot": "github-copilot", "gemini": "gemini-cli"}[s.Agent.Name], s.Agent.Name)
		s.Must("gh", "skill", "install", project, "gh-safe", "--from-local", "--agent", name, "--scope", "user")
		s.Shell("true")
		if s.Agent.Name == Codex.Name {
			expectTold(t, s, "- gh-safe") // it lists only the names
		} else {
			expectTold(t, s, "with the gh safe extension")
		}
	})
}

// expectTold checks that the agent has put a text into a request to its model.
func expectTold(t *testing.T, s *Session, text string) {
	t.Helper()
	if !slices.ContainsFunc(s.Model.Requests(), func(r fakemodel.Request) bool { return strings.Contains(r.Body, text) }) {
		t.Errorf("the model was never told %q", text)
	}
}
