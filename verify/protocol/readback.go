package protocol

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/internal/github"
)

const (
	// lagWindow is the longest that GitHub's queries usually take to show a write.
	lagWindow = 10 * time.Second

	// longLagWindow is how long to look for a post that was sent a second time. The first
	// copy may still appear, and only this run can then delete the second.
	longLagWindow = 2 * time.Minute
)

// patience is how long a later run waits for an unanswered write to show.
func (k *Kind) patience() time.Duration {
	if k.Irrevocable {
		return 3 * lagWindow
	}
	return lagWindow
}

// readBack looks for the writes until each shows or its time is up. Each is
// looked for at least once.
func (d *delivery) readBack(ctx context.Context, writes []*Write) {
	for _, w := range writes {
		switch {
		case !w.lookUntil.IsZero():
		case w.resent && w.kind.Posts && w.Accepted():
			w.lookUntil = time.Now().Add(longLagWindow)
		default:
			w.lookUntil = time.Now().Add(lagWindow)
		}
	}
	for pause := 100 * time.Millisecond; len(writes) > 0; pause = min(2*pause, 2*time.Second) {
		d.report.Progress(fmt.Sprintf("confirming %d of %d", len(writes), len(d.writes)))
		began := time.Now()
		err := d.ReadBack(ctx, writes)
		for _, w := range filter(writes, func(w *Write) bool { return w.beatenBy != "" }) {
			d.withdraw(ctx, w)
		}
		writes = filter(writes, func(w *Write) bool { return w.Outcome == Unconfirmed && !w.isStuck() })
		var left time.Duration
		for _, w := range writes {
			left = max(left, w.lookUntil.Sub(began))
		}
		if err != nil && (!is[*github.Outage](err) || left <= time.Since(began)) {
			for _, w := range writes {
				w.end(Unconfirmed, fmt.Errorf("it was sent, but could not be read back: %w", err))
			}
			return
		}
		if left <= 0 || clock.Sleep(ctx, min(pause, left-time.Since(began))) != nil {
			return
		}
	}
}

// withdraw deletes the post that this run made, because another run made the same
// one first. The mutation holds the id from GitHub's response to this run, so it
// can delete nothing else, and sending it twice does no harm.
func (d *delivery) withdraw(ctx context.Context, w *Write) {
	const tries = 4
	var backoff github.Backoff
	var err error
	for range tries {
		if err = clock.Sleep(ctx, time.Until(d.pace.earliest(time.Now()))); err != nil {
			break
		}
		d.pace.started(nil, time.Now())
		result := d.Client.Mutate(ctx, *w.response.undo)[0]
		d.report.Responded(Receipt{Response: result.Response})
		if err = result.Err; err == nil || github.IsNotFound(err) {
			w.MarkUnchanged(w.beatenBy, "another run posted the same text first, so this run deleted its own copy")
			return
		}
		if limit, ok := errors.AsType[*github.RateLimit](err); ok && d.Client.WaitOut(ctx, limit, &backoff) != nil {
			break
		}
	}
	w.Confirm(w.URL)
	w.Reason = fmt.Sprintf("another run posted the same text first, at %s, and this copy could not be deleted: %v", w.beatenBy, err)
	d.report.Notice(w.URL + ": " + w.Reason)
}
