package effect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gh-safe/internal/git"
	"gh-safe/internal/guard/argv"
	"gh-safe/internal/guard/shell"
	"gh-safe/origin"
)

const pushFlags argv.Syntax = "force,f force-with-lease delete,d dry-run,n no-verify mirror all,branches tags prune set-upstream,u " +
	"repo= push-option,o= receive-pack,exec= recurse-submodules="

func (g gitCall) push(line argv.Line) {
	if line.On("dry-run") || line.Has("help", "h") {
		return
	}
	g.runHooks(line)
	if line.On("mirror") {
		g.add(Mirror{})
	}

	p := g.view()
	remote := git.Redact(cmp.Or(line.Operand(0), line.Value("repo")))
	checkout := p.checkout()
	if checkout == nil {
		// The checkout is unknown. A URL still names its repository, but a plain name may be
		// a remote that leads anywhere.
		checkout = origin.New(git.Runner{}, git.Config{remoteURL(remote, shell.Unknown)})
		if strings.ContainsAny(remote, ":/") {
			checkout = origin.New(git.Runner{}, nil)
		}
	}
	if remote == "" {
		remote = checkout.PushRemote(p.branch)
	}
	targets, toGitHub := pushTargets(checkout, remote)
	if !toGitHub {
		return
	}
	g.add(Write{Command: "git push", Targets: targets, Run: g.run})

	for _, refspec := range refspecs(line, checkout.Config, remote) {
		refspec, plus := strings.CutPrefix(refspec, "+")
		source, branch, explicit := strings.Cut(refspec, ":")
		deletes := line.On("delete") || explicit && source == "" && branch != ""
		rewrites := plus || deletes || line.On("force")
		if !rewrites && !line.On("force-with-lease") {
			continue
		}
		switch {
		case refspec == ":": // every branch that both sides have
			branch = "*"
		case refspec == "":
			branch = pushedBranch(checkout.Config, p.branch())
		case refspec == "HEAD" || refspec == "@":
			branch = p.branch()
		case !explicit:
			branch = source
		}
		if rewrites || leaseCovers(line, branch) {
			g.rewrite(p, remote, branch, deletes)
		}
	}
}

// leaseCovers reports whether --force-with-lease may force ref. A lease that
// names a branch forces no other.
func leaseCovers(line argv.Line, ref string) bool {
	return strings.Contains(ref, "*") || slices.ContainsFunc(line.Values("force-with-lease"), func(lease string) bool {
		leased, _, _ := strings.Cut(lease, ":")
		return leased == "" || !shell.Known(leased) || branchName(leased) == branchName(ref)
	})
}

func branchName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "heads/")
}

// pushTargets returns where a push goes, and whether that may be on GitHub.
func pushTargets(c *origin.Checkout, remote string) (targets []Target, toGitHub bool) {
	urls := pushURLs(c.Config, remote)
	url := cmp.Or(urls, remote)
	if urls == "" && remote == "origin" || strings.Contains(url, "gist.github.com") {
		return nil, true
	}
	if !shell.Known(url) {
		return partlyKnownTargets(url)
	}
	for _, repo := range c.PushTargets(remote) {
		if repo.OnGitHub() {
			repo.Name = strings.TrimSuffix(repo.Name, ".wiki")
			targets = append(targets, Target{Repo: repo})
		}
	}
	return targets, len(targets) > 0
}

// partlyKnownTargets is [pushTargets] for a URL with unknown parts. Its start
// may still show a directory, or another kind of host.
func partlyKnownTargets(url string) (targets []Target, toGitHub bool) {
	if shell.IsRooted(url) || strings.HasPrefix(url, ".") || strings.HasPrefix(url, "file:") {
		return nil, false
	}
	start, _, _ := strings.Cut(url, shell.Unknown)
	repo, _, hasHost := origin.ParseURL(start[:strings.LastIndexAny(start, ":/")+1] + "owner/name")
	if hasHost && !repo.OnGitHub() {
		return nil, false
	}
	return named(url, ""), true
}

// refspecs returns what a push sends. An empty one is the current branch.
func refspecs(line argv.Line, config git.Config, remote string) []string {
	switch configured := config.All("remote." + remote + ".push"); {
	case len(line.Operands) > 1:
		return line.After(1)
	case line.On("all"):
		return []string{"*"}
	case line.On("tags") || line.On("mirror"):
		return nil
	case len(configured) > 0:
		return configured
	case config.Get("push.default") == "matching":
		return []string{":"}
	}
	return []string{""}
}

// pushedBranch returns the remote branch that a bare `git push` updates.
func pushedBranch(config git.Config, current string) string {
	if mode := config.Get("push.default"); mode == "upstream" || mode == "tracking" {
		return cmp.Or(config.Get("branch."+current+".merge"), current)
	}
	return current
}

// rewrite notes a forced update or a deletion, if ref is the default branch or
// a pattern that covers it.
func (a *Analysis) rewrite(p *place, remote, ref string, deletes bool) {
	pattern := branchName(ref)
	if !shell.Known(pattern) {
		return
	}
	defaults := a.defaultBranches(p, remote)
	if i := slices.IndexFunc(defaults, func(branch string) bool {
		matched, _ := path.Match(pattern, branch)
		return matched
	}); i >= 0 {
		a.add(RewriteDefault{defaults[i], deletes})
	}
}
