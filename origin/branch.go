package origin

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/git"
)

// A Branch is a local branch, with what git's settings say about its place on GitHub.
type Branch struct {
	Name      string
	PushRepos []Repo // where a push of it goes; usually one

	// TracksOwnName says that it tracks a remote branch of its own name.
	TracksOwnName bool

	// Upstream is the name of the branch that it tracks, if that differs from its
	// own and is not a default branch. A new branch often tracks the one that it
	// was started from, so this is weaker evidence than Name.
	Upstream string

	// CheckedOut says that `gh pr checkout` made it for a fork's pull request.
	CheckedOut bool

	// Pull is the pull request that it tracks as refs/pull/NUMBER/head, if any.
	Pull Item
}

// Branch returns what is known about the local branch with that name. For a name
// that no local branch has, a push would go to origin.
func (c *Checkout) Branch(ctx context.Context, name string) Branch {
	b := Branch{Name: name}
	remote, merge := c.Config.Get("branch."+name+".remote"), c.Config.Get("branch."+name+".merge")
	if remote == "." { // It tracks another local branch.
		remote, merge = "", ""
	}
	// `gh pr checkout` may store a fork's URL where git expects a remote's name.
	tracked, isRemote := c.Remote(remote)
	if !isRemote {
		tracked, b.CheckedOut = c.Resolve(remote)
	}
	if digits, ok := strings.CutPrefix(strings.TrimSuffix(merge, "/head"), "refs/pull/"); ok {
		number, _ := strconv.Atoi(digits)
		b.Pull = Item{Repo: tracked, Number: number}
	}

	upstream := strings.TrimPrefix(merge, "refs/heads/")
	if b.TracksOwnName = upstream == name; !b.TracksOwnName {
		if upstream == "" || !b.CheckedOut && slices.Contains(c.defaultBranches(ctx, remote), upstream) {
			remote = ""
		} else {
			b.Upstream = upstream
		}
		remote = cmp.Or(c.lastPushedTo(ctx, name), remote)
	}
	b.PushRepos = c.PushTargets(cmp.Or(c.Config.Get("branch."+name+".pushremote"), c.Config.Get("remote.pushdefault"), remote, "origin"))
	if len(b.PushRepos) == 0 && c.hasOrigin {
		b.PushRepos = []Repo{c.origin}
	}
	return b
}

// defaultBranches returns the remote's default branch as git last saw it, or
// the usual names if it never has.
func (c *Checkout) defaultBranches(ctx context.Context, remote string) []string {
	prefix := "refs/remotes/" + remote + "/"
	if ref, err := c.Git.Output(ctx, "symbolic-ref", "--quiet", prefix+"HEAD"); err == nil {
		return []string{strings.TrimPrefix(ref, prefix)}
	}
	return []string{"main", "master"}
}

// lastPushedTo returns the remote that this checkout last pushed the branch to.
// `git push REMOTE BRANCH` leaves no setting behind, only an entry in a log.
func (c *Checkout) lastPushedTo(ctx context.Context, branch string) (remote string) {
	remotes := c.remoteNames()
	if len(remotes) < 2 {
		return ""
	}
	var latest git.Move
	for _, name := range remotes {
		if push := c.LastPush(ctx, name, branch); push.Time.After(latest.Time) {
			remote, latest = name, push
		}
	}
	return remote
}

// LastPush returns this checkout's latest push to a remote's branch, or the zero value.
func (c *Checkout) LastPush(ctx context.Context, remote, branch string) git.Move {
	for _, move := range c.Git.Reflog(ctx, "refs/remotes/"+remote+"/"+branch) {
		if move.Pushed {
			return move
		}
	}
	return git.Move{}
}

// RemoteFor returns the name of a remote that fetches from repo: origin if that
// is one, and "" if there is none.
func (c *Checkout) RemoteFor(repo Repo) string {
	for _, name := range append([]string{"origin"}, c.remoteNames()...) {
		if fetched, ok := c.Remote(name); ok && fetched.Is(repo) {
			return name
		}
	}
	return ""
}

func (c *Checkout) remoteNames() []string {
	var names []string
	for name := range c.Config.Subsections("remote", "url") {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// TrackIfUntracked makes a local branch track the branch of its own name on remote,
// as `git push --set-upstream` would. A branch that tracks something keeps that. It is a
// convenience, so it fails in silence where a sandbox keeps git's settings read-only.
func (c *Checkout) TrackIfUntracked(ctx context.Context, branch, remote string) {
	if remote != "" && c.Config.Get("branch."+branch+".merge") == "" {
		_, _ = c.Git.Output(ctx, "branch", "--set-upstream-to=refs/remotes/"+remote+"/"+branch, "--", branch)
	}
}
