package origin

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"gh-safe/internal/exit"
)

// The two places where a person grants a repository other than origin.
const (
	GrantVariable = "GH_SAFE_ALLOW"
	GrantSetting  = "gh-safe.allow"
)

// A grant is one repository or, when the name is "*", all of an owner's.
type grant Repo

func (g grant) covers(repo Repo) bool {
	if g.Name == "*" {
		repo.Name = "*"
	}
	return Repo(g).Is(repo)
}

// grants returns what a person has granted, and the entries that are not
// well formed, which grant nothing.
func (c *Checkout) grants() (grants []grant, malformed []string) {
	list := strings.Join(append(c.Config.All(GrantSetting), os.Getenv(GrantVariable)), ",")
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		name := entry
		owner, wholeOwner := strings.CutSuffix(entry, "/*")
		if wholeOwner {
			name = owner + "/any"
		}
		repo, err := Parse(name, c.Host())
		if err != nil {
			malformed = append(malformed, err.Error())
			continue
		}
		if wholeOwner {
			repo.Name = "*"
		}
		grants = append(grants, grant(repo))
	}
	return grants, malformed
}

// Check returns nil if repo is origin or granted, going by its name alone.
// Otherwise it returns the refusal, which shows the grant that is missing.
func (c *Checkout) Check(repo Repo) error {
	grants, malformed := c.grants()
	if c.IsOrigin(repo) || slices.ContainsFunc(grants, func(g grant) bool { return g.covers(repo) }) {
		return nil
	}

	err := exit.Refused.Errorf("%s is not granted, and there is no origin here", repo)
	if c.hasOrigin {
		err = exit.Refused.Errorf("%s is not this checkout's origin (%s)", repo, c.origin)
	}
	for _, problem := range malformed {
		err.List("ignored grant: " + problem)
	}
	entry := repo.NameOn(c.Host())
	add := "git config --add"
	if c.Config.Get("core.repositoryformatversion") == "" {
		add = "git config --global --add" // outside a repository
	}
	return err.Hint("only a person can grant it, so an agent must stop and ask").
		Hint("a person sets %s=%s before starting the agent, or for longer runs: %s %s %s",
			GrantVariable, entry, add, GrantSetting, entry)
}

// CheckLive is [Checkout.Check] for a caller that can follow renames. GitHub
// answered for named with the repository now called live, and currentName
// asks it the same about another name.
//
// Origin and a grant of one repository follow it to its new name. A grant of
// owner/* does not follow a repository to another owner.
func (c *Checkout) CheckLive(named, live Repo, currentName func(Repo) (Repo, error)) error {
	refusal := c.Check(live)
	if refusal == nil {
		return nil
	}
	var ours []Repo
	if c.hasOrigin {
		ours = append(ours, c.origin)
	}
	grants, _ := c.grants()
	for _, g := range grants {
		if g.Name != "*" && g.Host == live.Host {
			ours = append(ours, Repo(g))
		}
	}
	if slices.ContainsFunc(ours, named.Is) {
		return nil
	}
	for _, repo := range ours {
		if repo.Host != live.Host {
			continue
		}
		if current, err := currentName(repo); err == nil && current.Is(live) {
			return nil
		}
	}
	return refusal
}
