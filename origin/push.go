package origin

import (
	"cmp"
	"context"
	"strings"
)

// PushRemote returns the remote that a bare `git push` sends the current branch
// to. It asks for the branch only if the answer depends on it.
func (c *Checkout) PushRemote(currentBranch func() string) string {
	of := func(branch string) string {
		return cmp.Or(c.Config.Get("branch."+branch+".pushremote"), c.Config.Get("remote.pushdefault"),
			c.Config.Get("branch."+branch+".remote"), "origin")
	}
	usual := of("")
	for _, variable := range []string{"remote", "pushremote"} {
		for branch := range c.Config.Subsections("branch", variable) {
			if of(branch) != usual {
				return of(currentBranch())
			}
		}
	}
	return usual
}

// DefaultBranches returns the remote's default branch as git last saw it, or
// the usual names if it never has.
func (c *Checkout) DefaultBranches(ctx context.Context, remote string) []string {
	prefix := "refs/remotes/" + remote + "/"
	if ref, err := c.Git.Output(ctx, "symbolic-ref", "--quiet", prefix+"HEAD"); err == nil {
		return []string{strings.TrimPrefix(ref, prefix)}
	}
	return []string{"main", "master"}
}
