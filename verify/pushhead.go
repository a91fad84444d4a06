package verify

// This file decides whether the user's HEAD may go to a remote branch, for push and create.

import (
	"context"
	"slices"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/text"
	"gh-safe/origin"
	"gh-safe/verify/protocol"
)

// readUpdate returns the update that would take the remote branch to HEAD.
func readUpdate(ctx context.Context, remote git.Remote, branch string) (git.Update, error) {
	head, err := remote.Git.Output(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if err != nil {
		return git.Update{}, exit.Failed.Errorf("there is no commit to push").Hint("commit the change, or check out the branch that has it")
	}
	tips, err := remote.Tips(ctx, branch)
	return git.Update{Branch: branch, From: tips[branch], To: head}, explainGit(err)
}

// A Diverged is the cause of refusing a push that is no fast-forward.
type Diverged struct {
	Way    WayOn
	Remote string // a remote's name or a URL, as `git pull` takes it
	Branch string
	Tip    string // of the remote branch
}

func (*Diverged) Error() string { return "the branches have diverged" }

// A WayOn is what is safe to do after a [Diverged].
type WayOn int

// The ways on.
const (
	WayReplace  WayOn = iota // all remote commits were once local, so they may be replaced
	WayRebase                // put the local commits on top of the remote's
	WayMerge                 // merge the remote's, because a rebase would copy commits of the base
	WayCheckOut              // what is checked out is not that branch at all
	WayRename                // the remote branch is somebody else's, and only has the same name
)

// planHead adds the push of the user's own HEAD to the plan, or refuses it.
func (o PushOptions) planHead(ctx context.Context, p *protocol.Plan, remote git.Remote, u git.Update, local origin.Branch) (branchPush, error) {
	g := remote.Git
	if u.From == u.To {
		return unchangedPush(p, u, "the branch is at this commit"), nil
	}
	if u.From != "" {
		if err := remote.FetchIfMissing(ctx, u.From); err != nil {
			return branchPush{}, explainGit(err)
		}
	}
	if err := checkNoTestMerge(ctx, g, u); err != nil {
		return branchPush{}, err
	}
	if u.From == "" || g.IsAncestor(ctx, u.From, u.To) {
		return addPush(p, remote, u), nil
	}

	known := newestOnceLocal(ctx, g, u, local.Name)
	switch {
	case known == u.From && o.ForceWithLease:
		return addPush(p, remote, u), nil
	case known == u.To:
		return unchangedPush(p, u, "the branch has this commit, and later ones that are not here"), nil
	}

	cause := &Diverged{Way: WayMerge, Remote: p.Checkout.RemoteFor(p.Repo.Repo), Branch: u.Branch, Tip: u.From}
	if cause.Remote == "" {
		cause.Remote = cloneURL(p.Target)
	}
	if known == u.From {
		cause.Way = WayReplace
		return branchPush{}, exit.Refused.Errorf("not a fast-forward: %s was rebased, amended or reset since %.7s was pushed", local.Name, u.From).Because(cause)
	}
	merges, _ := g.Output(ctx, "rev-list", "--merges", "--max-count=1", u.To, "^"+u.From, "--")
	if local.Name != u.Branch && local.Upstream != u.Branch && local.Pull.Number == 0 {
		cause.Way = WayCheckOut
	} else if p.Pull == nil && p.Checkout.Config.Get("branch."+local.Name+".merge") != "refs/heads/"+u.Branch && p.Checkout.LastPush(ctx, cause.Remote, u.Branch).Commit == "" {
		cause.Way = WayRename
	} else if merges == "" && g.IsAncestor(ctx, known, u.To) {
		cause.Way = WayRebase
	}
	return branchPush{}, exit.Refused.Errorf("not a fast-forward: %s is at %.7s, with commits that were never part of what is checked out", u.Branch, u.From).Because(cause)
}

// newestOnceLocal returns the newest commit of the remote branch that the local
// branch has ever held. Fetching a commit does not make it part of a branch.
func newestOnceLocal(ctx context.Context, g git.Runner, u git.Update, branch string) string {
	args := []string{"merge-base", u.From, u.To}
	if branch != "" {
		for _, move := range g.Reflog(ctx, "refs/heads/"+branch) {
			args = append(args, move.Commit)
		}
	}
	known, _ := g.Output(ctx, args...) // Unrelated histories have none.
	return known
}

// testMerge is the subject of the commit at refs/pull/NUMBER/merge.
var testMerge = text.Pattern(`^Merge [0-9a-f]{40,64} into [0-9a-f]{40,64}$`)

// checkNoTestMerge refuses the merge that GitHub makes for CI to test, which a job
// checks out by default. It goes by the subject, since a shallow clone hides parents.
func checkNoTestMerge(ctx context.Context, g git.Runner, u git.Update) error {
	args := []string{"log", "--no-show-signature", "--first-parent", "--max-count=100", "--format=%s", u.To}
	if u.From != "" {
		args = append(args, "^"+u.From)
	}
	subjects, err := g.Output(ctx, append(args, "--")...)
	if !slices.ContainsFunc(strings.Split(subjects, "\n"), testMerge().MatchString) {
		return err
	}
	return exit.Refused.Errorf("HEAD holds the merge that GitHub made for CI to test, and pushing it would bring the base branch into %s", u.Branch).
		Hint("check out the pull request's head and commit there; with actions/checkout, set ref to the head branch")
}
