package verify

// This file decides whether the user's HEAD may go to a remote branch, for push and create.

import (
	"cmp"
	"context"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/internal/text"
	"gh-safe/origin"
	"gh-safe/verify/protocol"
	"gh-safe/verify/target"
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
	Pull   string // for create: the URL of the branch's open pull request, if it has one
}

func (*Diverged) Error() string { return "the branches have diverged" }

// A WayOn is the safe next step after a push was refused as [Diverged].
type WayOn int

// The next steps.
const (
	WayReplace  WayOn = iota // all remote commits were once local, so they may be replaced
	WayRebase                // put the local commits on top of the remote's
	WayMerge                 // merge the remote's, because a rebase would copy commits of the base
	WayCheckOut              // what is checked out is not that branch at all
	WayRename                // the remote branch is somebody else's, and only has the same name
)

// A headPush describes a push of the user's HEAD to a remote branch.
type headPush struct {
	PushOptions
	remote git.Remote
	update git.Update
	local  origin.Branch // zero on a detached HEAD
	base   string        // the branch that the pull request is for
}

// plan adds the push to p, or refuses it.
func (h headPush) plan(ctx context.Context, p *protocol.Plan) (branchPush, error) {
	g, u := h.remote.Git, h.update
	if u.From == u.To {
		return unchangedPush(p, u, "the branch is at this commit"), nil
	}
	if u.From != "" {
		if err := h.remote.FetchIfMissing(ctx, u.From); err != nil {
			return branchPush{}, explainGit(err)
		}
	}
	if err := h.checkNoTestMerge(ctx); err != nil {
		return branchPush{}, err
	}
	if u.From == "" || g.IsAncestor(ctx, u.From, u.To) {
		return addPush(p, h.remote, u), nil
	}

	known := newestOnceLocal(ctx, g, u, h.local.Name)
	switch {
	case known == u.From && h.ForceWithLease:
		return addPush(p, h.remote, u), nil
	case known == u.To:
		return unchangedPush(p, u, "the branch has this commit, and later ones that are not here"), nil
	}
	return branchPush{}, h.refuseDiverged(ctx, p.Target, known)
}

// refuseDiverged returns the refusal, with the safe next step. Known is the result of
// [newestOnceLocal].
func (h headPush) refuseDiverged(ctx context.Context, t *target.Target, known string) error {
	u, local := h.update, h.local
	cause := &Diverged{Way: WayMerge, Remote: cmp.Or(t.RemoteName(ctx), cloneURL(t)), Branch: u.Branch, Tip: u.From}
	switch {
	case known == u.From:
		cause.Way = WayReplace
		return exit.Refused.Errorf("not a fast-forward: %s was rebased, amended or reset since %s was pushed", local.Name, git.Short(u.From)).Because(cause)
	case local.Name != u.Branch && local.Upstream != u.Branch && local.Pull.Number == 0:
		cause.Way = WayCheckOut
	case t.Pull == nil && !local.TracksOwnName && t.Checkout.LastPush(ctx, cause.Remote, u.Branch).Commit == "":
		cause.Way = WayRename
	case h.remote.Git.IsAncestor(ctx, known, u.To) && h.addsOnlyOwnCommits(ctx):
		cause.Way = WayRebase
	}
	return exit.Refused.Errorf("not a fast-forward: %s is at %s, with commits that were never part of what is checked out", u.Branch, git.Short(u.From)).Because(cause)
}

// addsOnlyOwnCommits reports whether the commits that the remote branch lacks are safe
// to rebase. They must include no merge, which a rebase would flatten, and no commit of
// the base, which it would copy.
func (h headPush) addsOnlyOwnCommits(ctx context.Context) bool {
	added := []string{"rev-list", "--count", h.update.To, "^" + h.update.From}
	all, err := h.remote.Git.Output(ctx, append(added, "--")...)
	own, _ := h.remote.Git.Output(ctx, append(added, "--no-merges", "--not", "--remotes=*/"+h.base, "--")...)
	return err == nil && all == own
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
var testMerge = text.Pattern(`^Merge [0-9a-f]{7,64} into [0-9a-f]{7,64}$`)

// checkNoTestMerge refuses a merge commit that was made only for CI to test. It
// recognises GitHub's own by the subject, because a shallow clone hides the parents. A
// CI job can also make such a commit itself, by merging the pull request into the base
// on a detached HEAD.
func (h headPush) checkNoTestMerge(ctx context.Context) error {
	g, u := h.remote.Git, h.update
	args := []string{"log", "--no-show-signature", "--first-parent", "--max-count=100", "--format=%P%x09%s", u.To}
	if u.From != "" {
		args = append(args, "^"+u.From)
	}
	commits, err := g.Output(ctx, append(args, "--")...)
	isInBase := func(commit string) bool {
		beyond, err := g.Output(ctx, "rev-list", "--max-count=1", commit, "--not", "--remotes=*/"+h.base, "--")
		return err == nil && beyond == ""
	}
	for commit := range strings.SplitSeq(commits, "\n") {
		parents, subject, _ := strings.Cut(commit, "\t")
		first, second, isMerge := strings.Cut(parents, " ")
		if testMerge().MatchString(subject) || h.local.Name == "" && isMerge && second == u.From && isInBase(first) {
			return exit.Refused.Errorf("HEAD holds a merge that was made for CI to test, and pushing it would bring the base branch into %s", u.Branch).
				Hint("check out the pull request's head and commit there; with actions/checkout, set ref to the head branch")
		}
	}
	return err
}
