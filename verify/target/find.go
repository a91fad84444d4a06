package target

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// A Finder looks targets up for one command.
type Finder struct {
	Checkout *origin.Checkout
	Options  github.Options

	clients map[string]*github.Client
}

// client returns the host's client. Finding a token can cost a process.
func (f *Finder) client(host string) (*github.Client, error) {
	if c, ok := f.clients[host]; ok {
		return c, nil
	}
	c, err := github.Connect(host, f.Options)
	if err != nil {
		return nil, err
	}
	if f.clients == nil {
		f.clients = map[string]*github.Client{}
	}
	f.clients[host] = c
	return c, nil
}

// Find captures a target to read it. Reads may go anywhere.
func (f *Finder) Find(ctx context.Context, name Name, capture Capture) (*Target, error) {
	a, err := f.Address(ctx, name)
	if err != nil {
		return nil, err
	}
	return f.find(ctx, a, capture)
}

// FindOurs captures a target to write to it, so it must be in origin or granted.
// If it is neither, FindOurs may return the target along with the refusal.
func (f *Finder) FindOurs(ctx context.Context, a Address, capture Capture) (*Target, error) {
	check := func(named origin.Repo, live origin.Item) error {
		if refusal := f.Checkout.CheckLiveItem(named, live, func(repo origin.Repo) (origin.Repo, error) { return f.currentName(ctx, repo) }); refusal != nil {
			return cmp.Or(f.checkOwnership(ctx), refusal)
		}
		return nil
	}
	t, err := f.find(ctx, a, capture)
	if err == nil {
		live := origin.Item{Repo: t.Repo.Repo, Own: t.Pull != nil && f.Checkout.IsOrigin(t.Pull.Head.Repo)}
		if !t.BeyondNumber {
			live.Number = t.Number
		}
		return t, check(t.named, live)
	}

	// If the repository is neither origin nor granted, that refusal matters more than the
	// error of the query.
	refusal := f.Checkout.CheckItem(origin.Item{Repo: a.Repo, Number: a.Number})
	if refusal == nil || ctx.Err() != nil {
		return nil, err
	}
	if github.IsNotFound(err) || exit.CodeOf(err) == exit.Refused {
		if live, failed := f.currentName(ctx, a.Repo); failed == nil && check(a.Repo, origin.Item{Repo: live, Number: a.Number}) == nil {
			return nil, err
		}
	}
	return nil, refusal
}

func (f *Finder) currentName(ctx context.Context, repo origin.Repo) (origin.Repo, error) {
	client, err := f.client(repo.Host)
	if err != nil {
		return origin.Repo{}, err
	}
	live, err := client.Repository(ctx, repo)
	return live.Repo, err
}

// A TwoMeanings is the cause of refusing a number that can mean two pull requests.
type TwoMeanings struct {
	Meanings [2]Meaning
}

// A Meaning is one way to read a number.
type Meaning struct {
	What string // such as "the parent's"
	Ref  Ref
}

func (*TwoMeanings) Error() string { return "the number has two meanings" }

func (f *Finder) find(ctx context.Context, a Address, capture Capture) (*Target, error) {
	client, err := f.client(a.Repo.Host)
	if err != nil {
		return nil, err
	}
	q := Query{Address: a, Checkout: f.Checkout, Client: client}
	t, err := capture(ctx, q)
	if err := cmp.Or(f.checkNumberInFork(ctx, q, t, err), err); err != nil {
		return nil, err
	}
	t.Checkout, t.Client = f.Checkout, client
	if t.Issue == nil {
		return t, nil
	}

	t.Ref.Number = t.Number
	if _, differs := f.ghDefault(); a.Explicit || t.elsewhere || differs && t.Issue.Repo.IsFork {
		t.Ref.Repo = t.Issue.Repo.NameOn(f.defaultHost())
	}
	namesakes := slices.DeleteFunc(slices.Clone(t.Issue.Namesakes), func(p github.OpenPull) bool { return p.URL == t.Issue.URL })
	if len(namesakes) == 0 {
		return t, nil
	}
	t.Ref.Hash = true
	if !a.bare {
		return t, nil
	}
	if namesakes, err = q.withHeadIn(ctx, t.Issue.Repo, namesakes, q.headsFor(ctx, fmt.Sprint(t.Number))); err != nil || len(namesakes) == 0 {
		return t, err
	}
	other := namesakes[0]
	return nil, exit.Refused.Errorf("%d is ambiguous: it is the number of %s, and the branch of %s", t.Number, t.Issue.URL, other.URL).
		Because(&TwoMeanings{[2]Meaning{
			{"the number", t.Ref},
			{"the branch's pull request", Ref{Number: other.Number, Hash: true, Repo: other.Repo.NameOn(f.defaultHost())}},
		}})
}

// ghDefault returns the repository that gh would use, if that is not origin.
func (f *Finder) ghDefault() (repo origin.Repo, differs bool) {
	repo, ok := f.Checkout.GHDefault()
	return repo, ok && !f.Checkout.IsOrigin(repo)
}

// checkNumberInFork refuses a number without a repository when origin is a fork and gh's
// default repository is another. gh, and most people, would take the number for one of
// the parent's.
func (f *Finder) checkNumberInFork(ctx context.Context, q Query, t *Target, captureErr error) error {
	if q.Explicit || q.Number == 0 {
		return nil
	}
	var repo github.Repository
	if captureErr == nil && t.Issue != nil {
		repo = t.Issue.Repo
	} else if github.IsNotFound(captureErr) {
		repo, _ = q.Client.Repository(ctx, q.Repo) // If this fails too, the first error stands.
	}
	switch parent, differs := f.ghDefault(); {
	case repo.IsFork && differs:
		return exit.Refused.Errorf("#%d is ambiguous: origin is the fork %s, but gh reads it as %s#%[1]d", q.Number, q.Repo, parent).
			Because(&TwoMeanings{[2]Meaning{
				{"the parent's, where a write needs a person's grant", Ref{Number: q.Number, Repo: parent.NameOn(f.defaultHost())}},
				{"the fork's own", Ref{Number: q.Number, Repo: q.Repo.NameOn(f.defaultHost())}},
			}})
	case repo.IsFork && captureErr != nil:
		return exit.Failed.Errorf("%w", captureErr).
			Hint("origin is the fork %s; for a pull request in its parent, give its URL, or no argument on its branch", q.Repo)
	}
	return nil
}
