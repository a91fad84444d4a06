package origin

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/ssh"

	"gh-safe/internal/git"
)

// A Checkout is a directory's remotes and grants. Outside any repository it
// has no remotes, and only the grants of the environment and the user.
type Checkout struct {
	Git    git.Runner
	Config git.Config

	origin    Repo
	hasOrigin bool
	ssh       *ssh.Translator

	extra []Grant
}

// Open reads the checkout that holds dir, with one git process.
func Open(ctx context.Context, dir string) (*Checkout, error) {
	runner := git.Runner{Dir: dir}
	config, err := runner.Config(ctx)
	if err != nil {
		return nil, err
	}
	return New(runner, config), nil
}

// New returns the checkout that has the given settings.
func New(runner git.Runner, config git.Config) *Checkout {
	c := &Checkout{Git: runner, Config: config, ssh: ssh.NewTranslator()}
	c.origin, c.hasOrigin = c.Remote("origin")
	return c
}

// Origin returns our repository.
func (c *Checkout) Origin() (Repo, bool) { return c.origin, c.hasOrigin }

// IsOrigin reports whether repo has origin's name.
func (c *Checkout) IsOrigin(repo Repo) bool { return c.hasOrigin && c.origin.Is(repo) }

// Host returns the host of a repository or grant that names none: origin's,
// or else gh's default.
func (c *Checkout) Host() string {
	if c.hasOrigin && c.origin.OnGitHub() {
		return c.origin.Host
	}
	host, _ := auth.DefaultHost()
	return auth.NormalizeHostname(host)
}

// Remote returns the repository that the named remote fetches from.
func (c *Checkout) Remote(name string) (Repo, bool) {
	urls := c.Config.All("remote." + name + ".url")
	if len(urls) == 0 {
		return Repo{}, false
	}
	return c.Resolve(urls[0])
}

// Resolve returns the repository that git would fetch from at url, following
// insteadOf and ssh aliases.
func (c *Checkout) Resolve(url string) (Repo, bool) {
	rewritten, _ := c.rewrite(url, "insteadof")
	return c.identify(url, rewritten)
}

// PushTargets returns the repositories that `git push remote` would write to.
// Remote is a remote's name or a URL. Local paths are left out.
func (c *Checkout) PushTargets(remote string) []Repo {
	urls := c.Config.All("remote." + remote + ".pushurl")
	hasPushURL := len(urls) > 0
	if !hasPushURL {
		urls = c.Config.All("remote." + remote + ".url")
	}
	if len(urls) == 0 {
		urls = []string{remote}
	}
	var repos []Repo
	for _, url := range urls {
		rewritten, ok := c.rewrite(url, "pushinsteadof")
		if hasPushURL || !ok {
			rewritten, _ = c.rewrite(url, "insteadof")
		}
		if repo, ok := c.identify(url, rewritten); ok {
			repos = append(repos, repo)
		}
	}
	return repos
}

// GHDefault returns the repository that gh picks when a command names none
// and GH_REPO is not set. In a fork, that is usually the parent.
func (c *Checkout) GHDefault() (Repo, bool) {
	names := c.remoteNames()
	preferred := []string{"origin", "github", "upstream"}
	slices.SortStableFunc(names, func(a, b string) int {
		return slices.Index(preferred, b) - slices.Index(preferred, a)
	})

	onlyHost := auth.NormalizeHostname(os.Getenv("GH_HOST"))
	var first Repo
	for _, name := range names {
		repo, ok := c.Remote(name)
		if !ok || !repo.OnGitHub() || onlyHost != "" && repo.Host != onlyHost {
			continue
		}
		switch chosen := c.Config.Get("remote." + name + ".gh-resolved"); chosen {
		case "":
		case "base":
			return repo, true
		default:
			repo, err := Parse(chosen, repo.Host)
			return repo, err == nil
		}
		if first == (Repo{}) {
			first = repo
		}
	}
	return first, first != Repo{}
}

// rewrite applies the longest matching url.BASE.insteadOf or pushInsteadOf.
func (c *Checkout) rewrite(url, variable string) (string, bool) {
	rewritten, longest := url, -1
	for base, prefix := range c.Config.Subsections("url", variable) {
		if rest, ok := strings.CutPrefix(url, prefix); ok && len(prefix) > longest {
			rewritten, longest = base+rest, len(prefix)
		}
	}
	return rewritten, longest >= 0
}

// identify returns the repository that a remote's URL names. It prefers the URL as git
// rewrites it. If the rewrite leads away from GitHub, it is to a mirror or a proxy, and
// the original URL still names the repository.
func (c *Checkout) identify(written, rewritten string) (Repo, bool) {
	repo, ok := c.locate(rewritten)
	if (!ok || !repo.OnGitHub()) && written != rewritten {
		if named, found := c.locate(written); found && named.OnGitHub() {
			return named, true
		}
	}
	return repo, ok
}

func (c *Checkout) locate(url string) (Repo, bool) {
	u, ok := parseURL(url)
	if !ok {
		return Repo{}, false
	}
	repo, rest, ok := fromURL(u)
	if !ok || len(rest) > 0 {
		return Repo{}, false
	}
	// Resolving an ssh alias starts a process, so it is done only for a host that is not
	// known to be GitHub.
	if !repo.OnGitHub() {
		return newRepo(c.ssh.Translate(u).Hostname(), repo.Owner, repo.Name)
	}
	return repo, true
}
