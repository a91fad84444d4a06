// Package judge decides which requests may go to GitHub, sends those, and reports
// what became of each write.
package judge

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"gh-safe/internal/endpoint"
	"gh-safe/internal/exit"
	"gh-safe/internal/proxy"
	"gh-safe/internal/proxy/locate"
	"gh-safe/internal/proxy/request"
	"gh-safe/internal/secret"
	"gh-safe/internal/text"
	"gh-safe/internal/writelog"
	"gh-safe/origin"
)

// Rules are what a [Judge] goes by.
type Rules struct {
	Checkout *origin.Checkout
	ReadOnly bool
	Secrets  secret.Set

	// Sites has an entry for each host that the proxy opens, by its [proxy.Address].
	Sites map[string]request.Site
}

// An Event is a write that was refused or sent. It holds no secret.
type Event struct {
	Action  string
	Places  []string // OWNER/REPO or OWNER/*; empty if unknown, or for the user's own account
	Outcome writelog.Outcome
	URL     string
	Reason  string
	Hints   []string
}

// A Judge is the proxy's interceptor. It is safe for concurrent use.
type Judge struct {
	rules  Rules
	report func(Event)
	cache  locate.Cache

	mu      sync.Mutex
	closed  bool
	pending sync.WaitGroup // the writes that have not been reported yet

	ctx     context.Context // of the writes that have been sent
	abandon context.CancelFunc
}

// New returns a judge that calls report once for each write, from any goroutine.
func New(rules Rules, report func(Event)) *Judge {
	j := &Judge{rules: rules, report: report}
	j.ctx, j.abandon = context.WithCancel(context.Background())
	return j
}

// Intercept is a [proxy.Interceptor].
func (j *Judge) Intercept(req *http.Request, upstream http.RoundTripper) (*http.Response, error) {
	w, unclear := request.Read(req, j.rules.Sites[proxy.Address(req.URL.Host)])
	if w == nil {
		return sendRead(req, upstream)
	}
	c, err := j.newCase(w, req.Header, upstream)
	if err != nil {
		return nil, err
	}
	if refusal := c.decide(req.Context(), unclear); refusal != nil {
		defer discardBody(req)
		return refusalResponse(w.Protocol, c.refuse(refusal)), nil
	}
	if w.Preliminary {
		j.pending.Done()
		return upstream.RoundTrip(req)
	}
	return c.send(req, upstream)
}

// CheckPush judges a git push that does not pass through the proxy, such as one
// over ssh. It returns the text of the refusal, or "" if the push may go ahead.
func (j *Judge) CheckPush(ctx context.Context, w *request.Write) string {
	c, err := j.newCase(w, nil, nil)
	if err != nil {
		return exit.RefusalPrefix + err.Error()
	}
	if refusal := c.decide(ctx, nil); refusal != nil {
		return c.refuse(refusal)
	}
	c.finish(Event{Outcome: writelog.Allowed})
	return ""
}

// Close waits until every write has been reported. After patience has passed, it
// gives up on GitHub's answers, and those writes are reported as unconfirmed.
func (j *Judge) Close(patience time.Duration) {
	j.mu.Lock()
	j.closed = true
	j.mu.Unlock()

	defer j.abandon()
	defer time.AfterFunc(patience, j.abandon).Stop()
	j.pending.Wait()
}

// A writeCase is one write on its way through the judge. [Judge.Close] waits for
// it until finish is called.
type writeCase struct {
	*Judge
	write   *request.Write
	finder  *locate.Finder
	secrets secret.Set
	places  []locate.Place
}

func (j *Judge) newCase(w *request.Write, header http.Header, upstream http.RoundTripper) (*writeCase, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return nil, errors.New("the command has ended")
	}
	j.pending.Add(1)
	return &writeCase{Judge: j, write: w, finder: j.cache.Finder(w, header, upstream), secrets: withCredentials(j.rules.Secrets, header)}, nil
}

// decide returns the refusal, or nil. Unclear is the error from reading the request.
func (c *writeCase) decide(ctx context.Context, unclear error) error {
	if unclear != nil {
		return exit.Refused.Errorf("the request cannot be checked: %w", unclear)
	}
	// This comes first, because a look-up would send a secret that stands in an id's place.
	leak := checkSecrets(c.secrets, c.write)
	var err error
	if leak == nil || !slices.ContainsFunc(c.write.Targets, func(t request.Target) bool { return c.secrets.Check("", t.NodeID+t.ByID) != nil }) {
		c.places, err = c.finder.Places(ctx)
	}
	switch {
	case c.rules.ReadOnly:
		return exit.Refused.Errorf("this command runs under --read-only").
			Hint("only a person can lift that, by starting the command again without --read-only")
	case leak != nil:
		return leak
	case err != nil:
		return exit.Refused.Errorf("the request cannot be checked: %w", err)
	}

	for _, place := range c.places {
		if err := c.checkPlace(ctx, place); err != nil {
			c.places = []locate.Place{place}
			return err
		}
	}
	if c.write.Admin != "" {
		return c.rules.Checkout.CheckPower(origin.Admin, string(c.write.Admin))
	}
	return nil
}

func (c *writeCase) checkPlace(ctx context.Context, place locate.Place) error {
	checkout := c.rules.Checkout
	switch place.Scope {
	case endpoint.Board:
		return checkout.CheckBoard(place.Repo.Host, place.Repo.Owner)
	case endpoint.Repository:
		return c.checkItem(ctx, place)
	default:
		return checkout.Check(place.Repo)
	}
}

// checkItem asks GitHub more about a place only if it would otherwise be refused.
func (c *writeCase) checkItem(ctx context.Context, place locate.Place) error {
	checkout := c.rules.Checkout
	if checkout.CheckItem(place.Item) == nil {
		return nil
	}
	item := c.finder.Exact(ctx, place)
	item.Own = checkout.IsOrigin(c.finder.HeadOf(ctx, item))
	return checkout.CheckLiveItem(place.Repo, item, func(repo origin.Repo) (origin.Repo, error) {
		return c.finder.CurrentName(ctx, repo)
	})
}

// refuse reports a refusal, and returns its text for the client.
func (c *writeCase) refuse(refusal error) string {
	event := Event{Outcome: writelog.Refused, Reason: refusal.Error()}
	if e, ok := errors.AsType[*exit.Error](refusal); ok {
		event.Hints = slices.Concat(e.Items, e.Hints)
	}
	event = c.finish(event)

	var message strings.Builder
	message.WriteString(exit.RefusalPrefix + event.Reason)
	for _, hint := range event.Hints {
		message.WriteString("\nhint: " + hint)
	}
	return message.String()
}

// finish completes an event, takes the secrets out of it, and reports it.
func (c *writeCase) finish(event Event) Event {
	defer c.pending.Done()
	safe := func(s string) string { return text.Printable(text.Excerpt(c.secrets.Redact(s), 500)) }
	event.Action, event.URL, event.Reason = safe(c.write.Action), safe(event.URL), safe(event.Reason)
	for i, hint := range event.Hints {
		event.Hints[i] = safe(hint)
	}
	for _, place := range c.places {
		if name := safe(place.Repo.FullName()); !slices.Contains(event.Places, name) {
			event.Places = append(event.Places, name)
		}
	}
	c.report(event)
	return event
}
