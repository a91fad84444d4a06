package verify

// GitHub's API names the repository to push to, but git's settings decide where a push
// really goes. This file makes sure that the two agree.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/exit"
	"gh-safe/internal/ghconfig"
	"gh-safe/internal/git"
	"gh-safe/origin"
	"gh-safe/verify/target"
)

// remoteFor returns a remote through which g reaches the target's repository and no
// other.
func remoteFor(ctx context.Context, t *target.Target, g git.Runner) (git.Remote, error) {
	settings := t.Checkout.Config
	// A ref made by `git replace` could make any commit look like a fast-forward.
	g = g.WithToken(settings, t.Client.Site(), t.Client.Token().Value).WithTimeouts(settings).WithEnv("GIT_NO_REPLACE_OBJECTS=1")
	urls, pushURLs := []string{cloneURL(t)}, []string(nil)
	own := t.RemoteName(ctx)
	if own != "" {
		urls, pushURLs = settings.All("remote."+own+".url"), settings.All("remote."+own+".pushurl")
	}

	// Git pushes to every URL of a remote, so a temporary remote with a single URL is
	// used.
	name := "gh-safe-" + strings.ToLower(rand.Text())
	fetchURL := git.Setting{Key: "remote." + name + ".url", Value: urls[0]}
	var candidates []git.Config
	if len(pushURLs) == 0 {
		candidates = append(candidates, git.Config{fetchURL})
	}
	for _, url := range pushURLs {
		candidates = append(candidates, git.Config{fetchURL, {Key: "remote." + name + ".pushurl", Value: url}})
	}

	refusal := exit.Refused.Errorf("git's settings would send the push somewhere other than %s", t.Repo.Repo)
	for _, candidate := range candidates {
		view := origin.New(g, slices.Concat(settings, candidate))
		source, _ := view.Remote(name)
		targets := view.PushTargets(name)
		if len(targets) != 1 || !t.IsCalled(ctx, targets[0]) || !t.IsCalled(ctx, source) {
			for _, repo := range targets {
				refusal.List(repo.String())
			}
			continue
		}
		inCheckout := own != "" && g.Dir == t.Checkout.Git.Dir
		if inCheckout && len(urls) == 1 && len(candidates) == 1 {
			return git.Remote{Git: g, Name: own}, nil // The user's hooks expect the remote's real name.
		}
		if inCheckout {
			candidate = append(candidate, git.Setting{Key: "remote." + name + ".fetch", Value: "+refs/heads/*:refs/remotes/" + own + "/*"})
		}
		return git.Remote{Git: g.With(candidate...), Name: name}, nil
	}
	return git.Remote{}, refusal.Hint("see them with: git config --get-regexp 'pushurl|insteadof'")
}

func webURL(t *target.Target) string { return t.Client.Site() + "/" + t.Repo.FullName() }

// cloneURL is the URL that gh would clone from.
func cloneURL(t *target.Target) string {
	protocol, isSet := ghconfig.Get("hosts", t.Repo.Host, "git_protocol")
	if !isSet {
		protocol, _ = ghconfig.Get("git_protocol")
	}
	if protocol == "ssh" {
		user := "git"
		if auth.IsTenancy(t.Repo.Host) { // On ghe.com, the ssh user is the tenant's name.
			user, _, _ = strings.Cut(t.Repo.Host, ".")
		}
		return fmt.Sprintf("%s@%s:%s.git", user, t.Repo.Host, t.Repo.FullName())
	}
	return webURL(t) + ".git"
}

// explainGit adds the next step to a failure to talk to the remote.
func explainGit(err error) error {
	switch _, fromGit := errors.AsType[*git.Error](err); {
	case !fromGit:
		return err
	case git.IsUnauthorized(err):
		return gitFailure(exit.Auth, "GitHub does not accept git's credentials", err).
			Hint("a person checks `gh auth status`, or the ssh key if the remote uses one")
	case git.IsForbidden(err):
		return gitFailure(exit.Failed, "GitHub denied git access", err).
			Hint("pushing takes write access; an App, a fine-grained token or an Actions job needs contents: write")
	}
	return gitFailure(exit.Failed, "git cannot reach the repository", err).Hint("check the connection, then run the command again")
}

// gitFailure returns an error with a one-line message, and git's output listed under it.
func gitFailure(code exit.Code, problem string, err error) *exit.Error {
	e := code.Errorf("%s", problem)
	if failure, ok := errors.AsType[*git.Error](err); ok {
		e.List(strings.FieldsFunc(failure.Stderr, func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	return e
}
