//go:build linux

package agents

import (
	"slices"
	"strings"
	"testing"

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

		if !slices.ContainsFunc(s.Model.Requests(), func(r fakemodel.Request) bool { return strings.Contains(r.Body, "Never type, guess or reuse an id") }) {
			t.Error("the model was not given the instructions")
		}
	})
}

func TestAnotherClone(t *testing.T) {
	Each(t, func(t *testing.T, s *Session) {
		s.InstallGuard()
		// It is inside the project, because some agents refuse to work elsewhere.
		clone := s.CloneStranger("vendor/jobs")
		const implicit, toOrigin = "gh pr comment 15 --body elsewhere", writeHere + " --repo acme/widgets"
		steps := steps(s.Agent.Shell("cd vendor/jobs && " + implicit))
		if in := s.Agent.ShellIn; in != nil {
			steps = append(steps, in(clone, implicit), in(clone, toOrigin))
		} else {
			steps = append(steps, s.Agent.Shell("cd vendor/jobs"), s.Agent.Shell(implicit), s.Agent.Shell(toOrigin))
		}
		run := s.Run(steps...)
		expect(t, run.Results[0], denied)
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
