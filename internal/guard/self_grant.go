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
			case effect.Grant:
				return deny("%s gives a grant", e.By).hint(askForGrant)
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

const askForGrant = "only a person can give a grant: stop, say which one you need and why, and ask them to run gh safe allow in their own terminal"

func denyGrant(name string) *Denial {
	return deny("this sets %s, which holds the grants", name).hint(askForGrant)
}

func denyRemoval(by string) *Denial {
	return deny("%s removes the guard, or part of it", by).
		hint("only a person can do that: stop, and say which command was denied and why you need it")
}

func denyMove() *Denial {
	return deny("this points origin at another repository, and origin is where you may write").
		hint("to read from another repository, give it a name of its own: git remote add NAME URL", askForGrant)
}

// checkMove looks at a new address for origin. An agent may repair an origin that
// names no repository, since nothing that a person chose is replaced.
func checkMove(s *scene, to origin.Repo) *Denial {
	project, known := s.grants()
	current, hasOrigin := project.Origin()
	switch {
	case !known:
		return denyMove()
	case hasOrigin && !current.OnGitHub() && strings.EqualFold(current.FullName(), to.FullName()) && !strings.Contains(current.Host, "."):
		return nil // its host is an ssh alias that this machine does not have
	case hasOrigin:
		return denyMove()
	case project.Config.Get("remote.origin.url") != "" || !to.OnGitHub():
		return nil
	}
	if refusal := project.Check(to); refusal != nil {
		return deny("this gives the project its first origin, and origin is where you may write").because(refusal)
	}
	return nil
}
