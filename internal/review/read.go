package review

import (
	"context"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/internal/github"
	"gh-safe/origin"
)

// A Subject is a captured pull request, with the client that can read it again.
type Subject struct {
	Client *github.Client
	Pull   *github.Pull // captured with [Everything]
	Arg    string       // how to name it in a command
}

// Read returns the whole digest, with the logs of failed checks.
func Read(ctx context.Context, s Subject, checkout *origin.Checkout) Digest {
	d := Settle(ctx, &s, checkout)
	d.ReadLogs(ctx, s)
	return d
}

// Settle returns the digest without logs. GitHub looks for conflicts only once
// it is asked. If that answer is all that a verdict of "ready" lacks, Settle
// waits a few seconds for it, and replaces the subject's capture.
func Settle(ctx context.Context, s *Subject, checkout *origin.Checkout) Digest {
	const tries = 3
	for try := 0; ; try++ {
		d := Summarize(s.Pull, Locate(ctx, checkout, s.Pull, s.Client.Now()))
		if len(d.Blockers) > 0 || s.Pull.Mergeable != "UNKNOWN" {
			return d
		}
		if try == tries || clock.Sleep(ctx, time.Second) != nil || s.reread(ctx) != nil {
			d.IsUndecided = true
			d.Blockers, d.reasons[BlockRules] = []Blocker{BlockRules}, "GitHub has not yet worked out whether the branch can be merged"
			return d
		}
	}
}

func (s *Subject) reread(ctx context.Context) error {
	fresh, err := s.Client.Pull(ctx, s.Pull.Repo.Repo, s.Pull.Number, Everything)
	if err == nil {
		s.Pull = fresh
	}
	return err
}
