package verify

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/origin"
)

// A Name is how the command line names a pull request or an issue.
type Name struct {
	Arg  string // a number, #7, a URL or a branch; empty for the current branch
	Repo string // the value of -R
}

// An address is a [Name] that has been read, but not yet looked up.
type address struct {
	repo     origin.Repo
	explicit bool // the repository was named, and is not just origin

	number int
	branch string // OWNER:BRANCH also names the head's owner
}

func (s *Session) address(t Name) (address, error) {
	var a address
	var err error
	if name := cmp.Or(t.Repo, os.Getenv("GH_REPO")); name != "" {
		if a.repo, err = origin.Parse(name, s.defaultHost()); err != nil {
			return a, err
		}
		a.explicit = true
	}

	digits := strings.TrimPrefix(t.Arg, "#")
	switch {
	case strings.Contains(t.Arg, "://"):
		repo, number, ok := parsePullURL(t.Arg)
		if !ok {
			return a, exit.Failed.Errorf("%s is not the URL of a pull request or an issue", git.Redact(t.Arg)).
				Hint("give its number, or a URL such as https://github.com/OWNER/REPO/pull/7")
		}
		if t.Repo != "" && !a.repo.Is(repo) {
			return a, exit.Refused.Errorf("-R names %s, but the URL is in %s", a.repo, repo).Hint("give only one of them")
		}
		a = address{repo: repo, explicit: true, number: number}
	case t.Arg != "" && strings.Trim(digits, "0123456789") == "":
		var ok bool
		if a.number, ok = parseNumber(digits); !ok {
			return a, exit.Failed.Errorf("%s is not the number of a pull request", t.Arg).Hint("list them with: gh pr list")
		}
	default:
		a.branch = t.Arg
	}

	if !a.explicit {
		var ok bool
		if a.repo, ok = s.Checkout.Origin(); !ok {
			return a, exit.Refused.Errorf("there is no origin on GitHub here, and no repository was named").
				Hint("run this in the project's checkout; a write to -R OWNER/REPO needs a person's grant in %s", origin.GrantVariable)
		}
	}
	return a, nil
}

// defaultHost is where a repository named without a host is.
func (s *Session) defaultHost() string {
	return cmp.Or(auth.NormalizeHostname(os.Getenv("GH_HOST")), s.Checkout.Host())
}

// repoFlag returns the -R that names repo from here.
func (s *Session) repoFlag(repo origin.Repo) string { return "-R " + repo.NameOn(s.defaultHost()) }

func parsePullURL(url string) (repo origin.Repo, number int, ok bool) {
	repo, rest, ok := origin.ParseURL(url)
	if !ok || len(rest) < 2 || rest[0] != "pull" && rest[0] != "issues" {
		return repo, 0, false
	}
	number, ok = parseNumber(rest[1])
	return repo, number, ok
}

// parseNumber keeps to what GraphQL's Int can hold.
func parseNumber(digits string) (int, bool) {
	n, err := strconv.ParseInt(digits, 10, 32)
	return int(n), err == nil && n > 0
}
