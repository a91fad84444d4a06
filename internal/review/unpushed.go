package review

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"gh-safe/internal/github"
	"gh-safe/origin"
)

// Unpushed returns how many commits of the pull request's local branch have
// not been pushed. It is 0 if this checkout has no branch for the pull request.
// Any capture will do.
func Unpushed(ctx context.Context, checkout *origin.Checkout, p *github.Pull) int {
	return unpushed(ctx, checkout, p, trackedMoves(ctx, checkout, p))
}

func unpushed(ctx context.Context, checkout *origin.Checkout, p *github.Pull, moves []move) int {
	if p.State != "" && !p.IsOpen() {
		return 0
	}
	// What has ever been on the remote branch was pushed, even if it has been rebased since.
	pushed := []string{p.Head.Tip, p.Head.OID}
	for _, m := range moves {
		pushed = append(pushed, m.commit)
	}
	if remote := remoteOf(checkout, p.Head.Repo); remote != "" {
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

// localBranch returns the name that the pull request's branch would have here.
func localBranch(ctx context.Context, checkout *origin.Checkout, p *github.Pull) string {
	var sameName string
	if remoteOf(checkout, p.Head.Repo) != "" && !p.FromFork() || checkout.IsOrigin(p.Head.Repo) || leadsTo(checkout, p.Head.Branch, p) {
		sameName = p.Head.Branch
	}
	var others []string
	for branch := range checkout.Config.Subsections("branch", "merge") {
		if branch != p.Head.Branch && leadsTo(checkout, branch, p) {
			others = append(others, branch)
		}
	}
	// A new branch often tracks the one that it was started from. So a branch of
	// another name counts only if it is checked out and has no namesake to yield to.
	if len(others) == 0 || sameName != "" && checkout.Git.Has(ctx, "refs/heads/"+sameName) {
		return sameName
	}
	isDefault := !p.FromFork() && p.Head.Branch == p.Repo.DefaultBranch
	if current, ok := checkout.Git.Branch(ctx); ok && slices.Contains(others, current) && !isDefault {
		return current
	}
	return ""
}

// leadsTo reports whether git would push a local branch to the pull request's
// branch, or has that branch as its upstream.
func leadsTo(checkout *origin.Checkout, branch string, p *github.Pull) bool {
	is := func(remote string, repo origin.Repo) bool {
		found, ok := checkout.Remote(remote)
		if !ok {
			found, ok = checkout.Resolve(remote) // gh pr checkout stores a URL
		}
		return ok && found.Is(repo)
	}
	remote, merge := checkout.Config.Get("branch."+branch+".remote"), checkout.Config.Get("branch."+branch+".merge")
	return merge == "refs/heads/"+p.Head.Branch && is(remote, p.Head.Repo) ||
		merge == fmt.Sprintf("refs/pull/%d/head", p.Number) && is(remote, p.Repo.Repo) ||
		branch == p.Head.Branch && is(checkout.PushRemote(func() string { return branch }), p.Head.Repo)
}
