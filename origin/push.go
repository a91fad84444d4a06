package origin

import "cmp"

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
