package origin

import (
	"strconv"
	"strings"
	"unicode"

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

// WholeOwner is a name for a [Repo] that stands for every repository of its owner.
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
	_, rest, isURL := ParseURL(name)
	if inURL, isItem := ItemIn(rest); isURL && isItem {
		number, numbered = inURL, true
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
