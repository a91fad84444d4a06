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

	// Posts says that each sending adds text, which GitHub would gladly take twice,
	// and which counts against its limits on content.
	Posts bool

	// Irrevocable says that a second copy could not be deleted. After a lost response,
	// the write is then looked for much longer before a later run sends it again.
	Irrevocable bool

	// Routine says that the write is made again and again with a newer text. The log
	// keeps only the start of the text that it replaces.
	Routine bool

	// Sets names the state that the write replaces, if a later write can set it
	// back. Kinds that undo each other share the name.
	Sets string

	// Explain, if not nil, may put a clearer error in the place of GitHub's. It may
	// also return a [Stuck] error, or a [github.Outage] to have the write looked for.
	Explain func(error) error
}

// A Stuck error says that a write landed where it can never be confirmed, and
// that further writes would too. It stops the job.
type Stuck struct{ Err error }

func (e *Stuck) Error() string { return e.Err.Error() }
func (e *Stuck) Unwrap() error { return e.Err }

// A Response is what came back for one write. It is no proof: only a fresh query is.
type Response struct {
	Body json.RawMessage // is printed; nil if nothing came back
	URL  string          // of what was made, if that is known

	// Err is nil if the write was accepted. After an error for which
	// [github.MayHaveLanded] holds, nothing is known. After any other, nothing changed.
	Err error

	// Published lets the writes that wait for this one go before it is read back.
	Published bool

	undo *github.Mutation
}

// ResponseOf returns the response to a mutation.
func ResponseOf(r github.Result) Response {
	return Response{Body: r.Response, URL: r.URL, Err: r.Err, Published: r.Published, undo: r.Undo}
}

// A Copy is something on GitHub that sending a write would add once more.
type Copy struct {
	ID  string // tells it from the others
	URL string
}

// A Write is one change on its way through the protocol. A [Plan] makes it. The
// kind of write then sets the fields that apply, among them the receipt's Thread
// and Body.
type Write struct {
	Receipt
	After *Write // is sent only once that one is known to be published

	// Copies are those that the capture showed. With them, a later run can tell
	// whether a write that this run could not confirm has landed.
	Copies []Copy
	Again  bool // the user wants it sent although there are copies

	Replaces string // the text that it overwrites or deletes, which the log keeps

	kind     *Kind
	mutation github.Mutation
	send     func(context.Context) Response // in place of the mutation
	sendable bool

	response  *Response // nil until this run has sent it
	err       error     // why it is not done
	lookUntil time.Time // until then, not seeing it proves nothing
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
	// A stale read would show the result of a contested write even if it was lost.
	if !w.contested || w.Accepted() {
		w.Outcome, w.URL, w.Reason, w.err = Confirmed, url, "", nil
	}
}

// MarkUnchanged records that there is no need to send the write.
func (w *Write) MarkUnchanged(url, reason string) {
	w.Outcome, w.URL, w.Reason, w.err = Unchanged, url, reason, nil
}

// Skip keeps the write back while the rest of the job goes on.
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

// requeue puts the write back in line.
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
