package protocol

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
	// grace is how long a job may go on after Ctrl-C to find out which writes have landed.
	grace = 3 * time.Second

	// maxOutages is how many requests in a row may go unanswered before the job stops
	// sending.
	maxOutages = 3
)

// A delivery sends a plan's writes, one request at a time, and reads them back.
type delivery struct {
	*Plan
	journal    *journal
	report     Reporter
	logSending func([]*Write)

	pace    pacer
	backoff github.Backoff // since the last write that got through
	outages int            // requests in a row that went unanswered
}

func (d *delivery) run(ctx context.Context) error {
	// Ctrl-C starts no further write, but one in flight gets to finish.
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	defer stop()

	stopped := d.reconcile(ctx)
	if stopped == nil {
		stopped = d.sendAll(ctx, lingering)
	}
	// While a rate limit lasts, a read would only prolong it.
	if !is[*github.RateLimit](stopped) {
		d.readBack(lingering, d.with(Unconfirmed))
	}

	if ctx.Err() != nil {
		stopped = exit.Interrupted.Errorf("interrupted")
	}
	for _, w := range d.with(Planned) {
		if stopped == nil {
			w.Skip(fmt.Errorf("the %s before it is not confirmed", w.After.Action))
		} else {
			w.Skip(stopped)
		}
	}
	// If this fails, the entries that were saved before each request remain. They
	// only make the next run more careful.
	_ = d.journal.record(d.writes)
	return d.verdict(stopped)
}

// sendAll sends every write that is or becomes ready. An error means that the
// job cannot go on.
func (d *delivery) sendAll(ctx, lingering context.Context) error {
	d.pace.slow = requestsFor(d.with(Planned)) > unpacedRequests
	for {
		if i := slices.IndexFunc(d.writes, (*Write).isStuck); i >= 0 {
			return d.writes[i].err
		}
		ready := filter(d.writes, (*Write).isReady)
		if len(ready) == 0 {
			// A planned write may be waiting for another whose response was lost. Reading that
			// one back can make it ready.
			var doubtful []*Write
			for _, w := range d.with(Planned) {
				if w.After.Outcome == Unconfirmed && w.After.lookUntil.IsZero() {
					doubtful = append(doubtful, w.After)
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
func (d *delivery) send(ctx context.Context, group []*Write) (*github.RateLimit, error) {
	if err := d.journal.intend(group); err != nil {
		return nil, err
	}
	d.logSending(group)
	d.pace.started(group, time.Now())

	var limit *github.RateLimit
	d.outages++
	for i, response := range d.exchange(ctx, group) {
		w := group[i]
		w.receive(response)
		if w.Response != nil {
			d.report.Responded(w.Receipt)
		}
		if !is[*github.Outage](w.err) {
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

func (d *delivery) exchange(ctx context.Context, group []*Write) []Response {
	if send := group[0].send; send != nil {
		return []Response{send(ctx)}
	}
	mutations := make([]github.Mutation, len(group))
	for i, w := range group {
		mutations[i] = w.mutation
	}
	var responses []Response
	for _, result := range d.Client.Mutate(ctx, mutations...) {
		responses = append(responses, ResponseOf(result))
	}
	return responses
}

// waitOut waits for a rate limit to end, then queues again the writes that did not land.
func (d *delivery) waitOut(ctx context.Context, limit *github.RateLimit, group []*Write) error {
	if err := d.Client.WaitOut(ctx, limit, &d.backoff); err != nil {
		return err
	}
	limited := filter(group, func(w *Write) bool { return is[*github.RateLimit](w.err) })
	if err := d.ReadBack(ctx, limited); err != nil {
		return err
	}
	for _, w := range limited {
		if !w.Done() && !w.isStuck() {
			w.requeue()
		}
	}
	return nil
}
