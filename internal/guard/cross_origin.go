package guard

import (
	"cmp"
	"slices"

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
	project, known := s.grants()
	item := origin.Item{Repo: target.Repo, Number: target.Number}
	if !known || (target.Owner == "" || target.Name == "") && project.MayReach(item) {
		return nil
	}
	item.Repo.Owner, item.Repo.Name = cmp.Or(target.Owner, "OWNER"), cmp.Or(target.Name, origin.WholeOwner)
	refusal := project.CheckItem(item)
	if refusal == nil {
		return nil
	}
	mayBeGranted := item.Number == 0 && grantsSomeNumber(project, item.Repo)
	if mayBeGranted && w.ChecksItself {
		return nil
	}

	d := deny("%s writes where you may not: %s", w.Command, refusal)
	d.Repo = item.Repo
	if mayBeGranted && w.Command != "git push" {
		d.hint("if this is for the issue or pull request that is granted, spell out its number in the command")
	}
	if _, hasOrigin := project.Origin(); !hasOrigin || w.Run != nil && !s.InProject(w.Run.Dir) {
		d.hint("origin and grants are those of the project, " + s.projectDir + ", wherever a command runs")
	}
	if target.Fork != (origin.Repo{}) && project.Check(target.Fork) == nil && !mayBeGranted {
		d.hint(forkHint(s, w, target.Fork))
	}
	return d.because(refusal)
}

func grantsSomeNumber(project *origin.Checkout, repo origin.Repo) bool {
	held, _ := project.Grants()
	return slices.ContainsFunc(held, func(h origin.Held) bool { return h.Repo.Is(repo) })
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
