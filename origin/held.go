package origin

import (
	"os"
	"slices"
	"time"

	"gh-safe/internal/codex"
)

// A Source is where a grant comes from.
type Source string

// The sources, by the names that `gh safe allow` lists.
const (
	FromStore       Source = "gh safe allow"
	FromSetting     Source = "git config " + GrantSetting
	FromEnvironment Source = GrantVariable
	FromFlag        Source = "--allow"
)

// A Held is a grant that is in force.
type Held struct {
	Grant
	Source  Source
	Expires time.Time // zero unless the source is [FromStore]
}

// WithGrants returns a copy of c that also has the given grants.
func (c *Checkout) WithGrants(grants ...Grant) *Checkout {
	with := *c
	with.extra = slices.Concat(c.extra, grants)
	return &with
}

// Grants returns the grants in force, and a line about each entry that was
// ignored. It reads the stored grants afresh, so a long-lived process sees a
// person's `gh safe allow` at once. It is safe for concurrent use.
func (c *Checkout) Grants() (held []Held, ignored []string) {
	held, err := c.storedGrants()
	if err != nil {
		ignored = append(ignored, err.Error())
	}
	add := func(source Source, lists ...string) {
		for _, word := range GrantWords(lists...) {
			if grant, err := ParseGrant(word, c.Host()); err != nil {
				ignored = append(ignored, string(source)+": "+err.Error())
			} else {
				held = append(held, Held{Grant: grant, Source: source})
			}
		}
	}
	add(FromSetting, c.Config.All(GrantSetting)...)
	if list := os.Getenv(GrantVariable); list != "" && codex.UnderDaemon() {
		ignored = append(ignored, GrantVariable+" comes from Codex's shared daemon, so it may have been meant for another session")
	} else {
		add(FromEnvironment, list)
	}
	for _, grant := range c.extra {
		held = append(held, Held{Grant: grant, Source: FromFlag})
	}
	return held, ignored
}
