package origin

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"gh-safe/internal/codex"
	"gh-safe/internal/exit"
	"gh-safe/internal/git"
)

// The names that hold grants in the environment and in git's settings.
const (
	GrantVariable = "GH_SAFE_ALLOW"
	GrantSetting  = "gh-safe.allow"
)

// RunVariable is set for everything that `gh safe run` starts.
const RunVariable = "GH_SAFE_RUN"

// WholeOwner, as the name of a [Repo], stands for every repository of the owner.
const WholeOwner = "*"

// A Power is a grant that allows an action. The other grants allow writing to a place.
type Power string

// The powers, as a person types them.
const (
	SkipHooks Power = "skip-hooks" // skip git's hooks
	Admin     Power = "admin"      // delete, transfer or publish a repository, or remove its branch protection
)

// A Grant is one thing that a person has said yes to. It has a Power or a Repo.
type Grant struct {
	Power  Power
	Repo   Repo // its name may be [WholeOwner]
	Number int  // if not zero, only this issue or pull request of Repo
}

// ParseGrant reads one word: OWNER/REPO, OWNER/REPO#N, OWNER/* or a [Power].
// A repository is on defaultHost unless the word names a host or is a URL. The
// URL of an issue or pull request grants only that one.
func ParseGrant(word, defaultHost string) (Grant, error) {
	if power := Power(strings.ToLower(word)); power == SkipHooks || power == Admin {
		return Grant{Power: power}, nil
	}
	name, number, numbered := strings.Cut(word, "#")
	if _, rest, isURL := ParseURL(name); isURL && len(rest) > 1 && (rest[0] == "pull" || rest[0] == "issues") {
		number, numbered = rest[1], true
	}
	owner, whole := strings.CutSuffix(name, "/"+WholeOwner)
	if whole {
		name = owner + "/any"
	}
	repo, err := Parse(name, defaultHost)
	n, numberErr := strconv.ParseUint(number, 10, 31)
	if err != nil || numbered && (whole || numberErr != nil || n == 0) {
		return Grant{}, exit.Failed.Errorf("%q is not a grant", git.Redact(word)).
			Hint("a grant is OWNER/REPO, OWNER/REPO#N, 'OWNER/*', %s or %s", SkipHooks, Admin)
	}
	if whole {
		repo.Name = WholeOwner
	}
	return Grant{Repo: repo, Number: int(n)}, nil
}

// GrantWords splits a list of grants at commas and spaces.
func GrantWords(lists ...string) []string {
	return strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// NameOn returns the word that [ParseGrant] takes where host is the default.
// With an empty host, the word means the same everywhere.
func (g Grant) NameOn(host string) string {
	switch {
	case g.Power != "":
		return string(g.Power)
	case g.Number != 0:
		return g.Repo.NameOn(host) + "#" + strconv.Itoa(g.Number)
	}
	return g.Repo.NameOn(host)
}

// String returns the grant's word, with its host unless that is github.com.
func (g Grant) String() string { return g.NameOn(dotCom) }

// Is reports whether two grants are the same.
func (g Grant) Is(other Grant) bool {
	return g.Power == other.Power && g.Number == other.Number && g.Repo.Is(other.Repo)
}

// Covers reports whether g allows everything that need allows.
func (g Grant) Covers(need Grant) bool {
	if g.Repo.Name == WholeOwner {
		need.Repo.Name = WholeOwner
	}
	if g.Number == 0 {
		need.Number = 0
	}
	return g.Is(need)
}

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
