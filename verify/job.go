package verify

import (
	"context"
	"errors"
	"slices"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
	"gh-safe/internal/text"
)

// A job is the writes of one command, and the way to see whether they landed.
type job struct {
	writes []*write

	// look makes one fresh query and confirms each of the writes that it shows.
	look func(ctx context.Context, writes []*write) error

	// finish returns the commands that complete the job, given what is left.
	finish func(left []*write) []string
}

// A write is one change on its way through the protocol.
type write struct {
	Receipt
	mutation github.Mutation
	after    *write // is sent only once that one is known to be published
	post     *post  // for text, which GitHub would gladly take twice

	// send, if not nil, takes the place of sending the mutation, as for a push.
	// Such a write travels alone.
	send func(context.Context) github.Result

	inherited bool      // it was an earlier run that sent it
	published bool      // GitHub's response says that others can see it
	lookUntil time.Time // until then, not seeing it proves nothing
	err       error     // why it failed
}

func (f *Target) newWrite(action Action, subject string, mutation github.Mutation) *write {
	return &write{
		Receipt:  Receipt{Action: action, Outcome: Planned, Repository: f.Repo.FullName(), Number: f.Number, Subject: subject},
		mutation: mutation,
	}
}

// alreadySo returns a write that there is no need to send.
func (f *Target) alreadySo(action Action, subject, url, reason string) *write {
	w := f.newWrite(action, subject, github.Mutation{})
	w.markUnchanged(url, reason)
	return w
}

func (w *write) confirm(url string) { w.Outcome, w.URL, w.Reason, w.err = Confirmed, url, "", nil }

func (w *write) markUnchanged(url, reason string) {
	w.Outcome, w.URL, w.Reason = Unchanged, url, reason
}

func (w *write) end(outcome Outcome, err error) {
	w.Outcome, w.Reason, w.err = outcome, err.Error(), err
}

// requeue puts back in line a write that is known not to have landed.
func (w *write) requeue() {
	w.Outcome, w.Response, w.Reason, w.err = Planned, nil, "", nil
	w.inherited, w.lookUntil = false, time.Time{}
}

// ready reports whether w can be sent now.
func (w *write) ready() bool {
	return w.Outcome == Planned && (w.after == nil || w.after.Done() || w.after.published)
}

func (j *job) with(outcome Outcome) []*write {
	return filter(j.writes, func(w *write) bool { return w.Outcome == outcome })
}

func (j *job) receipts() []Receipt {
	receipts := make([]Receipt, len(j.writes))
	for i, w := range j.writes {
		receipts[i] = w.Receipt
	}
	return receipts
}

// verdict turns the outcomes into the command's error. Stopped is what ended
// the job early, if anything did.
func (j *job) verdict(stopped error) error {
	left := filter(j.writes, func(w *write) bool { return !w.Done() })
	if len(left) == 0 {
		return nil
	}
	cause := stopped
	if i := slices.IndexFunc(left, func(w *write) bool { return w.err != nil }); cause == nil && i >= 0 {
		cause = left[i].err
	}
	// Running the command again cannot help a job that lacks only a reviewer
	// who has said no.
	declined := len(left) == 1 && exit.CodeOf(cause) == exit.Declined
	if declined || len(j.with(Confirmed))+len(j.with(Unconfirmed)) == 0 {
		if _, explained := errors.AsType[*exit.Error](cause); explained {
			return cause
		}
		return exit.Failed.Errorf("%w", cause).Hint("nothing changed; once that is put right, run the command again")
	}

	err := exit.Unconfirmed.Errorf("%d of %s not confirmed: %w", len(left), text.Count(len(j.writes), "write"), cause)
	if explained, ok := errors.AsType[*exit.Error](cause); ok {
		err.Hints = slices.Clone(explained.Hints)
	}
	err.Hint("do not retry with raw gh: gh safe looks first, and repeats nothing that has landed")
	for _, command := range j.finish(left) {
		err.Hint("to finish, run: %s", command)
	}
	return err
}

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, v := range all {
		if keep(v) {
			kept = append(kept, v)
		}
	}
	return kept
}
