package target

import (
	"cmp"
	"context"
	"fmt"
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

// A Ref names a captured target for a later command, whatever is checked out then.
type Ref struct {
	Number int    // zero if the target is a whole repository
	Hash   bool   // the number needs a # before it, because a branch has that name
	Repo   string // as -R takes it; empty where the number alone is enough
}

// Name returns r as the command line would give it.
func (r Ref) Name() Name { return Name{Arg: "#" + strconv.Itoa(r.Number), Repo: r.Repo} }

// An Address is a [Name] that has been read, but not yet looked up. With neither
// a number nor a branch, it means the current branch.
type Address struct {
	Repo     origin.Repo
	Explicit bool // the repository was named, and is not just origin
	Number   int

	bare   bool   // the number was typed as digits alone, which a branch's name can be too
	isPull bool   // it was the URL of a pull request
	branch string // OWNER:BRANCH also names the head's owner
}

// Address reads a name. It needs no network.
func (f *Finder) Address(ctx context.Context, name Name) (Address, error) {
	var a Address
	var err error
	if repo := cmp.Or(name.Repo, os.Getenv("GH_REPO")); repo != "" {
		if a.Repo, err = origin.Parse(repo, f.defaultHost()); err != nil {
			return a, err
		}
		a.Explicit = true
	}

	digits, hash := strings.CutPrefix(name.Arg, "#")
	switch {
	case strings.Contains(name.Arg, "://"):
		repo, number, ok := ParseURL(name.Arg)
		if !ok {
			return a, exit.Failed.Errorf("%s is not the URL of a pull request or an issue", git.Redact(name.Arg)).
				Hint("give its number, or a URL such as https://github.com/OWNER/REPO/pull/7")
		}
		if name.Repo != "" && !a.Repo.Is(repo) {
			return a, exit.Refused.Errorf("-R names %s, but the URL is in %s", a.Repo, repo).Hint("give only one of them")
		}
		a = Address{Repo: repo, Explicit: true, Number: number, isPull: strings.Contains(name.Arg, fmt.Sprint("/pull/", number))}
	case name.Arg != "" && strings.Trim(digits, "0123456789") == "":
		var ok bool
		if a.Number, ok = parseNumber(digits); !ok {
			return a, exit.Failed.Errorf("%s is not the number of a pull request", name.Arg).Hint("list them with: gh pr list")
		}
		a.bare = !hash
	default:
		a.branch = name.Arg
	}

	if ours, ok := f.Checkout.Origin(); ok && !a.Explicit {
		a.Repo = ours
	} else if !a.Explicit {
		return a, cmp.Or(f.checkOwnership(ctx), error(exit.Refused.Errorf("there is no origin on GitHub here, and no repository was named").
			Hint("run this in the project's checkout; a write to -R OWNER/REPO needs a person's grant")))
	}
	return a, nil
}

// checkOwnership returns an error if origin is missing because another user owns the
// checkout. Git ignores the settings of such a checkout without saying so.
func (f *Finder) checkOwnership(ctx context.Context) error {
	if _, ok := f.Checkout.Origin(); ok {
		return nil
	}
	_, err := f.Checkout.Git.Output(ctx, "rev-parse", "--git-dir")
	if !git.Says(err, "safe.directory") {
		return nil
	}
	return exit.Refused.Errorf("git will not read this checkout, because another user owns it").
		Hint("run the command as that user; or a person who trusts the checkout adds it to git's safe.directory, as `git status` explains")
}

// defaultHost is where a repository named without a host is.
func (f *Finder) defaultHost() string {
	return cmp.Or(auth.NormalizeHostname(os.Getenv("GH_HOST")), f.Checkout.Host())
}

// ParseURL reads the URL of a pull request or an issue, or of anything in one.
func ParseURL(url string) (repo origin.Repo, number int, ok bool) {
	repo, rest, ok := origin.ParseURL(url)
	digits, isItem := origin.ItemIn(rest)
	if !ok || !isItem {
		return repo, 0, false
	}
	number, ok = parseNumber(digits)
	return repo, number, ok
}

// parseNumber accepts only numbers that fit GraphQL's Int.
func parseNumber(digits string) (int, bool) {
	n, err := strconv.ParseInt(digits, 10, 32)
	return int(n), err == nil && n > 0
}

// NodeIDError refuses an argument that is a node id.
func NodeIDError(id string) *exit.Error {
	return exit.Refused.Errorf("%s is a node id, and no argument takes one: ids are global, so a wrong one lands in a stranger's repository", id)
}
