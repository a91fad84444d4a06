package fakehub

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A FaultKind is a way for a request to go wrong. "Before" and "after" say
// whether the hub has done what the request asked.
type FaultKind string

// Faults that can strike any request.
const (
	BadGatewayBefore FaultKind = "502-before"
	BadGatewayAfter  FaultKind = "502-after"
	DropBefore       FaultKind = "drop-before"
	DropAfter        FaultKind = "drop-after"
	HangBefore       FaultKind = "hang-before" // until the client gives up
	HangAfter        FaultKind = "hang-after"
	WentWrongAfter   FaultKind = "went-wrong-after" // 200, no data, "Something went wrong"
	TruncatedAfter   FaultKind = "truncated-after"  // half of the body
	EmptyAfter       FaultKind = "empty-after"      // 200 and {}
	Unauthorized     FaultKind = "401"
	SecondaryLimit   FaultKind = "secondary-limit" // 403 and retry-after
	PrimaryLimit     FaultKind = "primary-limit"   // 200, RATE_LIMITED and x-ratelimit-reset
)

// Faults that wait for a GraphQL mutation, and strike its field [Fault.Alias].
const (
	ResourceLimit FaultKind = "resource-limit" // that field runs and reports an error; later ones do not run
	AliasFails    FaultKind = "alias-fails"    // that field alone is refused
	TooQuickly    FaultKind = "too-quickly"    // that field and later ones are refused
)

// FaultKinds lists every kind of fault.
func FaultKinds() []FaultKind {
	return []FaultKind{
		BadGatewayBefore, BadGatewayAfter, DropBefore, DropAfter, HangBefore, HangAfter,
		WentWrongAfter, TruncatedAfter, EmptyAfter, Unauthorized, SecondaryLimit, PrimaryLimit,
		ResourceLimit, AliasFails, TooQuickly,
	}
}

// Forever is a [Fault.Times] that never runs out.
const Forever = -1

// A Fault is something that will go wrong. With only a Kind, it strikes the
// next request, once.
type Fault struct {
	Kind  FaultKind
	Match string // only requests with this text in "METHOD PATH BODY" count
	Nth   int    // the first of them to strike, from 1
	Times int    // how many in a row to strike, or Forever
	Alias int    // which field of a mutation, from 0; past the end is the last

	// Wait is how long a rate limit refuses every request (default: a second),
	// or how long a hang lasts before the connection drops (default: no end).
	Wait time.Duration
}

// Inject arms a fault. Where two would strike one request, the first does and
// the second waits for the next.
func (h *Hub) Inject(f Fault) {
	defer h.lock()()
	f.Times = cmp.Or(f.Times, 1)
	h.faults = append(h.faults, &f)
}

// Heal disarms every fault and lifts a rate limit.
func (h *Hub) Heal() {
	defer h.lock()()
	h.faults, h.limit = nil, nil
}

type trigger struct {
	match string
	nth   int
	run   func()
}

// After calls f once, when the hub has done the nth request from now that
// holds the text, and before the client hears of it. It may call any method.
func (h *Hub) After(match string, nth int, f func()) {
	defer h.lock()()
	h.triggers = append(h.triggers, &trigger{match, nth, f})
}

func (h *Hub) dueTriggers(text string) (due []func()) {
	h.triggers = slices.DeleteFunc(h.triggers, func(t *trigger) bool {
		if !strings.Contains(text, t.match) {
			return false
		}
		if t.nth--; t.nth > 0 {
			return false
		}
		due = append(due, t.run)
		return true
	})
	return due
}

// dueFault returns the fault that strikes a request, or one with no Kind.
func (h *Hub) dueFault(text string, graphQLMutation bool) (due Fault) {
	if h.limit != nil && time.Now().Before(h.limit.until) {
		return Fault{Kind: h.limit.kind}
	}
	for _, f := range h.faults {
		if f.Times == 0 || !strings.Contains(text, f.Match) {
			continue
		}
		f.Nth--
		needsFields := f.Kind == ResourceLimit || f.Kind == AliasFails || f.Kind == TooQuickly
		if f.Nth <= 0 && due.Kind == "" && (graphQLMutation || !needsFields) {
			f.Times--
			due = *f
		}
	}
	if due.Kind == PrimaryLimit || due.Kind == SecondaryLimit {
		h.limit = &rateLimit{due.Kind, time.Now().Add(cmp.Or(due.Wait, time.Second))}
	}
	return due
}

type rateLimit struct {
	kind  FaultKind
	until time.Time
}

func (l rateLimit) refusal(graphQL bool) *response {
	const almostASecond = time.Second - 1 // to round up
	if l.kind == SecondaryLimit {
		r := restError(http.StatusForbidden, "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
		r.header.Set("Retry-After", strconv.Itoa(int((time.Until(l.until)+almostASecond)/time.Second)))
		return r
	}
	const message = "API rate limit exceeded for user ID 1."
	r := restError(http.StatusForbidden, message)
	if graphQL {
		r = jsonResponse(http.StatusOK, result{Errors: []*apiError{{Type: "RATE_LIMITED", Message: message}}})
	}
	r.header.Set("X-Ratelimit-Limit", "5000")
	r.header.Set("X-Ratelimit-Used", "5000")
	r.header.Set("X-Ratelimit-Remaining", "0")
	r.header.Set("X-Ratelimit-Reset", strconv.FormatInt(l.until.Add(almostASecond).Unix(), 10))
	return r
}

// prevents reports whether the fault strikes before the hub does anything.
func (k FaultKind) prevents() bool {
	return k == BadGatewayBefore || k == DropBefore || k == HangBefore
}

// deliver sends the response, or what the fault leaves of it.
func (h *Hub) deliver(w http.ResponseWriter, req *http.Request, r *response, fault Fault) {
	switch fault.Kind {
	case BadGatewayBefore, BadGatewayAfter:
		r = newResponse(http.StatusBadGateway, "text/html", []byte("<html><body><h1>502 Bad Gateway</h1></body></html>\n"))
	case WentWrongAfter:
		r = jsonResponse(http.StatusOK, result{Data: []byte("null"), Errors: []*apiError{{
			Message: "Something went wrong while executing your query. This may be the result of a timeout, or it could be a GitHub bug.",
		}}})
	case EmptyAfter:
		r = jsonResponse(http.StatusOK, result{})
	case HangBefore, HangAfter:
		select {
		case <-req.Context().Done():
		case <-time.After(cmp.Or(fault.Wait, 24*time.Hour)):
		}
		panic(http.ErrAbortHandler)
	case DropBefore, DropAfter:
		panic(http.ErrAbortHandler)
	case TruncatedAfter:
		r.send(w, r.body.Len()/2)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	r.send(w, r.body.Len())
}
