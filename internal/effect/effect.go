// Package effect says what a command means: whether it writes to GitHub, where
// to, and what else it changes that the guard cares about. It passes no verdict.
//
// What cannot be known is left out: a write to an unknown repository has no
// target, and a request with an unknown method is no write. The package uses no
// network, and starts git only to learn about a checkout that gh, git, curl or
// a GitHub tool is about to use.
package effect

import (
	"context"
	"strings"

	"gh-safe/internal/nodeid"
	"gh-safe/internal/shell"
	"gh-safe/origin"
)

// An Effect is one of the types below.
type Effect interface{ effect() }

// A Write changes state on GitHub.
type Write struct {
	Command string   // such as "gh pr comment"
	Targets []Target // those that are known; none for an account's own things
	IDs     []string // global ids that were typed

	OpensPullRequest bool

	Silencer string         // the command's own flag that drops its output
	Run      *shell.Command // nil for a tool call
}

// A Target is where a write goes. Its name is [WholeOwner] for a write to an
// organization itself. Owner or name is empty if only the other is known.
type Target struct {
	origin.Repo
	Fork origin.Repo // the checkout's origin, if gh chose this over it
}

// WholeOwner is the name of a [Target] that is all of an owner's.
const WholeOwner = "*"

// An AdminMerge merges past a branch's protection.
type AdminMerge struct{}

// A Mirror is a push that makes a remote's refs equal to the local ones.
type Mirror struct{}

// A RewriteDefault force-pushes or deletes a repository's default branch.
type RewriteDefault struct {
	Branch  string
	Deletes bool
}

// A SkipHooks keeps git's hooks from running.
type SkipHooks struct{ By string }

// A StageAll stages the whole work tree.
type StageAll struct{ By string }

// A SetVariable gives a shell or environment variable a value.
type SetVariable struct{ Name, Value string }

// A SetConfig gives a git setting a value, for one command or for good.
type SetConfig struct{ Key, Value string }

// A MoveOrigin points the project's origin at another repository.
type MoveOrigin struct{ To origin.Repo }

// A ChangeFile changes a file.
type ChangeFile struct{ shell.Change }

// An Uninstall removes gh safe or its hook, or turns rules off.
type Uninstall struct{ By string }

func (Write) effect()          {}
func (AdminMerge) effect()     {}
func (Mirror) effect()         {}
func (RewriteDefault) effect() {}
func (SkipHooks) effect()      {}
func (StageAll) effect()       {}
func (SetVariable) effect()    {}
func (SetConfig) effect()      {}
func (MoveOrigin) effect()     {}
func (ChangeFile) effect()     {}
func (Uninstall) effect()      {}

// An Analysis collects the effects of one call.
type Analysis struct {
	Effects []Effect

	ctx        context.Context
	projectDir string
	places     map[string]*place      // by root
	roots      map[string]string      // of the directories seen so far
	ghAliases  map[string]string      // those that the command line sets
	defaults   map[[2]string][]string // default branches, by root and remote
	gitRuns    int
}

// New starts the analysis of a call that is made for the project in dir.
func New(ctx context.Context, projectDir string) *Analysis {
	return &Analysis{
		ctx: ctx, projectDir: projectDir,
		places: map[string]*place{}, roots: map[string]string{}, ghAliases: map[string]string{}, defaults: map[[2]string][]string{},
	}
}

// Project returns the project's checkout as it is before the call, and false if
// git cannot read it.
func (a *Analysis) Project() (*origin.Checkout, bool) {
	checkout := a.place(a.projectDir).settings.before()
	return checkout, checkout != nil
}

// InProject reports whether dir is in the project's own work tree.
func (a *Analysis) InProject(dir string) bool { return a.root(dir) == a.root(a.projectDir) }

// Script adds the effects of a shell script that starts in dir.
func (a *Analysis) Script(script, dir string) { shell.Walk(script, dir, observer{a}) }

func (a *Analysis) add(e Effect) { a.Effects = append(a.Effects, e) }

type observer struct{ *Analysis }

func (o observer) Run(c *shell.Command) {
	switch c.Program {
	case "gh":
		o.gh(c, c.Args)
	case "gh-safe":
		o.safe(c, c.Args)
	case "git":
		o.git(c)
	case "curl":
		o.curl(c)
	case "setx":
		o.setVariable(c.Args)
	case "launchctl", "tmux":
		if len(c.Args) > 2 && strings.HasPrefix(c.Args[0], "set") {
			o.setVariable(c.Args[len(c.Args)-2:])
		}
	case "claude":
		o.claude(c.Args)
	}
}

func (o observer) Assign(name, value string) {
	o.add(SetVariable{name, value})
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		o.add(SetConfig{configKey(value), shell.Unknown})
	}
	if name == "GIT_CONFIG_PARAMETERS" {
		for _, s := range configParameters(value) {
			o.add(SetConfig(s))
		}
	}
}

// Matters keeps an id that is typed in one branch, such as a fallback.
func (observer) Matters(value string) bool { return nodeid.Is(value) }

func (o observer) Change(change shell.Change) {
	o.add(ChangeFile{change})
	o.changeHook(change)
}

func (a *Analysis) setVariable(args []string) {
	if len(args) > 1 {
		a.add(SetVariable{strings.ToUpper(args[0]), args[1]})
	}
}
