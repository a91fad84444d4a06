package manifest

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"gh-safe/internal/lanes/yamltree"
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
	Review Output = "review"
)

// Every choice that a manifest has.
var (
	Triggers = []Trigger{PullRequest, Schedule, Manual, Comment}
	Engines  = []Engine{Claude, Codex, Copilot, Command}
	Outputs  = []Output{Report, Patch, Review}
)

const (
	defaultTimeout = 30

	// MaxTimeout is GitHub's limit for a job, in minutes.
	MaxTimeout = 360
)

// An Agent is one entry of the manifest, with its defaults filled in.
type Agent struct {
	Name string
	Line int

	Trigger    Trigger
	Paths      []string // PullRequest
	Cron       string   // Schedule
	Mention    string   // Comment, as are the next four
	Phrase     string
	MinRole    string
	AllowUsers []string
	OnIssues   bool

	Engine         Engine
	EngineVersion  string
	Model          string
	Command        string
	Secrets        []Secret
	Environment    string // that holds the secrets
	TimeoutMinutes int

	// Confined says that the engine runs in the sandbox, without its secrets.
	// Only a Command can run outside it.
	Confined bool
	Hosts    []string // that the engine and Check may reach
	Setup    string   // a script to run before the engine
	Check    string   // a script to run after the patch has been taken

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

// A Secret is a repository secret that an engine uses.
type Secret struct {
	Name string
	Host string // the only one that it is sent to; set for a confined Command
}

// OnPullRequest reports whether the agent's runs are about a pull request. With
// OnIssues, some are about an issue instead.
func (a Agent) OnPullRequest() bool { return a.Trigger == PullRequest || a.Trigger == Comment }

// OpensPulls reports whether the agent's changes become pull requests.
func (a Agent) OpensPulls() bool {
	return a.Output == Patch && (!a.PushToPR || a.Check != "" || a.OnIssues)
}

func readAgent(s *section) Agent {
	a := Agent{Name: s.Key, Line: s.Line}
	if !nameForm.matches(a.Name) {
		s.problems.Add(s.Line, "an agent's name must be %s, not %q", nameForm.description, a.Name)
	}
	a.readTrigger(s)
	a.readEngine(s)
	a.readSecrets(s)
	a.readPrompt(s)
	a.readOutput(s)
	a.readSandbox(s)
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

	s.only(unknown || a.Trigger == Comment, "trigger: comment", "mention", "phrase", "min-role", "allow-users", "issues")
	a.Mention = cmp.Or(s.text("mention", mentionForm), "@"+a.Name)
	a.Phrase = s.text("phrase", lineForm)
	a.MinRole = cmp.Or(choose(s, "min-role", []string{"admin", "maintain", "write"}), "admin")
	a.AllowUsers = s.list("allow-users", loginForm)
	a.OnIssues = s.boolean("issues")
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

	a.Environment = s.text("environment", lineForm)
	a.TimeoutMinutes = cmp.Or(s.number("timeout-minutes", MaxTimeout), defaultTimeout)
}

// readSecrets takes a list of names, or a map from each name to its host.
func (a *Agent) readSecrets(s *section) {
	field := s.field("secrets")
	add := func(name, host string) {
		name = strings.ToUpper(name)
		if name != "" && !slices.ContainsFunc(a.Secrets, func(known Secret) bool { return known.Name == name }) {
			a.Secrets = append(a.Secrets, Secret{name, strings.ToLower(host)})
		}
	}
	if field.Value.Kind != yamltree.Map {
		for _, name := range s.list("secrets", secretForm) {
			add(name, "")
		}
	}
	for _, entry := range field.Value.Fields {
		name := s.scalar("secrets", yamltree.Node{Kind: yamltree.Scalar, Line: entry.Line, Text: entry.Key}, secretForm)
		host := s.scalar("a secret's host", entry.Value, exactHostForm)
		if entry.Value.Kind <= yamltree.Scalar && strings.TrimSpace(entry.Value.Text) == "" {
			s.problems.Add(entry.Line, "%s needs the host that it is for", entry.Key)
		}
		add(name, host)
	}

	switch isMap := field.Value.Kind == yamltree.Map; {
	case a.Engine == "":
	case a.Engine != Command && (isMap || len(a.Secrets) > 1):
		s.problems.Add(field.Line, "%s takes one secret, its key, and knows the host for it", a.Engine)
	case a.Engine == Command && s.has("hosts") && !isMap && len(a.Secrets) > 0:
		s.problems.Add(field.Line, "with hosts, each secret needs the host that it is for, as in: secrets: {%s: api.example.com}", a.Secrets[0].Name)
	}
}

func (a *Agent) readSandbox(s *section) {
	a.Confined = a.Engine != Command || s.has("hosts") || len(s.field("secrets").Value.Fields) > 0
	for _, host := range s.list("hosts", hostForm) {
		a.Hosts = append(a.Hosts, strings.ToLower(host))
	}
	// An engine outside the sandbox would run what setup left, and holds the key.
	s.only(a.Confined, "a confined engine: give the command hosts, or hosts: [] for no network", "setup", "check")
	s.only(a.Output == Patch || a.Output == "", "output: patch", "check")
	a.Setup, a.Check = s.text("setup", scriptForm), s.text("check", scriptForm)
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

	if a.Output == Review && (a.OnIssues || a.Trigger != "" && !a.OnPullRequest()) {
		s.problems.Add(s.field("output").Line, "output: review needs a pull request: use trigger: pull_request, or comment without issues")
	}

	s.only(a.Output == Patch || a.Output == "", "output: patch", "title", "push-to-pr", "allow-paths", "exclude")
	s.only(a.Trigger == "" || a.OnPullRequest(), "trigger: pull_request or comment", "push-to-pr")
	a.Title = cmp.Or(s.text("title", lineForm), "Changes by the "+a.Name+" agent")
	a.PushToPR = s.boolean("push-to-pr")
	a.AllowPaths = s.list("allow-paths", globForm)
	a.Exclude = s.list("exclude", globForm)

	s.only(a.Output != Patch && !a.OnPullRequest(), "output: report, with trigger: schedule or manual", "issue")
	a.Issue = s.number("issue", math.MaxInt32)
}
