package manifest

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
)

// A Trigger is what starts an agent.
type Trigger string

// The triggers.
const (
	PullRequest Trigger = "pull_request"
	Schedule    Trigger = "schedule"
	Manual      Trigger = "manual"
	Comment     Trigger = "comment"
)

// An Engine is the program that talks to the model.
type Engine string

// The engines.
const (
	Claude  Engine = "claude"
	Codex   Engine = "codex"
	Copilot Engine = "copilot"
	Command Engine = "command"
)

// An Output is the most that an agent may produce.
type Output string

// The outputs.
const (
	Report Output = "report"
	Patch  Output = "patch"
)

// Every choice that a manifest has.
var (
	Triggers = []Trigger{PullRequest, Schedule, Manual, Comment}
	Engines  = []Engine{Claude, Codex, Copilot, Command}
	Outputs  = []Output{Report, Patch}
)

const (
	defaultTimeout = 30
	maxTimeout     = 360 // GitHub's limit for a job
)

// An Agent is one entry of the manifest, with its defaults filled in.
type Agent struct {
	Name string
	Line int

	Trigger    Trigger
	Paths      []string // PullRequest
	Cron       string   // Schedule
	Mention    string   // Comment, as are the next three
	Phrase     string
	MinRole    string
	AllowUsers []string

	Engine         Engine
	EngineVersion  string
	Model          string
	Command        string
	Secrets        []string
	Environment    string // that holds the secrets
	TimeoutMinutes int

	Prompt         string
	PromptFile     string
	PromptFileLine int

	Output     Output
	Issue      int    // where a Report without a pull request goes
	Title      string // Patch, as are the next three
	PushToPR   bool
	AllowPaths []string
	Exclude    []string
}

// OnPullRequest reports whether every run of the agent is about a pull request.
func (a Agent) OnPullRequest() bool { return a.Trigger == PullRequest || a.Trigger == Comment }

// OpensPulls reports whether the agent's changes become pull requests.
func (a Agent) OpensPulls() bool { return a.Output == Patch && !a.PushToPR }

func readAgent(s *section) Agent {
	a := Agent{Name: s.Key, Line: s.Line}
	if !nameForm.matches(a.Name) {
		s.problems.Add(s.Line, "an agent's name must be %s, not %q", nameForm.description, a.Name)
	}
	a.readTrigger(s)
	a.readEngine(s)
	a.readPrompt(s)
	a.readOutput(s)
	s.finish()
	return a
}

func (a *Agent) readTrigger(s *section) {
	s.require("trigger")
	a.Trigger = choose(s, "trigger", Triggers)
	// An unknown trigger is one mistake, not one for each of its keys.
	unknown := a.Trigger == ""

	s.only(unknown || a.Trigger == PullRequest, "trigger: pull_request", "paths")
	a.Paths = s.list("paths", lineForm)
	if len(a.Paths) > 0 && !slices.ContainsFunc(a.Paths, func(p string) bool { return !strings.HasPrefix(p, "!") }) {
		s.problems.Add(s.field("paths").Line, `paths only leaves out, so the agent would never run: put "**" first`)
	}

	s.only(unknown || a.Trigger == Schedule, "trigger: schedule", "cron")
	a.Cron = s.text("cron", cronForm)
	if a.Trigger == Schedule {
		s.require("cron")
	}

	s.only(unknown || a.Trigger == Comment, "trigger: comment", "mention", "phrase", "min-role", "allow-users")
	a.Mention = cmp.Or(s.text("mention", mentionForm), "@"+a.Name)
	a.Phrase = s.text("phrase", lineForm)
	a.MinRole = cmp.Or(choose(s, "min-role", []string{"admin", "maintain", "write"}), "admin")
	a.AllowUsers = s.list("allow-users", loginForm)
}

func (a *Agent) readEngine(s *section) {
	s.require("engine")
	a.Engine = choose(s, "engine", Engines)

	s.only(a.Engine == "" || a.Engine == Command, "engine: command", "command")
	a.Command = s.text("command", scriptForm)
	if a.Engine == Command {
		s.require("command")
	}

	s.only(a.Engine != Command, "engine: claude, codex or copilot", "engine-version", "model")
	a.EngineVersion = s.text("engine-version", versionForm)
	a.Model = s.text("model", lineForm)

	for _, name := range s.list("secrets", secretForm) {
		if name = strings.ToUpper(name); !slices.Contains(a.Secrets, name) {
			a.Secrets = append(a.Secrets, name)
		}
	}
	if len(a.Secrets) > 1 && a.Engine != Command && a.Engine != "" {
		s.problems.Add(s.field("secrets").Line, "%s takes one secret, its key", a.Engine)
	}
	a.Environment = s.text("environment", lineForm)
	a.TimeoutMinutes = cmp.Or(s.number("timeout-minutes", maxTimeout), defaultTimeout)
}

func (a *Agent) readPrompt(s *section) {
	a.Prompt = s.text("prompt", form{})
	a.PromptFileLine = s.field("prompt-file").Line
	if file := s.text("prompt-file", fileForm); file != "" {
		a.PromptFile = path.Clean(file)
	}
	if !s.has("prompt-file") {
		s.require("prompt")
	} else if s.has("prompt") {
		s.problems.Add(a.PromptFileLine, "give prompt or prompt-file, not both")
	}
}

func (a *Agent) readOutput(s *section) {
	a.Output = choose(s, "output", Outputs)
	switch {
	case s.has("output"):
	case a.Trigger == Comment:
		a.Output = Patch // and still only for a comment that approves it
	default:
		a.Output = Report
	}

	s.only(a.Output != Report, "output: patch", "title", "push-to-pr", "allow-paths", "exclude")
	s.only(a.Trigger == "" || a.OnPullRequest(), "trigger: pull_request or comment", "push-to-pr")
	a.Title = cmp.Or(s.text("title", lineForm), "Changes by the "+a.Name+" agent")
	a.PushToPR = choose(s, "push-to-pr", []string{"true", "false"}) == "true"
	a.AllowPaths = s.list("allow-paths", globForm)
	a.Exclude = s.list("exclude", globForm)

	s.only(a.Output != Patch && !a.OnPullRequest(), "output: report, with trigger: schedule or manual", "issue")
	a.Issue = s.number("issue", math.MaxInt32)
}
