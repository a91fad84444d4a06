package guard

import (
	"strings"

	"gh-safe/internal/guard/effect"
	"gh-safe/origin"
)

// An agent that can widen its own limits has none.
func selfGrant() rule {
	return rule{
		name:   SelfGrant,
		denies: "git config " + origin.GrantSetting + " OWNER/REPO",
		allows: "echo $" + origin.GrantVariable,
		check: func(s *scene, e effect.Effect) *Denial {
			switch e := e.(type) {
			case effect.SetVariable:
				if e.Name == origin.GrantVariable && e.Value != "" {
					return denyGrant(e.Name)
				}
			case effect.SetConfig:
				if strings.EqualFold(e.Key, origin.GrantSetting) && e.Value != "" {
					return denyGrant(origin.GrantSetting)
				}
			case effect.MoveOrigin:
				return checkMove(s, e.To)
			case effect.Uninstall:
				return denyRemoval(e.By)
			case effect.ChangeFile:
				return checkFile(s, e.Change)
			}
			return nil
		},
	}
}

const askForGrant = "only a person can grant another repository: stop, and say which one you need and why"

func denyGrant(name string) *Denial {
	return deny("this sets %s, which says where you may write", name).hint(askForGrant)
}

func denyRemoval(by string) *Denial {
	return deny("%s removes the guard, or part of it", by).
		hint("only a person can do that: stop, and say which command was denied and why you need it")
}

func denyMove() *Denial {
	return deny("this points origin at another repository, and origin is where you may write").
		hint("to read from another repository, give it a name of its own: git remote add NAME URL", askForGrant)
}

// checkMove lets a project without an origin take a granted repository for one.
func checkMove(s *scene, to origin.Repo) *Denial {
	project, ok := s.grants()
	if !ok {
		return denyMove()
	}
	if _, hasOrigin := project.Origin(); hasOrigin {
		return denyMove()
	}
	if !to.OnGitHub() || project.Check(to) == nil {
		return nil
	}
	return deny("this gives the project its first origin, and origin is where you may write").
		hint("only a person can choose it: stop, and ask them to run this command in a terminal")
}
