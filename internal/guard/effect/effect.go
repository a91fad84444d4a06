// Package effect says what a command means: whether it writes to GitHub, where
// to, and what else it changes that the guard cares about. It passes no verdict.
//
// What cannot be known is left out: a write to an unknown repository has no
// target, and a request with an unknown method is no write. The package uses no
// network, and starts git only to learn about a checkout that gh, git, curl or
// a GitHub tool is about to use.
package effect

import (
	"gh-safe/internal/endpoint"
	"gh-safe/internal/guard/shell"
	"gh-safe/origin"
)

// An Effect is one of the types below.
type Effect interface{ effect() }

// A Write changes state on GitHub.
type Write struct {
	Command string   // such as "gh pr comment"
	Targets []Target // those that are known; none for an account's own things
	IDs     []string // global ids that were typed
	Texts   []Text

	OpensPullRequest bool
	ChecksItself     bool // it is a command of gh safe, which checks the number itself

	Silencer string         // the command's own flag that drops its output
	Run      *shell.Command // nil for a tool call
}

// A Target is where a write goes. Its name is [origin.WholeOwner] for a write to an
// organization itself. Owner or name is empty if only the other is known.
type Target struct {
	origin.Repo
	Number int         // the issue or pull request, if the write can be tied to one
	Fork   origin.Repo // the checkout's origin, if gh chose this over it
}

// An AdminMerge merges past a branch's protection.
type AdminMerge struct{ By string }

// An Administer does what needs the grant admin.
type Administer struct{ Action endpoint.AdminAction }

// A Grant gives a grant through gh safe.
type Grant struct{ By string }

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
func (Administer) effect()     {}
func (Grant) effect()          {}
func (Mirror) effect()         {}
func (RewriteDefault) effect() {}
func (SkipHooks) effect()      {}
func (StageAll) effect()       {}
func (SetVariable) effect()    {}
func (SetConfig) effect()      {}
func (MoveOrigin) effect()     {}
func (ChangeFile) effect()     {}
func (Uninstall) effect()      {}
