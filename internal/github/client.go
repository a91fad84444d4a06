// Package github talks to GitHub's API.
//
// Node ids are global: a made-up one can name a stranger's thread. So no id
// enters or leaves this package. A mutation takes a [Thread], an [Issue] or a
// [Pull], which only a live query can construct.
//
// Queries are constants and users' text travels as variables. Reads retry;
// a mutation is sent once, and its [Result] says how much is known.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"
	"github.com/cli/go-gh/v2/pkg/auth"

	"gh-safe/internal/exit"
	"gh-safe/internal/ghconfig"
	"gh-safe/internal/secret"
	"gh-safe/internal/version"
	"gh-safe/origin"
)

// requestTimeout is twice the ten seconds after which GitHub itself gives up.
const requestTimeout = 20 * time.Second

// A Client talks to one host. It is not for concurrent use, which GitHub asks
// writers to avoid.
type Client struct {
	host       string
	token      string
	graphqlURL string
	restURL    string
	http       *http.Client
	transport  http.RoundTripper // the caller's, or nil
	notify     func(message string)

	pageSize int
	viewer   Actor
	skew     time.Duration // GitHub's clock less ours

	refusedChecks bool // GitHub has withheld a commit's checks from this token
}

// Options are what a [Client] needs from its caller.
type Options struct {
	Notify    func(message string) // told of each wait for a rate limit
	Transport http.RoundTripper    // nil follows gh's settings
}

// Connect returns a client for a host that gh is logged in to.
func Connect(host string, opts Options) (*Client, error) {
	// go-gh would hand GH_ENTERPRISE_TOKEN to any host at all.
	if !origin.KnownHost(host) {
		return nil, exit.Auth.Errorf("%s is not a host that gh is logged in to", host).
			Hint("if it is a GitHub server, a person runs: gh auth login --hostname %s", host)
	}
	graphqlURL, restURL := endpoints(host)
	transport := opts.Transport
	if transport == nil {
		transport = openTransport(graphqlURL)
	}
	token, _ := auth.TokenForHost(host)
	if token == "" {
		return nil, notLoggedIn(host, "not logged in to "+host)
	}

	c := &Client{host: host, token: token, transport: opts.Transport, notify: opts.Notify, pageSize: largestPage}
	c.graphqlURL, c.restURL = graphqlURL, restURL
	var err error
	c.http, err = c.newHTTPClient(transport)
	return c, err
}

func (c *Client) newHTTPClient(transport http.RoundTripper) (*http.Client, error) {
	return api.NewHTTPClient(api.ClientOptions{
		Host:      c.host,
		AuthToken: c.token,
		Transport: transport,
		Timeout:   requestTimeout,
		Headers:   map[string]string{"User-Agent": "gh-safe/" + version.String()},
		// A redirect would send a mutation again, to a place nobody checked.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
}

func notLoggedIn(host, problem string) error {
	variable := "GH_TOKEN"
	if auth.IsEnterprise(host) {
		variable = "GH_ENTERPRISE_TOKEN"
	}
	return exit.Auth.Errorf("%s", problem).
		Hint("a person runs `gh auth login --hostname %s`, or sets %s to a valid token", host, variable)
}

// endpoints repeats go-gh's choice of URLs. Its own GraphQL client drops the
// headers that say how long a rate limit lasts.
func endpoints(host string) (graphql, rest string) {
	scheme, server := "https://", "api."+host
	graphql, rest = "/graphql", "/"
	switch {
	case auth.IsEnterprise(host):
		server, graphql, rest = host, "/api/graphql", "/api/v3/"
	case host == "github.localhost":
		scheme = "http://"
	}
	if override, _ := ghconfig.Get("hosts", host, "api_host"); override != "" {
		server = override
	}
	return scheme + server + graphql, scheme + server + rest
}

// Token returns the client's credential, which may not be in the environment.
func (c *Client) Token() secret.Secret {
	return secret.Secret{Name: "gh's token for " + c.host, Value: c.token}
}

// Now returns the time by GitHub's clock, which is the one that dates comments.
func (c *Client) Now() time.Time { return time.Now().Add(c.skew) }

// A response is a successful HTTP exchange.
type response struct {
	body   []byte
	header http.Header
}

// exchange sends one request. Payload, if not nil, goes as JSON.
func (c *Client) exchange(ctx context.Context, method, url string, payload any) (response, error) {
	var body bytes.Buffer
	if payload != nil {
		if err := json.NewEncoder(&body).Encode(payload); err != nil {
			return response{}, err
		}
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, method, url, &body)
	if err != nil {
		return response{}, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return response{}, c.connectionError(err, connected.Load())
	}
	defer resp.Body.Close() //nolint:errcheck // only read

	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		c.skew = time.Until(date)
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return response{}, &Outage{cause: err}
	}
	r := response{data, resp.Header}
	if resp.StatusCode/100 != 2 {
		return r, c.statusError(resp.StatusCode, r)
	}
	return r, nil
}

// Site returns the start of the URLs of the client's host.
func (c *Client) Site() string {
	if c.host == "github.localhost" {
		return "http://" + c.host
	}
	return "https://" + c.host
}
