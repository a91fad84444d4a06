package guard

import (
	"cmp"
	"errors"

	"gh-safe/internal/effect"
	"gh-safe/internal/exit"
	"gh-safe/origin"
)

// A token that can reach further is not permission to.
func crossOrigin() rule {
	return rule{
		name:   CrossOrigin,
		denies: "gh issue comment 1 -R example.invalid/OWNER/REPO -b hi",
		allows: "gh issue view 1 -R example.invalid/OWNER/REPO",
		check: func(s *scene, e effect.Effect) *Denial {
			w, _ := e.(effect.Write)
			for _, target := range w.Targets {
				if project, ok := s.project(); ok {
					if d := checkTarget(project, w.Command, target); d != nil {
						return d
					}
				}
			}
			return nil
		},
	}
}

func checkTarget(project *origin.Checkout, command string, target effect.Target) *Denial {
	if (target.Owner == "" || target.Name == "") && project.MayReach(target.Repo) {
		return nil
	}
	target.Owner, target.Name = cmp.Or(target.Owner, "OWNER"), cmp.Or(target.Name, effect.WholeOwner)
	refusal, refused := errors.AsType[*exit.Error](project.Check(target.Repo))
	if !refused {
		return nil
	}

	d := deny("%s writes where you may not: %s", command, refusal)
	ours, hasOrigin := project.Origin()
	switch {
	case !target.Implied || !hasOrigin:
	case command == "gh pr create" || command == "gh pr revert":
		// Naming origin would get past this rule, and open it in the wrong place.
		d.hint("gh picks the parent in a fork, which is where such a pull request usually belongs; do not send it to the fork instead")
	case command == "gh api":
		d.hint("gh fills in the parent in a fork; only if you mean the fork itself, write repos/" + ours.FullName())
	default:
		d.hint("gh picks the parent in a fork; only if you mean the fork itself, where a number names something else, add: -R " + ours.String())
	}
	return d.hint(refusal.Items...).hint(refusal.Hints...)
}
