package target

import (
	"context"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// A Query is an address, with the checkout and the client that are needed to look it up.
type Query struct {
	Address
	Checkout *origin.Checkout
	Client   *github.Client
}

// A Capture reads what a command needs to know about the target at an address.
type Capture func(context.Context, Query) (*Target, error)

// Pull captures a pull request with the given parts.
func Pull(parts github.Parts) Capture {
	return func(ctx context.Context, q Query) (*Target, error) {
		if q.Number == 0 {
			return q.byBranch(ctx, parts)
		}
		return q.byNumber(ctx, q.Repo, q.Number, parts)
	}
}

// Conversation captures an issue or a pull request with its latest comments.
func Conversation(ctx context.Context, q Query) (*Target, error) {
	parts := github.Parts{Comments: true, LatestComments: true, NoHead: true}
	if q.Number == 0 {
		return q.byBranch(ctx, parts)
	}
	// It is not known whether a token that can read only pull requests may query
	// issueOrPullRequest, so a known pull request is asked for as one.
	if q.isPull {
		if t, err := q.byNumber(ctx, q.Repo, q.Number, parts); !github.IsNotFound(err) {
			return t, err
		}
	}
	issue, err := q.Client.Issue(ctx, q.Repo, q.Number)
	if err != nil {
		return nil, err
	}
	return &Target{Repo: issue.Repo, Number: issue.Number, Issue: issue, named: q.Repo}, nil
}

// Repository captures the address's repository alone.
func Repository(ctx context.Context, q Query) (*Target, error) {
	repo, err := q.Client.Repository(ctx, q.Repo)
	if err != nil {
		return nil, err
	}
	return &Target{Repo: repo, named: q.Repo}, nil
}

// Head captures a pull request for a write to its head branch. The target's Repo
// is the branch's repository, so it does not matter where the pull request lives.
func Head(ctx context.Context, q Query) (*Target, error) {
	t, err := Pull(github.Parts{})(ctx, q)
	if err != nil || !t.Pull.FromFork() {
		return t, err
	}
	if t.Pull.Head.Repo == (origin.Repo{}) {
		return nil, exit.Refused.Errorf("the fork that %s came from has been deleted", t.Pull.URL).
			Hint("propose the change from a branch of your own")
	}
	t.named, t.BeyondNumber = t.Pull.Head.Repo, true
	t.Repo, err = q.Client.Repository(ctx, t.named)
	return t, err
}

func (q Query) byNumber(ctx context.Context, repo origin.Repo, number int, parts github.Parts) (*Target, error) {
	pull, err := q.Client.Pull(ctx, repo, number, parts)
	if err != nil {
		return nil, err
	}
	return q.found(pull, repo), nil
}

func (q Query) found(pull *github.Pull, named origin.Repo) *Target {
	return &Target{Repo: pull.Repo, Number: pull.Number, Issue: pull.Issue, Pull: pull, named: named, elsewhere: !named.Is(q.Repo)}
}
