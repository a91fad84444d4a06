package origin

import (
	"cmp"
	"slices"
	"strings"

	"gh-safe/internal/codex"
	"gh-safe/internal/exit"
)

// An Item is what a write goes to: a repository, or one issue or pull request in it.
type Item struct {
	Repo   Repo
	Number int // zero if the write cannot be tied to one number

	// Own says that this is the current branch's pull request in a fork's parent. A
	// refusal then suggests a grant for that pull request alone, not for the whole
	// repository.
	Own bool
}

// Check returns nil if the whole of repo is origin or granted, going by its name
// alone. Otherwise it returns the refusal, which shows the grant that is missing.
// A write to an organization itself has the name [WholeOwner].
//
// Every check is safe for concurrent use, and every refusal is an [*exit.Error].
func (c *Checkout) Check(repo Repo) error { return c.CheckItem(Item{Repo: repo}) }

// CheckItem is [Checkout.Check] for a write that a grant of one number may cover.
func (c *Checkout) CheckItem(item Item) error {
	if c.IsOrigin(item.Repo) {
		return nil
	}
	need := Grant{Repo: item.Repo, Number: item.Number}
	held, ignored := c.Grants()
	if slices.ContainsFunc(held, func(h Held) bool { return h.Covers(need) }) {
		return nil
	}

	err := exit.Refused.Errorf("%s is not granted, and there is no origin here", item.Repo)
	if c.hasOrigin {
		err = exit.Refused.Errorf("%s is not this checkout's origin (%s)", item.Repo, c.origin)
	}
	for _, h := range held {
		if h.Repo.Is(item.Repo) {
			err.List("the grant " + h.String() + " covers only writes that are tied to that number, which is one issue or pull request")
		}
	}
	if !item.Own {
		need.Number = 0
	}
	return c.askFor(need, err, ignored)
}

// CheckBoard checks a write to a project board. A board may be written to if its
// owner also owns origin or a granted repository.
func (c *Checkout) CheckBoard(host, owner string) error {
	if c.MayReach(Item{Repo: Repo{Host: host, Owner: owner}}) {
		return nil
	}
	return c.Check(Repo{host, owner, WholeOwner})
}

// CheckPower returns nil if a person has granted power, and otherwise the refusal.
// Action says what needs it, such as "deleting the repository".
func (c *Checkout) CheckPower(power Power, action string) error {
	held, ignored := c.Grants()
	if slices.ContainsFunc(held, func(h Held) bool { return h.Power == power }) {
		return nil
	}
	return c.askFor(Grant{Power: power}, exit.Refused.Errorf("%s needs the grant %s", action, power), ignored)
}

// askFor adds hints to a refusal that say how a person can give the missing grant.
func (c *Checkout) askFor(grant Grant, refusal *exit.Error, ignored []string) error {
	for _, problem := range ignored {
		refusal.List("ignored: " + problem)
	}
	word := grant.NameOn(c.Host())
	argument := word
	if strings.HasSuffix(word, WholeOwner) {
		argument = "'" + word + "'"
	}
	refusal.Hint("only a person can grant it, so an agent must stop and ask").
		Hint("the person runs this in their own terminal, in the project's directory: gh safe allow %s", argument)
	if codex.UnderDaemon() { // where the variable does not count
		return refusal
	}
	return refusal.Hint("for a script or a workflow, the person sets %s=%s before it starts", GrantVariable, word)
}

// MayReach reports whether origin or a grant fits an item whose owner or name is
// not known, and so is empty.
func (c *Checkout) MayReach(partial Item) bool {
	return slices.ContainsFunc(c.places(), func(g Grant) bool {
		repo := Repo{partial.Repo.Host, cmp.Or(partial.Repo.Owner, g.Repo.Owner), cmp.Or(partial.Repo.Name, g.Repo.Name)}
		return g.Covers(Grant{Repo: repo, Number: partial.Number})
	})
}

// places returns origin and the grants that name a place.
func (c *Checkout) places() []Grant {
	var places []Grant
	if c.hasOrigin {
		places = append(places, Grant{Repo: c.origin})
	}
	held, _ := c.Grants()
	for _, h := range held {
		if h.Power == "" {
			places = append(places, h.Grant)
		}
	}
	return places
}

// CheckLiveItem is [Checkout.CheckItem] for a caller that can follow renames.
// GitHub answered for named with the repository that live names, and currentName
// asks it the same about another name.
//
// Origin and a grant of one repository follow it to its new name. A grant of
// OWNER/* does not follow a repository to another owner.
func (c *Checkout) CheckLiveItem(named Repo, live Item, currentName func(Repo) (Repo, error)) error {
	refusal := c.CheckItem(live)
	if refusal == nil {
		return nil
	}
	ours := slices.DeleteFunc(c.places(), func(g Grant) bool {
		return g.Repo.Name == WholeOwner || g.Repo.Host != live.Repo.Host || g.Number != 0 && g.Number != live.Number
	})
	if slices.ContainsFunc(ours, func(g Grant) bool { return g.Repo.Is(named) }) {
		return nil
	}
	for _, g := range ours {
		if current, err := currentName(g.Repo); err == nil && current.Is(live.Repo) {
			return nil
		}
	}
	return refusal
}
