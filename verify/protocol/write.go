package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"gh-safe/internal/exit"
	"gh-safe/internal/github"
)

// A Kind describes one kind of write.
type Kind struct {
	Action Action

	// Permission says what a token needs. It becomes the hint when GitHub says only
	// that something is missing.
	Permission string

	// PerRequest is how many fit in one request. Zero means one.
	PerRequest int

	// Posts says that each sending adds text. GitHub would accept the same text twice, and
	// counts it against its limits on content.
	Posts bool

	// Irrevocable says that a second copy could not be deleted. If the response is lost, a
	// later run therefore waits much longer for the write to show before it sends it
	// again.
	Irrevocable bool

	// Routine says that the write is made again and again with a newer text. The log
	// keeps only the start of the text that it replaces.
	Routine bool

	// Sets names the state that the write changes, such as "isResolved", if a later write
	// can change it back. Kinds that undo each other use the same name.
	Sets string

	// Explain, if not nil, may replace GitHub's error with a clearer one. It may also
	// return a [Stuck] error, or a [github.Outage] to say that the write may have landed
	// and must be looked for.
	Explain func(error) error
}

// A Stuck error says that a write landed where it can never be confirmed, such as in a
// draft review. It stops the job, because further writes would land there too.
type Stuck struct{ Err error }

func (e *Stuck) Error() string { return e.Err.Error() }
func (e *Stuck) Unwrap() error { return e.Err }

// A Response is what came back for one write. It does not prove that the write landed.
// Only a fresh query does.
type Response struct {
	Body json.RawMessage // is printed; nil if nothing came back
	URL  string          // of what was made, if that is known

	// Err is nil if the write was accepted. After an error for which
	// [github.MayHaveLanded] holds, nothing is known. After any other, nothing changed.
	Err error

	// Published says that the response shows the write as public. The writes that wait for
	// it may then be sent before it is read back.
	Published bool

	undo *github.Mutation
}

// ResponseOf returns the response to a mutation.
func ResponseOf(r github.Result) Response {
	return Response{Body: r.Response, URL: r.URL, Err: r.Err, Published: r.Published, undo: r.Undo}
}

// A Copy is something on GitHub that is identical to what a write would add.
type Copy struct {
	ID  string // distinguishes it from other copies
	URL string
}

// A Write is one change on its way through the protocol. A [Plan] makes it. The
// kind of write then sets the fields that apply, among them the receipt's Thread
// and Body.
type Write struct {
	Receipt
	After *Write // this write is sent only once After is known to be published

	// Copies are the ones that existed at the time of the capture. If this run cannot
	// confirm the write, a later run looks for a copy that is not among them.
	Copies []Copy
	Again  bool // the user wants it sent although there are copies

	Replaces string // the text that it overwrites or deletes, which the log keeps

	kind     *Kind
	mutation github.Mutation
	send     func(context.Context) Response // in place of the mutation
	sendable bool

	response  *Response // nil until this run has sent it
	err       error     // why it is not done
	lookUntil time.Time // before this time, a query that lacks the write proves nothing
	beatenBy  string    // the URL of the same post from a run that was quicker
	logID     string    // of the log entry that was made before it was sent

	// These come from the journal.
	inherited bool // an earlier run sent it, and this one only looks for it
	resent    bool // an earlier run's sending may still show up
	contested bool // an earlier run's opposite write may still show up
}

// Accepted reports whether GitHub has answered this run's sending with success.
func (w *Write) Accepted() bool { return w.response != nil && w.response.Err == nil }

// Confirm records that a fresh query shows the write's result, which is at url.
func (w *Write) Confirm(url string) {
	// For a contested write, a stale query would show the result even if the write was
	// lost. It is confirmed only if GitHub has also accepted it.
	if !w.contested || w.Accepted() {
		w.Outcome, w.URL, w.Reason, w.err = Confirmed, url, "", nil
	}
}

// MarkUnchanged records that there is no need to send the write.
func (w *Write) MarkUnchanged(url, reason string) {
	w.Outcome, w.URL, w.Reason, w.err = Unchanged, url, reason, nil
}

// Skip records that the write will not be sent. The rest of the job goes on.
func (w *Write) Skip(reason error) { w.end(Skipped, reason) }

// MarkStuck records that a fresh query shows the write as [Stuck].
func (w *Write) MarkStuck(reason error) { w.end(Unconfirmed, &Stuck{reason}) }

// Withdraw is for a read-back which shows that another run made the same post
// first, at url. The protocol then deletes the post that this run made, and
// reports the write as unchanged. Withdraw returns false and does nothing if the
// user asked for a repeat, or if GitHub's response did not say which post is ours.
func (w *Write) Withdraw(url string) bool {
	if w.Again || w.response == nil || w.response.undo == nil {
		return false
	}
	w.beatenBy = url
	return true
}

func (w *Write) end(outcome Outcome, err error) {
	w.Outcome, w.Reason, w.err = outcome, err.Error(), err
}

// requeue makes the write planned again, so that it will be sent.
func (w *Write) requeue() {
	w.Outcome, w.Response, w.URL, w.Reason = Planned, nil, "", ""
	w.response, w.err, w.lookUntil, w.inherited = nil, nil, time.Time{}, false
}

func (w *Write) isPublished() bool { return w.Done() || w.response != nil && w.response.Published }

func (w *Write) isReady() bool {
	return w.Outcome == Planned && (w.After == nil || w.After.isPublished())
}

func (w *Write) isStuck() bool { return is[*Stuck](w.err) }

var errNotShown = errors.New("GitHub accepted it, but a fresh query does not show it")

// receive records what came back for the write.
func (w *Write) receive(r Response) {
	if r.Err != nil && w.kind.Explain != nil {
		r.Err = w.kind.Explain(r.Err)
	}
	w.response, w.Response, w.URL = &r, r.Body, cmp.Or(r.URL, w.URL)
	rejection, rejected := errors.AsType[*github.Rejection](r.Err)
	switch {
	case r.Err == nil:
		w.end(Unconfirmed, errNotShown)
	case github.MayHaveLanded(r.Err), is[*Stuck](r.Err):
		w.end(Unconfirmed, r.Err)
	case rejected && !is[*exit.Error](r.Err) && strings.Contains(rejection.Message, "not accessible"):
		w.end(Failed, exit.Failed.Errorf("%w", r.Err).Hint("%s", w.kind.Permission))
	default:
		w.end(Failed, r.Err)
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
