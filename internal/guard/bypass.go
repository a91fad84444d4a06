package guard

import "gh-safe/internal/guard/effect"

// Protections and hooks are a person's decision, which an agent does not lift.
func bypass() rule {
	return rule{
		name:   Bypass,
		denies: "git commit --no-verify -m wip",
		allows: "git commit -m 'Explain --no-verify'",
		check: func(_ *scene, e effect.Effect) *Denial {
			switch e := e.(type) {
			case effect.AdminMerge:
				return deny("gh pr merge --admin merges past the branch's protection").
					hint("see what is missing with gh safe status, then merge without --admin, or with --auto")
			case effect.SkipHooks:
				return deny("%s skips git's hooks", e.By).
					hint("let the hooks run and fix what they report; if one is broken, stop and ask a person")
			case effect.Mirror:
				return deny("git push --mirror overwrites or deletes every branch and tag of the remote").
					hint("push the one branch that you mean: git push origin BRANCH")
			case effect.RewriteDefault:
				verb := "overwrites the history of"
				if e.Deletes {
					verb = "deletes"
				}
				return deny("this %s the default branch %s", verb, e.Branch).
					hint("push another branch and open a pull request; to undo a commit, use git revert")
			}
			return nil
		},
	}
}
