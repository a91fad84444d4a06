package verify

// The API says where to write, but git does the writing, and git has its own
// idea of where a remote leads. This file makes the two agree.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/config"

	"gh-safe/internal/exit"
	"gh-safe/internal/git"
	"gh-safe/origin"
)

// isCalled reports whether name is f's repository, now or before a rename.
func (f *Target) isCalled(ctx context.Context, name origin.Repo) bool {
	if name.Is(f.Repo.Repo) || name.Is(f.named) {
		return true
	}
	if name.Host != f.Repo.Host {
		return false
	}
	live, err := f.Client.Repository(ctx, name)
	return err == nil && live.Is(f.Repo.Repo)
}

// remote returns a way from g to f's repository, and to nowhere else.
func (s *Session) remote(ctx context.Context, f *Target, g git.Runner) (git.Remote, error) {
	settings := s.Checkout.Config
	g = g.WithToken(settings, f.Client.Site(), f.Client.Token().Value).WithTimeouts(settings)
	urls, pushURLs := []string{f.cloneURL()}, []string(nil)
	ours, _ := s.Checkout.Origin()
	isOrigin := f.isCalled(ctx, ours)
	if isOrigin {
		urls, pushURLs = settings.All("remote.origin.url"), settings.All("remote.origin.pushurl")
	}

	// Git pushes to all of a remote's URLs, so a remote is made up that has one.
	name := "gh-safe-" + strings.ToLower(rand.Text())
	fetchURL := git.Setting{Key: "remote." + name + ".url", Value: urls[0]}
	var candidates []git.Config
	if len(pushURLs) == 0 {
		candidates = append(candidates, git.Config{fetchURL})
	}
	for _, url := range pushURLs {
		candidates = append(candidates, git.Config{fetchURL, {Key: "remote." + name + ".pushurl", Value: url}})
	}

	refusal := exit.Refused.Errorf("git's settings would send the push to another place than %s", f.Repo.Repo)
	for _, candidate := range candidates {
		view := origin.New(g, slices.Concat(settings, candidate))
		source, _ := view.Remote(name)
		targets := view.PushTargets(name)
		if len(targets) != 1 || !f.isCalled(ctx, targets[0]) || !f.isCalled(ctx, source) {
			for _, target := range targets {
				refusal.List(target.String())
			}
			continue
		}
		inCheckout := isOrigin && g.Dir == s.Checkout.Git.Dir
		if inCheckout && len(urls) == 1 && len(candidates) == 1 {
			return git.Remote{Git: g, Name: "origin"}, nil // as the user's hooks know it
		}
		if inCheckout {
			candidate = append(candidate, git.Setting{Key: "remote." + name + ".fetch", Value: "+refs/heads/*:refs/remotes/origin/*"})
		}
		return git.Remote{Git: g.With(candidate...), Name: name}, nil
	}
	return git.Remote{}, refusal.Hint("see them with: git config --get-regexp 'pushurl|insteadof'")
}

func (f *Target) webURL() string { return f.Client.Site() + "/" + f.Repo.FullName() }

// cloneURL is the URL that gh would clone from.
func (f *Target) cloneURL() string {
	if cfg, err := config.Read(nil); err == nil {
		protocol, err := cfg.Get([]string{"hosts", f.Repo.Host, "git_protocol"})
		if err != nil {
			protocol, _ = cfg.Get([]string{"git_protocol"})
		}
		if protocol == "ssh" {
			return fmt.Sprintf("git@%s:%s.git", f.Repo.Host, f.Repo.FullName())
		}
	}
	return f.webURL() + ".git"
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

// gitFailure puts git's many lines under one of ours.
func gitFailure(code exit.Code, problem string, err error) *exit.Error {
	e := code.Errorf("%s", problem)
	if failure, ok := errors.AsType[*git.Error](err); ok {
		e.List(strings.FieldsFunc(failure.Stderr, func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	return e
}
