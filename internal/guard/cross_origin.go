package guard

import (
	"cmp"
	"errors"

	"gh-safe/internal/exit"
	"gh-safe/internal/guard/effect"
	"gh-safe/origin"
)

// Write only to origin: a token that can reach further is not permission to.
func crossOrigin() rule {
	return rule{
		name:   CrossOrigin,
		denies: "gh issue comment 1 -R example.invalid/OWNER/REPO -b hi",
		allows: "gh issue view 1 -R example.invalid/OWNER/REPO",
		check: func(s *scene, e effect.Effect) *Denial {
			w, _ := e.(effect.Write)
			for _, target := range w.Targets {
				if d := checkTarget(s, w, target); d != nil {
					return d
				}
			}
			return nil
		},
	}
}

func checkTarget(s *scene, w effect.Write, target effect.Target) *Denial {
	project, ok := s.grants()
	if !ok || (target.Owner == "" || target.Name == "") && project.MayReach(origin.Item{Repo: target.Repo}) {
		return nil
	}
	target.Owner, target.Name = cmp.Or(target.Owner, "OWNER"), cmp.Or(target.Name, effect.WholeOwner)
	refusal, refused := errors.AsType[*exit.Error](project.Check(target.Repo))
	if !refused {
		return nil
	}

	d := deny("%s writes where you may not: %s", w.Command, refusal)
	d.Repo = target.Repo
	if _, hasOrigin := project.Origin(); !hasOrigin || w.Run != nil && !s.InProject(w.Run.Dir) {
		d.hint("origin and grants are those of the project, " + s.projectDir + ", wherever a command runs")
	}
	if target.Fork != (origin.Repo{}) && project.Check(target.Fork) == nil {
		d.hint(forkHint(s, w, target.Fork))
	}
	return d.hint(refusal.Items...).hint(refusal.Hints...)
}

// forkHint explains a target that gh chose. Naming the fork gets past this rule,
// so that is never offered to a call that would then open a pull request there.
func forkHint(s *scene, w effect.Write, fork origin.Repo) string {
	for _, e := range s.Effects {
		if other, ok := e.(effect.Write); ok && other.OpensPullRequest {
			return "gh picks the parent in a fork, which is where a pull request usually belongs; do not send it to the fork instead"
		}
	}
	if w.Command == "gh api" {
		return "gh fills in the parent in a fork; only if you mean the fork itself, write repos/" + fork.FullName()
	}
	return "gh picks the parent in a fork; only if you mean the fork itself, where a number names something else, add: -R " + fork.String()
}
