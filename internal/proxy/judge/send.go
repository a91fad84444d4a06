package judge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"

	"gh-safe/internal/proxy/request"
	"gh-safe/internal/writelog"
)

// sendRead sends a read, and sends it again if a kept connection broke. The client
// would have opened its own, so it must not suffer because the proxy keeps one.
// Package net/http does the same, but not for a POST such as a GraphQL query.
func sendRead(req *http.Request, upstream http.RoundTripper) (*http.Response, error) {
	if req.GetBody == nil {
		return upstream.RoundTrip(req)
	}
	var wasKept atomic.Bool
	resp, err := upstream.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GotConn: func(conn httptrace.GotConnInfo) { wasKept.Store(conn.Reused) },
	})))
	if err == nil || !wasKept.Load() {
		return resp, err
	}
	again := req.Clone(req.Context())
	if again.Body, err = req.GetBody(); err != nil {
		return nil, err
	}
	return upstream.RoundTrip(again)
}

// send sends a write once, and reports its outcome when the answer has ended.
func (c *writeCase) send(req *http.Request, upstream http.RoundTripper) (*http.Response, error) {
	// The judge waits for the answer also when the client does not.
	ctx, release := context.WithCancel(c.ctx)
	var connected atomic.Bool
	req = req.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	req.Header.Del("Upgrade") // what follows an upgrade could not be judged
	upload := &scannedUpload{ReadCloser: req.Body, secrets: c.secrets}
	if c.write.Upload && req.Body != nil {
		req.Body = upload
	}

	resp, err := upstream.RoundTrip(req)
	if err == nil {
		resp.Body = &watchedAnswer{body: resp.Body, ended: func(start []byte, err error) {
			release()
			c.finish(outcomeOf(c.write.Protocol, resp, start, err))
		}}
		return resp, nil
	}
	release()
	switch {
	case upload.leak.Load() != nil:
		return refusalResponse(request.REST, c.refuse(*upload.leak.Load())), nil
	case !connected.Load():
		c.finish(Event{Outcome: writelog.Failed, Reason: "it was not sent: " + err.Error()})
		return nil, fmt.Errorf("the write was not sent: %w", err)
	default:
		c.finish(Event{Outcome: writelog.Unconfirmed, Reason: "no answer came: " + err.Error()})
		return nil, fmt.Errorf("the write may have landed, so look before you send it again: %w", err)
	}
}

// maxWatched is how much of an answer is kept to tell the outcome from.
const maxWatched = 1 << 20

// A watchedAnswer passes a body on unchanged. It calls ended once, with the start
// of the body and with the error that cut it short, if any.
type watchedAnswer struct {
	body  io.ReadCloser
	start []byte
	ended func(start []byte, err error)
	once  sync.Once
}

func (a *watchedAnswer) Read(p []byte) (int, error) {
	n, err := a.body.Read(p)
	a.start = append(a.start, p[:min(n, maxWatched-len(a.start))]...)
	if err == io.EOF {
		a.once.Do(func() { a.ended(a.start, nil) })
	} else if err != nil {
		a.once.Do(func() { a.ended(a.start, err) })
	}
	return n, err
}

// Close reads what the client did not wait for.
func (a *watchedAnswer) Close() error {
	_, _ = io.Copy(io.Discard, a) // Read has reported any error
	return a.body.Close()
}
