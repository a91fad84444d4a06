// Package target finds what a command is about: a pull request, an issue or a
// repository, and the review threads in it.
//
// A [Target] comes only from a live query. Where there is any doubt about which
// one is meant, the package refuses and lists the candidates.
package target

import (
	"context"
	"fmt"

	"gh-safe/internal/github"
	"gh-safe/origin"
)

// A Target is a pull request, an issue or a repository as a live query showed it.
type Target struct {
	Checkout *origin.Checkout
	Client   *github.Client

	Repo   github.Repository // where a write goes; for a push, the head's repository
	Number int               // zero for a whole repository
	Issue  *github.Issue     // nil for a whole repository
	Pull   *github.Pull      // nil if only the conversation was asked for
	Ref    Ref

	// BeyondNumber says that the write also changes Repo outside this pull request or
	// issue. A grant of OWNER/REPO#N is then not enough.
	BeyondNumber bool

	named     origin.Repo // the name that Repo was asked for by, which may be an old one
	elsewhere bool        // it was found in another repository than the address named
}

// String returns OWNER/REPO#NUMBER, or OWNER/REPO for a whole repository.
func (t *Target) String() string {
	if t.Issue == nil {
		return t.Repo.String()
	}
	return fmt.Sprintf("%s#%d", t.Issue.Repo.Repo, t.Number)
}

// IsCalled reports whether name is that of t.Repo, now or before a rename.
func (t *Target) IsCalled(ctx context.Context, name origin.Repo) bool {
	if name.Is(t.Repo.Repo) || name.Is(t.named) {
		return true
	}
	if name.Host != t.Repo.Host {
		return false
	}
	live, err := t.Client.Repository(ctx, name)
	return err == nil && live.Is(t.Repo.Repo)
}

// RemoteName returns the name of the checkout's remote for t.Repo, or "" if it has none.
func (t *Target) RemoteName(ctx context.Context) string {
	name := t.Checkout.RemoteFor(t.Repo.Repo)
	if ours, ok := t.Checkout.Origin(); name == "" && ok && t.IsCalled(ctx, ours) {
		return "origin" // Its URL has the name from before a rename.
	}
	return name
}
