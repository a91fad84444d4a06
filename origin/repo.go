// Package origin says which repository is ours, and what else a person has
// granted. The write commands, the guard and the lanes all ask here.
//
// Ours is the remote named origin: never upstream, and never gh's default. A
// token that reaches further is not permission to write there. The package
// uses no network, and never returns a URL, which could hold credentials.
package origin

import (
	"net/url"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
)

const dotCom = "github.com"

// A Repo names a repository. Compare two with [Repo.Is].
type Repo struct {
	Host, Owner, Name string
}

// FullName returns OWNER/REPO.
func (r Repo) FullName() string { return r.Owner + "/" + r.Name }

// NameOn returns the name that [Parse] takes where host is the default: without
// its own host if that is the same.
func (r Repo) NameOn(host string) string {
	if r.Host == host {
		return r.FullName()
	}
	return r.Host + "/" + r.FullName()
}

// String returns the name with its host, unless that is github.com.
func (r Repo) String() string { return r.NameOn(dotCom) }

// Is reports whether the names are the same. GitHub ignores letter case.
func (r Repo) Is(other Repo) bool {
	return r.Host == other.Host && strings.EqualFold(r.FullName(), other.FullName())
}

// KnownHost reports whether gh knows host, so that a token may be sent to it.
func KnownHost(host string) bool {
	return host == dotCom || slices.ContainsFunc(auth.KnownHosts(), func(known string) bool {
		return auth.NormalizeHostname(known) == host
	})
}

// OnGitHub reports whether r is on GitHub rather than another kind of host.
func (r Repo) OnGitHub() bool {
	return !auth.IsEnterprise(r.Host) || KnownHost(r.Host)
}

// Parse reads a repository as -R takes it: OWNER/REPO, which is on
// defaultHost, HOST/OWNER/REPO, or a URL.
func Parse(s, defaultHost string) (Repo, error) {
	var repo Repo
	var ok bool
	switch parts := strings.Split(s, "/"); {
	case strings.Contains(s, ":"):
		repo, _, ok = ParseURL(s)
	case len(parts) == 2:
		repo, ok = newRepo(defaultHost, parts[0], parts[1])
	case len(parts) == 3:
		repo, ok = newRepo(parts[0], parts[1], parts[2])
	}
	if !ok {
		return Repo{}, exit.Failed.Errorf("%q is not a repository", git.Redact(s)).
			Hint("write it as OWNER/REPO or HOST/OWNER/REPO")
	}
	return repo, nil
}

// ParseURL reads a web or git URL, in any form that git takes. Rest is the
// path after the repository's name, such as ["pull", "7"].
func ParseURL(s string) (repo Repo, rest []string, ok bool) {
	u, ok := parseURL(s)
	if !ok {
		return Repo{}, nil, false
	}
	return fromURL(u)
}

// ItemIn takes the rest from [ParseURL]. If that leads to an issue or a pull
// request, it returns the text in the number's place.
func ItemIn(rest []string) (number string, ok bool) {
	if len(rest) < 2 || rest[0] != "pull" && rest[0] != "issues" {
		return "", false
	}
	return rest[1], true
}

func fromURL(u *url.URL) (repo Repo, rest []string, ok bool) {
	path := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
	if len(path) < 2 {
		return Repo{}, nil, false
	}
	repo, ok = newRepo(u.Hostname(), path[0], path[1])
	return repo, path[2:], ok
}

func parseURL(s string) (*url.URL, bool) {
	if !strings.Contains(s, "://") {
		// As in git, [user@]host:path needs its colon before any slash, and
		// a single letter is a drive.
		host, path, ok := strings.Cut(s, ":")
		if !ok || len(host) < 2 || strings.ContainsAny(host, `/\`) {
			return nil, false
		}
		s = "ssh://" + host + "/" + path
	}
	u, err := url.Parse(s)
	if err != nil {
		return nil, false
	}
	switch u.Scheme {
	case "git+ssh", "ssh+git":
		u.Scheme = "ssh"
	case "ssh", "https", "http", "git", "git+https":
	default:
		return nil, false
	}
	return u, true
}

func newRepo(host, owner, name string) (Repo, bool) {
	repo := Repo{auth.NormalizeHostname(host), owner, strings.TrimSuffix(name, ".git")}
	return repo, isName(repo.Host) && repo.Host[0] != '-' && isName(repo.Owner) && isName(repo.Name) && !strings.HasSuffix(repo.Name, ".git")
}

func isName(s string) bool {
	return s != "" && s != "." && s != ".." && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
	})
}
