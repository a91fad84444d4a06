package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/internal/git"
	"gh-safe/internal/github"
	"gh-safe/internal/review/bot"
	"gh-safe/internal/text"
	"gh-safe/origin"
)

const (
	// unaskedFor is how long an automatic request may take to appear.
	unaskedFor = 5 * time.Minute

	// droppedFor is the same, once a request has ended without covering the
	// head: it was for the commit before, or was taken back.
	droppedFor = time.Minute

	// threadLag is how long a review's threads may trail it.
	threadLag = 10 * time.Second
)

// A Wait waits until each reviewer has reviewed the head, and with Checks until
// the head's checks have finished.
type Wait struct {
	Find      func(context.Context) (Subject, error)
	Checkout  *origin.Checkout
	Reviewers []github.Actor
	Checks    bool
	Head      string // empty follows the pull request

	// Stale lists the answers that do not count, because they were there before
	// the request that is being waited on. See [Record.SaidBy].
	Stale []string

	Timeout, Interval time.Duration
	Progress, Notice  func(message string)

	result Result

	checksPulse string    // from just before the last capture, if it is known
	trustUntil  time.Time // then the capture is repeated, in case it lagged behind that pulse
}

// An Ending is why a wait ended.
type Ending int

// The endings of a wait.
const (
	TimedOut     Ending = iota
	Done                // all that was awaited has happened
	CheckFailed         // one is enough
	ChecksHidden        // the token may not see how they end
	WasDeclined         // by the one reviewer in Missing
	Unasked             // nobody has asked the missing reviewers
	Closed              // the pull request was closed or merged first
	HeadMoved           // the checks of the named commit are no longer shown
)

// A Result is the end of a wait.
type Result struct {
	Ending  Ending
	Subject Subject // without a Pull if none was ever read
	Digest  Digest  // without logs

	Missing []github.Actor // the reviewers who have not reviewed the head
	Asked   bool           // one of them has been asked
	Decline *Answer
	Trouble error // what kept the last poll from succeeding

	reviews []*Answer
}

// Awaited says what has not happened yet.
func (r Result) Awaited() string {
	head := git.Short(r.Digest.Head)
	if len(r.Missing) > 0 {
		return fmt.Sprintf("%s to review %s", names(r.Missing), head)
	}
	if n := r.Digest.CountChecks(Pending); n > 0 {
		return fmt.Sprintf("%s on %s", text.Count(n, "check"), head)
	}
	return "the checks to start on " + head
}

// Run polls until the wait has an ending. It returns an error only if it is
// interrupted, or if it cannot read the pull request and waiting will not help.
func (w *Wait) Run(parent context.Context) (Result, error) {
	began := time.Now()
	deadline, giveUp := began.Add(w.Timeout), began.Add(unaskedFor)
	// Even the shortest wait gets to look once.
	const firstLook = 10 * time.Second
	for limit := max(w.Timeout, firstLook); ; limit = time.Until(deadline) {
		ctx, cancel := context.WithTimeout(parent, limit)
		err := w.poll(ctx)
		expired := ctx.Err() != nil
		cancel()
		pause := w.Interval
		switch {
		case err == nil:
			w.result.Trouble = nil
			if w.judge(parent) {
				w.finish(parent)
				return w.result, parent.Err()
			}
			if w.result.Asked || len(w.result.Missing) == 0 {
				giveUp = time.Now().Add(droppedFor)
			} else if !time.Now().Before(giveUp) {
				w.result.Ending = Unasked
				return w.result, nil
			}
			w.Progress(fmt.Sprintf("waiting for %s (%s of %s)", w.result.Awaited(), time.Since(began).Round(time.Second), w.Timeout))
		case !expired:
			if pause, err = w.endure(err); err != nil {
				return w.result, err
			}
		}
		if clock.Sleep(parent, min(pause, time.Until(deadline))) != nil || !time.Now().Before(deadline) {
			return w.result, parent.Err()
		}
	}
}

// endure returns how long to pause after a failed poll, or the failure itself
// if waiting cannot cure it.
func (w *Wait) endure(err error) (time.Duration, error) {
	pause := w.Interval
	if limit, ok := errors.AsType[*github.RateLimit](err); ok {
		pause = limit.Wait
	} else if _, outage := errors.AsType[*github.Outage](err); !outage {
		return 0, err
	}
	if w.result.Trouble == nil {
		w.Notice(err.Error() + "; still waiting")
	}
	w.result.Trouble = err
	return pause, nil
}

// poll reads the pull request again if it may have changed. A pulse, which is far
// smaller, tells of pushes, reviews, new comments and checks. It does not tell of
// the edits and reactions that some bots answer with.
func (w *Wait) poll(ctx context.Context) error {
	s := &w.result.Subject
	if s.Pull == nil {
		var err error
		*s, err = w.Find(ctx)
		return err
	}
	answersQuietly := func(a github.Actor) bool { return a.Bot && bot.Of(a).Command != "" }
	switch {
	case slices.ContainsFunc(w.result.Missing, answersQuietly):
	case w.Checks:
		pulse, err := s.Client.ChecksPulse(ctx, s.Pull)
		if err != nil || pulse != "" && pulse == w.checksPulse && time.Now().Before(w.trustUntil) {
			return err
		}
		if err := s.reread(ctx); err != nil {
			return err
		}
		w.checksPulse, w.trustUntil = pulse, time.Now().Add(2*time.Minute)
		return nil
	default:
		if pulse, err := s.Client.Pulse(ctx, s.Pull); err != nil || pulse == s.Pull.Pulse {
			return err
		}
	}
	return s.reread(ctx)
}

// judge brings the result up to date, and reports whether the wait is over.
func (w *Wait) judge(ctx context.Context) (over bool) {
	s := w.result.Subject
	record, moved := w.record(ctx)
	w.result = Result{Subject: s, Digest: record.Digest()}
	r := &w.result
	end := func(ending Ending) bool {
		r.Ending = ending
		return true
	}
	if w.Checks && r.Digest.Has(BlockChecksFailed) {
		return end(CheckFailed)
	}
	for _, reviewer := range w.Reviewers {
		switch standing := record.Standing(reviewer, w.Stale...); {
		case standing.Review != nil:
			r.reviews = append(r.reviews, standing.Review)
		case standing.Decline != nil:
			r.Missing, r.Decline = []github.Actor{reviewer}, standing.Decline
			return end(WasDeclined)
		default:
			r.Missing, r.Asked = append(r.Missing, reviewer), r.Asked || standing.Asked
		}
	}
	checksOpen := w.Checks && r.Digest.Has(BlockChecksPending)
	switch {
	case len(r.Missing) > 0 && !s.Pull.IsOpen():
		return end(Closed)
	case w.Checks && moved:
		return end(HeadMoved)
	case len(r.Missing) > 0:
		return false
	case !checksOpen:
		return end(Done)
	case r.Digest.CountChecks(Hidden) > 0 && r.Digest.CountChecks(Pending) == 0:
		return end(ChecksHidden)
	}
	return false
}

// record also reports whether the commit that is waited on is not the head.
func (w *Wait) record(ctx context.Context) (record *Record, moved bool) {
	s := w.result.Subject
	at := Locate(ctx, w.Checkout, s.Pull, s.Client.Now())
	if moved = !strings.HasPrefix(at.Head, w.Head); moved {
		// When that commit was pushed is not known, so only answers that name it count.
		at = Position{Head: w.Head, PushedAt: at.Now.Add(time.Hour), Now: at.Now}
	}
	return NewRecord(s.Pull, at), moved
}

// finish gives the reviews' threads a moment to show up. Otherwise a review
// with findings could read as a clean one.
func (w *Wait) finish(ctx context.Context) {
	lacksThreads := func(review *Answer) bool {
		return count(w.result.Subject.Pull.Threads, func(t *github.Thread) bool { return t.First().ReviewURL == review.URL }) < review.Opened
	}
	ctx, cancel := context.WithTimeout(ctx, threadLag)
	defer cancel()
	s := &w.result.Subject
	for w.result.Ending == Done && slices.ContainsFunc(w.result.reviews, lacksThreads) {
		if clock.Sleep(ctx, time.Second) != nil || s.reread(ctx) != nil {
			w.Notice("GitHub does not show all of the review's threads yet")
			break
		}
		record, _ := w.record(ctx)
		w.result.Digest = record.Digest()
	}
	if w.result.Ending == Done && len(w.result.Digest.Blockers) == 0 && s.Pull.Mergeable == "UNKNOWN" {
		w.result.Digest = Settle(ctx, s, w.Checkout)
	}
}
