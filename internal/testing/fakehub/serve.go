package fakehub

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A call is one request while the hub, locked, works on it.
type call struct {
	*Hub
	request Request
	query   url.Values
	fault   Fault
	now     time.Time
	tipsOf  map[*Repo]map[string]commit
	fields  int         // how many of a mutation's fields have had their turn
	missing []*apiError // the ids that nodes did not find
}

type handshakeKey struct{}

func (h *Hub) connected(ctx context.Context, _ net.Conn) context.Context {
	defer h.lock()()
	h.connections++
	delay := h.Delay.Handshake
	return context.WithValue(ctx, handshakeKey{}, sync.OnceFunc(func() { h.pause(delay) }))
}

func (h *Hub) serveHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	arrived := time.Now()
	var delay Delay
	h.Edit(func() { delay = h.Delay })
	req.Context().Value(handshakeKey{}).(func())()
	h.pause(delay.Request)

	c := &call{Hub: h, query: req.URL.Query(), now: time.Now(), tipsOf: map[*Repo]map[string]commit{}}
	c.request = Request{Time: arrived, Method: req.Method, Host: req.Host, Path: req.URL.Path}
	var (
		r        *response
		writes   int
		triggers []func()
	)
	h.Edit(func() {
		text := req.Method + " " + req.URL.RequestURI() + " " + string(body)
		before := len(h.writes)
		r = c.answer(req, body, text)
		h.requests = append(h.requests, c.request)
		writes, triggers = len(h.writes)-before, h.dueTriggers(text)
	})
	for _, run := range triggers {
		run()
	}
	h.pause(time.Duration(writes) * delay.Write)
	h.deliver(w, req, r, c.fault)
}

func (c *call) answer(req *http.Request, body []byte, text string) *response {
	path := req.URL.Path
	isGraphQL := path == "/graphql" || path == "/api/graphql"
	isGit := strings.HasSuffix(path, "/info/refs") || strings.HasSuffix(path, "-pack")
	var op operation
	if isGraphQL {
		op = parseOperation(body)
		op.describe(&c.request)
	} else {
		c.request.Mutation = req.Method != http.MethodGet && !strings.HasSuffix(path, "/git-upload-pack")
	}
	c.request.Authorized = c.authorized(req)
	c.fault = c.dueFault(text, isGraphQL && c.request.Mutation)
	c.request.Fault = c.fault.Kind

	switch {
	case c.fault.Kind.prevents():
		return nil
	case req.Method == http.MethodConnect:
		return restError(http.StatusForbidden, "The hub is a proxy for plain HTTP to itself only.")
	case c.fault.Kind == PrimaryLimit || c.fault.Kind == SecondaryLimit:
		return c.limit.refusal(isGraphQL)
	case req.Host == logHost:
		return c.storedLog(req)
	case c.fault.Kind == Unauthorized || !c.request.Authorized:
		r := restError(http.StatusUnauthorized, "Bad credentials")
		r.header.Set("WWW-Authenticate", `Basic realm="GitHub"`)
		return r
	case isGraphQL:
		return c.graphQL(op)
	case isGit:
		return c.git(req, body)
	}
	return c.rest(req.Method, path, body)
}

func (c *call) authorized(req *http.Request) bool {
	if user, password, ok := req.BasicAuth(); ok {
		return user == c.Token || password == c.Token
	}
	_, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	return token == c.Token
}

func (c *call) denies(op Op) bool { return slices.Contains(c.Denied, op) }

// record logs a write, and returns when queries will begin to show it.
func (c *call) record(w Write) (shown time.Time) {
	w.Time = c.now
	c.writes = append(c.writes, w)
	return c.now.Add(c.Lag)
}

// pause sleeps, and ends the request if the hub closes first.
func (h *Hub) pause(d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-h.closed:
		panic(http.ErrAbortHandler)
	}
}

// A response is held back until the hub knows what a fault does to it.
type response struct {
	status int
	header http.Header
	body   bytes.Buffer
}

func newResponse(status int, contentType string, body []byte) *response {
	r := &response{status: status, header: http.Header{"Content-Type": {contentType}}}
	r.body.Write(body)
	return r
}

func jsonResponse(status int, value any) *response {
	r := newResponse(status, "application/json; charset=utf-8", nil)
	if err := json.NewEncoder(&r.body).Encode(value); err != nil {
		panic(err)
	}
	return r
}

func (r *response) Header() http.Header         { return r.header }
func (r *response) WriteHeader(status int)      { r.status = status }
func (r *response) Write(p []byte) (int, error) { return r.body.Write(p) }

// send promises the whole body and sends its first n bytes.
func (r *response) send(w http.ResponseWriter, n int) {
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Length", strconv.Itoa(r.body.Len()))
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body.Bytes()[:n])
}
