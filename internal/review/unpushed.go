package review

import (
	"context"
	"slices"
	"strconv"

	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// Unpushed returns how many commits of the pull request's local branch have
// not been pushed. It is 0 if this checkout has no branch for the pull request.
// Any capture will do.
func Unpushed(ctx context.Context, checkout *origin.Checkout, p *github.Pull) int {
	return unpushed(ctx, checkout, p, trackedMoves(ctx, checkout, p))
}

func unpushed(ctx context.Context, checkout *origin.Checkout, p *github.Pull, moves []git.Move) int {
	if p.State != "" && !p.IsOpen() {
		return 0
	}
	// What has ever been on the remote branch was pushed, even if it has been rebased since.
	const recentMoves = 20
	pushed := []string{p.Head.Tip, p.Head.OID}
	for _, m := range moves[:min(len(moves), recentMoves)] {
		pushed = append(pushed, m.Commit)
	}
	if remote := checkout.RemoteFor(p.Head.Repo); remote != "" {
		pushed = append(pushed, "refs/remotes/"+remote+"/"+p.Head.Branch)
	}
	if pushed = slices.DeleteFunc(pushed, func(s string) bool { return s == "" }); len(pushed) == 0 {
		return 0
	}
	branch := localBranch(ctx, checkout, p)
	if branch == "" {
		return 0
	}
	out, _ := checkout.Git.Output(ctx, slices.Concat([]string{"rev-list", "--count", "--ignore-missing", "refs/heads/" + branch, "--not"}, pushed, []string{"--"})...)
	count, _ := strconv.Atoi(out) // a branch that does not exist has no commits
	return count
}

// localBranch returns the name that the pull request's branch would have here, or "".
func localBranch(ctx context.Context, checkout *origin.Checkout, p *github.Pull) string {
	leadsThere := func(name string) bool {
		b := checkout.Branch(ctx, name)
		return b.Pull.Number == p.Number && b.Pull.Repo.Is(p.Repo.Repo) ||
			slices.ContainsFunc(b.PushRepos, p.Head.Repo.Is) && (name == p.Head.Branch || b.Upstream == p.Head.Branch)
	}
	hasNamesake := checkout.Config.Get("branch."+p.Head.Branch+".merge") != "" || checkout.Git.Has(ctx, "refs/heads/"+p.Head.Branch)
	if hasNamesake && leadsThere(p.Head.Branch) {
		return p.Head.Branch
	}
	// A new branch often tracks the one that it was started from. So a branch of
	// another name counts only if it is checked out and has no namesake to yield to.
	if current, ok := checkout.Git.Branch(ctx); ok && leadsThere(current) {
		return current
	}
	return ""
}
