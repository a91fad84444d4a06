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
	summarize := func() Digest { return Summarize(s.Pull, Locate(ctx, checkout, s.Pull, s.Client.Now())) }
	if d := summarize(); len(d.Blockers) > 0 || !s.Pull.IsUndecided() {
		return d
	}
	_ = s.AwaitMergeability(ctx) // After a failure, the digest says that the answer is missing.
	d := summarize()
	if d.IsUndecided = len(d.Blockers) == 0 && s.Pull.IsUndecided(); d.IsUndecided {
		d.Blockers, d.reasons[BlockRules] = []Blocker{BlockRules}, "GitHub has not yet worked out whether the branch can be merged"
	}
	return d
}

// AwaitMergeability captures the pull request again, for a few seconds at most, until
// GitHub has worked out whether it can be merged.
func (s *Subject) AwaitMergeability(ctx context.Context) error {
	const tries = 4
	for try := 0; try < tries && s.Pull.IsUndecided(); try++ {
		if err := clock.Sleep(ctx, time.Second); err != nil {
			return err
		}
		if err := s.reread(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Subject) reread(ctx context.Context) error {
	fresh, err := s.Client.Pull(ctx, s.Pull.Repo.Repo, s.Pull.Number, Everything)
	if err == nil {
		s.Pull = fresh
	}
	return err
}
