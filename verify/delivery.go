package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gh-safe/internal/clock"
	"gh-safe/internal/exit"
	"gh-safe/internal/github"
)

const (
	// lagWindow is how long a read may trail a write.
	lagWindow = 10 * time.Second

	// grace is how long an interrupted job has to learn where it stands.
	grace = 3 * time.Second

	// maxOutages is how many requests in a row may go unanswered before the
	// rest are kept back.
	maxOutages = 3

	sentEarlier = "an earlier run sent it"
)

var (
	errNotShown   = errors.New("GitHub accepted it, but a fresh query does not show it")
	errSentBefore = errors.New("an earlier run sent it, but a fresh query does not show it; if it was deleted, add --again")
)

// A delivery sends a job's writes, one request at a time, and reads them back.
type delivery struct {
	*job
	client  *github.Client
	journal *journal
	report  Reporter

	pace    pacer
	backoff github.Backoff // for rate limits, since the last write that got through
	outages int            // requests in a row that went unanswered
}

func (d *delivery) run(ctx context.Context) error {
	// Ctrl-C starts no further write, but one in flight gets to finish.
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	defer stop()

	stopped := d.awaitEarlierRun(ctx)
	if stopped == nil {
		stopped = d.sendAll(ctx, lingering)
	}
	// While a rate limit lasts, a read would only prolong it.
	if _, limited := errors.AsType[*github.RateLimit](stopped); !limited {
		d.readBack(lingering, d.with(Unconfirmed))
	}

	if ctx.Err() != nil {
		stopped = exit.Interrupted.Errorf("interrupted")
	}
	for _, w := range d.with(Planned) {
		if stopped == nil {
			w.end(Skipped, fmt.Errorf("the %s before it is not confirmed", w.after.Action))
		} else {
			w.end(Skipped, stopped)
		}
	}
	// What the journal misses here, it covers with the entries from before.
	_ = d.journal.record(d.writes)
	return d.verdict(stopped)
}

// sendAll sends every write that is or becomes ready. An error means that the
// job cannot go on.
func (d *delivery) sendAll(ctx, lingering context.Context) error {
	d.pace.slow = requestsFor(d.with(Planned)) > unpacedRequests
	for {
		if slices.ContainsFunc(d.writes, (*write).isHidden) {
			return errHidden // so would every further reply be
		}
		ready := filter(d.writes, (*write).ready)
		if len(ready) == 0 {
			// Some may wait on a write whose response was lost.
			var doubtful []*write
			for _, w := range d.with(Planned) {
				if w.after.Outcome == Unconfirmed && w.after.lookUntil.IsZero() {
					doubtful = append(doubtful, w.after)
				}
			}
			if len(doubtful) == 0 {
				return nil
			}
			d.readBack(ctx, doubtful)
			continue
		}

		group, start := d.pace.next(ready, time.Now())
		d.report.Progress(fmt.Sprintf("sent %d of %d", len(d.writes)-len(d.with(Planned)), len(d.writes)))
		if err := clock.Sleep(ctx, time.Until(start)); err != nil {
			return err
		}
		limit, err := d.send(lingering, group)
		if err == nil && limit != nil {
			err = d.waitOut(ctx, limit, group)
		}
		if err != nil {
			return err
		}
	}
}

// send makes one request. Writes that met a rate limit are left as failed.
func (d *delivery) send(ctx context.Context, group []*write) (*github.RateLimit, error) {
	mutations := make([]github.Mutation, len(group))
	for i, w := range group {
		mutations[i] = w.mutation
	}
	if err := d.journal.intend(group); err != nil {
		return nil, err
	}
	d.pace.started(group, time.Now())
	var results []github.Result
	if send := group[0].send; send != nil {
		results = []github.Result{send(ctx)}
	} else {
		results = d.client.Mutate(ctx, mutations...)
	}

	var limit *github.RateLimit
	d.outages++
	for i, w := range group {
		w.recordResult(results[i])
		if w.Response != nil {
			d.report.Responded(w.Receipt)
		}
		if _, outage := errors.AsType[*github.Outage](w.err); !outage {
			d.outages = 0
		}
		if l, ok := errors.AsType[*github.RateLimit](w.err); ok {
			limit = l
		} else if w.Outcome != Failed {
			d.backoff = github.Backoff{}
		}
	}
	if first := group[0]; first.Response == nil && first.Outcome == Unconfirmed {
		d.report.Notice(fmt.Sprintf("%s: %v; it may have landed, so it will be looked for, not sent again", first.Action, first.err))
	}
	if err := group[0].err; exit.CodeOf(err) == exit.Auth || d.outages >= maxOutages {
		return nil, err
	}
	return limit, d.journal.record(group)
}

// recordResult notes GitHub's answer to w.
func (w *write) recordResult(result github.Result) {
	w.Response, w.URL, w.published = result.Response, result.URL, result.Published
	switch refusal, declined := errors.AsType[*github.CopilotRefusal](result.Err); {
	case declined:
		w.end(Failed, copilotDenial(refusal.Reason))
	case errors.Is(result.Err, github.ErrInDraft):
		w.end(Unconfirmed, errHidden)
	case result.Err == nil:
		w.end(Unconfirmed, errNotShown)
	case github.MayHaveLanded(result.Err):
		w.end(Unconfirmed, result.Err)
	default:
		w.end(Failed, withPermission(w.Action, result.Err))
	}
}

// waitOut waits as told, then puts back in line what did not land.
func (d *delivery) waitOut(ctx context.Context, limit *github.RateLimit, group []*write) error {
	if err := d.client.WaitOut(ctx, limit, &d.backoff); err != nil {
		return err
	}
	limited := filter(group, func(w *write) bool {
		_, ok := errors.AsType[*github.RateLimit](w.err)
		return ok
	})
	if err := d.look(ctx, limited); err != nil {
		return err
	}
	for _, w := range limited {
		if !w.Done() {
			w.requeue()
		}
	}
	return nil
}

// readBack looks for the writes until each shows or its time is up. Each is
// looked for at least once.
func (d *delivery) readBack(ctx context.Context, writes []*write) {
	for _, w := range writes {
		if w.lookUntil.IsZero() {
			w.lookUntil = time.Now().Add(lagWindow)
		}
	}
	for pause := 100 * time.Millisecond; len(writes) > 0; pause = min(2*pause, 2*time.Second) {
		d.report.Progress(fmt.Sprintf("confirming %d of %d", len(writes), len(d.writes)))
		began := time.Now()
		err := d.look(ctx, writes)
		writes = filter(writes, func(w *write) bool { return w.Outcome == Unconfirmed && !w.isHidden() })
		_, passing := errors.AsType[*github.Outage](err)
		var left time.Duration
		for _, w := range writes {
			left = max(left, w.lookUntil.Sub(began))
		}
		if err != nil && (!passing || left <= time.Since(began)) {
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

// awaitEarlierRun deals with writes that an earlier run sent and the capture
// does not show. That run may have been killed with the request in flight.
func (d *delivery) awaitEarlierRun(ctx context.Context) error {
	var inDoubt []*write
	for _, w := range d.with(Planned) {
		if url, ok := d.journal.landed(w); ok {
			w.inherited = true
			w.markUnchanged(url, sentEarlier)
		} else if until, ok := d.journal.expects(w); ok {
			w.end(Unconfirmed, errSentBefore)
			w.inherited, w.lookUntil = true, time.Now().Add(min(time.Until(until), lagWindow))
			inDoubt = append(inDoubt, w)
		}
	}
	d.readBack(ctx, inDoubt)
	for _, w := range inDoubt {
		switch _, expected := d.journal.expects(w); {
		case w.Done():
			w.markUnchanged(w.URL, sentEarlier)
		case !expected && errors.Is(w.err, errSentBefore):
			w.requeue()
		}
	}
	return ctx.Err()
}
