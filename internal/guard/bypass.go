package guard

import (
	"gh-safe/internal/exit"
	"gh-safe/internal/guard/effect"
	"gh-safe/origin"
)

// Protections and hooks are a person's decision, which an agent does not lift.
func bypass() rule {
	return rule{
		name:   Bypass,
		denies: "git push --mirror example.invalid:OWNER/REPO",
		allows: "git commit -m 'Explain --no-verify'",
		check: func(s *scene, e effect.Effect) *Denial {
			switch e := e.(type) {
			case effect.AdminMerge:
				return deny("%s merges past the branch's protection", e.By).
					hint("see what is missing with gh safe status, then merge without it, or with gh pr merge --auto")
			case effect.SkipHooks:
				if refusal := checkPower(s, origin.SkipHooks, e.By); refusal != nil {
					return deny("%s skips git's hooks, which needs the grant %s", e.By, origin.SkipHooks).
						hint("let the hooks run, and fix what they report").because(refusal)
				}
			case effect.Administer:
				if refusal := checkPower(s, origin.Admin, string(e.Action)); refusal != nil {
					return deny("%s", refusal).because(refusal)
				}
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

func checkPower(s *scene, power origin.Power, action string) error {
	project, known := s.grants()
	refusal := project.CheckPower(power, action)
	if refusal != nil && !known { // Asking for gh safe allow would change nothing.
		return exit.Refused.Errorf("%s", refusal.Error()).
			Hint("git failed or was too slow, so the project's grants could not be read; try again once this answers at once: git config --get remote.origin.url")
	}
	return refusal
}
