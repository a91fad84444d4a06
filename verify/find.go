package verify

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/nodeid"
	"gh-safe/internal/review"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

// Target is a target as a live query showed it.
type Target struct {
	Client *github.Client
	Repo   github.Repository
	Number int
	Issue  *github.Issue
	Pull   *github.Pull // nil if only the conversation was asked for

	// Arg names the target in a further command: "7", or "7 -R OWNER/REPO".
	Arg string

	named origin.Repo // what was asked for, which may be an old name
}

// String returns OWNER/REPO#NUMBER.
func (f *Target) String() string { return fmt.Sprintf("%s#%d", f.Repo.Repo, f.Number) }

// target is Arg as a [Name].
func (f *Target) target() Name {
	t := Name{Arg: strconv.Itoa(f.Number)}
	if f.Arg != t.Arg {
		t.Repo = f.Repo.Host + "/" + f.Repo.FullName()
	}
	return t
}

// A finder captures what is at an address.
type finder func(context.Context, *github.Client, address) (*Target, error)

// Find captures a pull request to read it. Reads may go anywhere.
func (s *Session) Find(ctx context.Context, t Name, parts github.Parts) (*Target, error) {
	a, err := s.address(t)
	if err != nil {
		return nil, err
	}
	return s.find(ctx, a, s.pullFinder(parts))
}

// Subject captures a pull request for a [review.Wait].
func (s *Session) Subject(ctx context.Context, t Name) (review.Subject, error) {
	found, err := s.Find(ctx, t, review.Everything)
	if err != nil {
		return review.Subject{}, err
	}
	return review.Subject{Client: found.Client, Pull: found.Pull, Arg: found.Arg}, nil
}

func (s *Session) find(ctx context.Context, a address, find finder) (*Target, error) {
	client, err := s.client(a.repo.Host)
	if err != nil {
		return nil, err
	}
	found, err := find(ctx, client, a)
	ghRepo, hasDefault := s.Checkout.GHDefault()
	ghDiffers := hasDefault && !s.Checkout.IsOrigin(ghRepo)
	inFork := func() bool {
		if err == nil {
			return found.Repo.IsFork
		}
		return github.IsNotFound(err) && isFork(ctx, client, a.repo)
	}

	// In a fork, gh reads a bare number as the parent's, and so do people.
	if isBareNumber := !a.explicit && a.number != 0; isBareNumber && inFork() {
		if ghDiffers {
			return nil, exit.Refused.Errorf("#%d is ambiguous: origin is the fork %s, but gh reads it as %s#%[1]d", a.number, a.repo, ghRepo).
				Hint("for the parent's, say: %d %s (writing there needs a person's grant)", a.number, s.repoFlag(ghRepo)).
				Hint("for the fork's own, say: %d %s", a.number, s.repoFlag(a.repo))
		}
		if err != nil {
			return nil, exit.Failed.Errorf("%w", err).
				Hint("origin is the fork %s; for a pull request in its parent, give its URL, or no argument on its branch", a.repo)
		}
	}
	if err != nil {
		return nil, err
	}

	found.Client, found.Arg = client, strconv.Itoa(found.Number)
	if a.explicit || !found.named.Is(a.repo) || ghDiffers && found.Repo.IsFork {
		found.Arg += " " + s.repoFlag(found.Repo.Repo)
	}
	return found, nil
}

func isFork(ctx context.Context, client *github.Client, repo origin.Repo) bool {
	live, err := client.Repository(ctx, repo)
	return err == nil && live.IsFork
}

// findOurs is find for a write: the target must be in origin or granted.
func (s *Session) findOurs(ctx context.Context, a address, find finder) (*Target, error) {
	currentName := func(repo origin.Repo) (origin.Repo, error) {
		client, err := s.client(repo.Host)
		if err != nil {
			return origin.Repo{}, err
		}
		live, err := client.Repository(ctx, repo)
		return live.Repo, err
	}
	found, err := s.find(ctx, a, find)
	if err == nil {
		return found, s.Checkout.CheckLive(found.named, found.Repo.Repo, currentName)
	}
	// Whatever else went wrong in a stranger's repository is beside the point.
	if refusal := s.Checkout.Check(a.repo); refusal != nil && ctx.Err() == nil {
		if !github.IsNotFound(err) && exit.CodeOf(err) != exit.Refused {
			return nil, refusal
		}
		if live, failed := currentName(a.repo); failed != nil || s.Checkout.CheckLive(a.repo, live, currentName) != nil {
			return nil, refusal
		}
	}
	return nil, err
}

func (s *Session) pullFinder(parts github.Parts) finder {
	return func(ctx context.Context, client *github.Client, a address) (*Target, error) {
		if a.number == 0 {
			return s.findByBranch(ctx, client, a, parts)
		}
		pull, err := client.Pull(ctx, a.repo, a.number, parts)
		if err != nil {
			return nil, err
		}
		return foundPull(pull, a.repo), nil
	}
}

func foundPull(pull *github.Pull, named origin.Repo) *Target {
	return &Target{Repo: pull.Repo, Number: pull.Number, Issue: pull.Issue, Pull: pull, named: named}
}

// findByBranch finds the one open pull request whose head is our branch. A
// stranger's branch of the same name is not it.
func (s *Session) findByBranch(ctx context.Context, client *github.Client, a address, parts github.Parts) (*Target, error) {
	owner, branch, hasOwner := strings.Cut(a.branch, ":")
	if !hasOwner {
		branch = a.branch
	}
	if a.branch == "" {
		var ok bool
		if branch, ok = s.Checkout.Git.Branch(ctx); !ok {
			return nil, exit.Refused.Errorf("no branch is checked out, so there is no current pull request").
				Hint("name one by its number or URL; `gh pr list` shows them")
		}
	}
	repo, proposals, err := client.OpenPulls(ctx, a.repo, branch, parts)
	if err != nil {
		return nil, err
	}

	heads := []origin.Repo{repo.Repo}
	if ours, ok := s.Checkout.Origin(); ok && !ours.Is(a.repo) {
		if a.branch == "" {
			heads = nil // the current branch is origin's
		}
		if ours.Host == a.repo.Host {
			live, err := client.Repository(ctx, ours)
			if err != nil {
				return nil, err
			}
			heads = append(heads, live.Repo)
		}
	}
	proposals = filter(proposals, func(p github.OpenPull) bool {
		if a.explicit && !p.Repo.Is(repo.Repo) {
			return false
		}
		if hasOwner {
			return strings.EqualFold(p.Head.Owner, owner)
		}
		return slices.ContainsFunc(heads, p.Head.Is)
	})

	switch {
	case len(proposals) == 0 && nodeid.Is(a.branch):
		return nil, noNodeIDs(a.branch).Hint("name the pull request by its number, URL or branch")
	case len(proposals) == 0:
		return nil, exit.Refused.Errorf("no open pull request in %s has the branch %s as its head", a.repo, branch).
			Hint("name one by its number or URL; `gh pr list` shows them").
			Hint("if there is none yet, push the branch with `git push -u origin HEAD` and open one with `gh pr create`")
	case len(proposals) > 1:
		err := exit.Refused.Errorf("the branch %s is the head of %s", branch, text.Count(len(proposals), "open pull request"))
		for _, p := range proposals {
			err.List(p.URL)
		}
		return nil, err.Hint("name one of them by its URL")
	}
	pull, err := proposals[0].Capture(ctx)
	if err != nil {
		return nil, err
	}
	if pull.Repo.Is(repo.Repo) {
		return foundPull(pull, a.repo), nil
	}
	return foundPull(pull, pull.Repo.Repo), nil
}

func noNodeIDs(id string) *exit.Error {
	return exit.Refused.Errorf("%s is a node id, and no argument takes one: ids are global, so a wrong one lands in a stranger's repository", id)
}
