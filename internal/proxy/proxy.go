// Package proxy is an HTTPS proxy that opens the connections to a few hosts and
// passes all others on unopened.
//
// It only carries requests. What a request means, and whether it may be sent, is
// for the caller's [Interceptor] to say. The proxy logs nothing, follows no
// redirect, and never repeats a request that could change something.
package proxy

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"gh-safe/internal/exit"
)

// An Interceptor answers a request to an opened host. It may change the request
// and send it through upstream, or answer by itself, as with [ErrorResponse].
// The request's URL is always https, and its host is one of the authority's.
// An Interceptor is called from many goroutines at once.
type Interceptor func(req *http.Request, upstream http.RoundTripper) (*http.Response, error)

// Config describes a [Proxy]. Only Upstream is required.
type Config struct {
	// Upstream is how the proxy reaches the network.
	Upstream *Upstream

	// Authority names the hosts to open, and Intercept gets their requests.
	Authority *Authority
	Intercept Interceptor

	// Allow is asked about every other host, spelled as by [Address]. An error
	// refuses the connection, and the client is told why. Nil allows all hosts.
	Allow func(address string) error

	// Password is what a client must present: see [Proxy.URL]. Without one,
	// whoever can reach the listener can use the proxy.
	Password string
}

// A Proxy serves clients on the listeners that are given to [Proxy.Serve].
type Proxy struct {
	config Config

	front  *http.Server // speaks the proxy protocol
	inside *http.Server // speaks HTTP inside the opened connections
	opened *connQueue

	intercepted, passed http.Handler

	// Closing cancels this context, which ends the tunnels and the upgraded
	// connections. An http.Server no longer tracks those.
	ctx    context.Context
	cancel context.CancelFunc
	start  sync.Once
}

const user = "gh-safe"

// New returns a proxy that is ready to serve. The caller must close it.
func New(config Config) *Proxy {
	p := &Proxy{config: config, opened: newConnQueue()}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.front, p.inside = p.newServer(p.serveFront), p.newServer(p.serveInside)
	p.inside.ConnContext = rememberAddress
	p.passed = newForwarder(config.Upstream)
	p.intercepted = newForwarder(roundTripFunc(func(req *http.Request) (*http.Response, error) {
		return config.Intercept(req, config.Upstream)
	}))
	return p
}

func (p *Proxy) newServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return p.ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          silentLog(),
	}
}

// silentLog keeps net/http from writing to a terminal that belongs to the client.
func silentLog() *log.Logger { return slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) }

// Serve accepts clients on l, which may be a unix socket, until the proxy is
// closed. It then returns nil.
//
// Besides the proxy protocol, a client may send a plain request with a Host
// header, as gh does to its http_unix_socket. That stands for https.
func (p *Proxy) Serve(l net.Listener) error {
	p.start.Do(func() {
		go p.inside.Serve(p.opened) //nolint:errcheck // the queue fails only when it is closed
	})
	if err := p.front.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// URL returns the value for a client's HTTPS_PROXY, given the TCP address at
// which the client reaches the proxy.
func (p *Proxy) URL(address string) string {
	u := url.URL{Scheme: "http", Host: address}
	if p.config.Password != "" {
		u.User = url.UserPassword(user, p.config.Password)
	}
	return u.String()
}

// Close closes the listeners and every connection.
func (p *Proxy) Close() error {
	p.cancel()
	defer p.config.Upstream.transport.CloseIdleConnections()
	return errors.Join(p.front.Close(), p.inside.Close(), p.opened.Close())
}

func (p *Proxy) serveFront(w http.ResponseWriter, r *http.Request) {
	if !p.admits(r) {
		w.Header().Set("Proxy-Authenticate", `Basic realm="gh safe"`)
		writeError(w, http.StatusProxyAuthRequired, "gh safe: this proxy serves only the command that it was started for")
		return
	}
	if r.URL.Scheme == "" {
		r.URL.Scheme = "https"
	}
	r.URL.Host = r.Host
	address := Address(r.Host)
	if r.URL.Scheme == "http" && r.URL.Port() == "" {
		address = Address(net.JoinHostPort(r.URL.Hostname(), "80"))
	}

	connects := r.Method == http.MethodConnect
	if p.config.Authority.covers(address) && r.URL.Scheme == "https" {
		if connects {
			p.open(w, address)
		} else {
			p.intercept(w, r, address)
		}
		return
	}
	if p.config.Allow != nil {
		if err := p.config.Allow(address); err != nil {
			writeError(w, http.StatusForbidden, exit.RefusalPrefix+err.Error())
			return
		}
	}
	if connects {
		p.tunnel(w, r, address)
	} else {
		p.passed.ServeHTTP(w, r)
	}
}

func (p *Proxy) serveInside(w http.ResponseWriter, r *http.Request) {
	// A server routes by the Host header, so it must be the host that was opened.
	address := openedAddress(r.Context())
	if r.Host != "" && Address(r.Host) != address {
		writeError(w, http.StatusMisdirectedRequest, "gh safe: this connection leads to "+address+", not to "+r.Host)
		return
	}
	p.intercept(w, r, address)
}

func (p *Proxy) intercept(w http.ResponseWriter, r *http.Request, address string) {
	r.Host = strings.TrimSuffix(address, ":443")
	r.URL.Scheme, r.URL.Host = "https", r.Host
	p.intercepted.ServeHTTP(w, r)
}

func (p *Proxy) admits(r *http.Request) bool {
	if p.config.Password == "" {
		return true
	}
	_, got, _ := strings.Cut(r.Header.Get("Proxy-Authorization"), " ")
	return subtle.ConstantTimeCompare([]byte(got), []byte(basicCredentials(user, p.config.Password))) == 1
}

func basicCredentials(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}
