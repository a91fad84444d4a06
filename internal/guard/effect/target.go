package effect

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/ghconfig"
	"gh-safe/internal/git"
	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

// getenv returns a variable as the program sees it. The agent started both its
// shell and this process, so what the command line leaves alone is as it is here.
func getenv(c *shell.Command, name string) string {
	if value, ok := c.Getenv(name); ok {
		return value
	}
	return os.Getenv(name)
}

// ghHost returns the host of a repository that is named without one.
func ghHost(c *shell.Command) string {
	host, _ := c.Getenv("GH_HOST")
	if host == "" {
		host, _ = auth.DefaultHost()
	}
	return auth.NormalizeHostname(host)
}

// named returns the target that a name or a URL stands for, if that is known.
// Of OWNER/$name the owner is known, which can be enough.
func named(name, host string) []Target {
	const placeholder = "unknown-part"
	name = git.Redact(name)
	if shell.Known(name) {
		if repo, err := origin.Parse(name, host); err == nil {
			return []Target{{Repo: repo}}
		}
		return nil
	}
	repo, err := origin.Parse(strings.ReplaceAll(name, shell.Unknown, placeholder), host)
	if err != nil || strings.Contains(repo.Host+repo.Owner, placeholder) {
		return nil
	}
	if strings.Contains(repo.Name, placeholder) {
		// An owner with a dot is really a host, and the unknown part is then both owner and
		// name.
		if strings.Contains(repo.Owner, ".") {
			return nil
		}
		repo.Name = ""
	}
	return []Target{{Repo: repo}}
}

// ownedBy returns the target of a write to an organization or a user, with the
// given name.
func ownedBy(owner, name, host string) []Target {
	targets := named(owner+"/any", host)
	for i := range targets {
		targets[i].Name = name
	}
	return targets
}

// itemNumber reads 7 or #7, and returns zero for anything else.
func itemNumber(s string) int {
	n, _ := strconv.ParseUint(strings.TrimPrefix(s, "#"), 10, 31)
	return int(n)
}

// numbered sets the issue or pull request of each target. Zero means the whole
// repository.
func numbered(targets []Target, number int) []Target {
	for i := range targets {
		targets[i].Number = number
	}
	return targets
}

// linked returns the targets of the arguments that are URLs, and whether any is.
func linked(args ...string) (targets []Target, found bool) {
	for _, arg := range args {
		if scheme, _, ok := strings.Cut(strings.ToLower(arg), "://"); ok && (scheme == "https" || scheme == "http") {
			_, rest, _ := origin.ParseURL(arg)
			number, _ := origin.ItemIn(rest)
			targets, found = append(targets, numbered(named(arg, ""), itemNumber(number))...), true
		}
	}
	return targets, found
}

// ghTarget returns the repository that gh picks in a command's directory.
func (a *Analysis) ghTarget(c *shell.Command) []Target {
	if name := getenv(c, "GH_REPO"); name != "" {
		return named(name, ghHost(c))
	}
	checkout := a.place(c.Dir).checkout()
	if checkout == nil {
		return nil
	}
	// If a remote's URL is unknown, gh may pick that remote. Only a known upstream remote
	// is sure to come first.
	for _, url := range checkout.Config.Subsections("remote", "url") {
		if !shell.Known(url) && len(named(checkout.Config.Get("remote.upstream.url"), "")) == 0 {
			return nil
		}
	}
	repo, ok := checkout.GHDefault()
	if !ok {
		return nil
	}
	target := Target{Repo: repo}
	if !checkout.IsOrigin(repo) {
		target.Fork, _ = checkout.Origin()
	}
	return []Target{target}
}

// originTarget returns the origin of a command's directory.
func (a *Analysis) originTarget(c *shell.Command) []Target {
	if checkout := a.place(c.Dir).checkout(); checkout != nil {
		if repo, ok := checkout.Origin(); ok {
			return []Target{{Repo: repo}}
		}
	}
	return nil
}

func (a *Analysis) ghTargets(c *shell.Command, scope scope, line argv.Line) []Target {
	switch scope {
	case onAccount:
		return nil
	case onProject:
		return ownedBy(line.Value("owner", "target-owner"), "", ghHost(c))
	case onSetting:
		if line.On("user") {
			return nil
		}
		if line.Has("org") {
			return ownedBy(line.Value("org"), origin.WholeOwner, ghHost(c))
		}
	case onItem:
		if targets, found := linked(line.Operands...); found {
			return targets
		}
		if strings.HasPrefix(line.Operand(0), shell.Unknown) && urlVariable().MatchString(c.Source) && line.Value("repo") == "" {
			return nil
		}
		repository := a.ghTargets(c, onRepo, line)
		if len(line.Operands) == 0 {
			return repository
		}
		var targets []Target
		for _, operand := range line.Operands {
			targets = append(targets, numbered(slices.Clone(repository), itemNumber(operand))...)
		}
		return targets
	case onOperand:
		if name := line.Operand(0); strings.ContainsAny(name, "/"+shell.Unknown) {
			return named(name, ghHost(c))
		} else if name != "" {
			return ofUser(name, ghHost(c))
		}
	case onRepo:
	}
	if name := line.Value("repo"); name != "" {
		return named(name, ghHost(c))
	}
	return a.ghTarget(c)
}

// urlVariable matches an argument whose unknown value is probably a URL. A URL names its
// own repository, whereas a number belongs to the current one.
var urlVariable = text.Pattern(`(?i)\$\{?\w*(url|link)|\.(html_)?url\b`)

// ofUser returns the target of a bare name, which gh takes for the user's own.
func ofUser(name, host string) []Target {
	user, _ := ghconfig.Get("hosts", host, "user")
	targets := named(cmp.Or(user, "any")+"/"+name, host)
	for i := range targets {
		targets[i].Owner = user
	}
	return targets
}
