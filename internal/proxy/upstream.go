package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

const connectTimeout = 30 * time.Second

// A Route says how to reach the network. The zero value connects directly, and
// trusts the system's certificate authorities.
type Route struct {
	// Proxy returns the next proxy for a URL, or nil for a direct connection.
	// It may be an http, https or socks5 proxy.
	Proxy func(*url.URL) (*url.URL, error)

	// CertFiles hold certificate authorities to trust besides the system's.
	// A file that cannot be read adds none.
	CertFiles []string

	// Socket is a unix socket that gets every request as plain HTTP, like gh's
	// http_unix_socket.
	Socket string
}

// RouteFromEnv returns the route that this process's environment describes, in
// the variables that gh, git, curl, Python and Node read.
func RouteFromEnv() Route {
	settings := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	settings.HTTPProxy, settings.HTTPSProxy = cmp.Or(settings.HTTPProxy, all), cmp.Or(settings.HTTPSProxy, all)
	return Route{Proxy: settings.ProxyFunc(), CertFiles: certFilesFromEnv()}
}

// Through returns a [Route.Proxy] that uses the proxy at address for every host that
// NO_PROXY does not exempt. With an empty address, every connection is direct.
func Through(address string) func(*url.URL) (*url.URL, error) {
	settings := httpproxy.FromEnvironment()
	settings.HTTPProxy, settings.HTTPSProxy = address, address
	return settings.ProxyFunc()
}

// An Upstream sends requests and opens connections along a [Route]. It keeps its
// connections, so that many short-lived clients pay for one handshake.
type Upstream struct {
	route     Route
	transport *http.Transport
	dialer    net.Dialer

	// loadRoots is put off until a request needs it, because it is slow.
	loadRoots func()
	roots     *x509.CertPool
}

// NewUpstream returns an upstream that follows route.
func NewUpstream(route Route) *Upstream {
	if route.Proxy == nil || route.Socket != "" {
		route.Proxy = func(*url.URL) (*url.URL, error) { return nil, nil }
	}
	u := &Upstream{route: route, dialer: net.Dialer{Timeout: connectTimeout}}
	u.transport = &http.Transport{
		Proxy:               func(req *http.Request) (*url.URL, error) { return route.Proxy(req.URL) },
		DialContext:         u.dialer.DialContext,
		TLSClientConfig:     &tls.Config{},
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 32,
		// A write on a connection that has died in silence has an unknown outcome.
		// So idle connections are given up before a router would forget them.
		IdleConnTimeout:       50 * time.Second,
		HTTP2:                 &http.HTTP2Config{SendPingTimeout: 20 * time.Second},
		ExpectContinueTimeout: time.Second,
	}
	u.loadRoots = sync.OnceFunc(func() {
		u.roots = Roots(route.CertFiles...)
		u.transport.TLSClientConfig.RootCAs = u.roots
	})
	if route.Socket != "" {
		dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
			return u.dialer.DialContext(ctx, "unix", route.Socket)
		}
		u.transport.DialContext, u.transport.DialTLSContext, u.loadRoots = dial, dial, func() {}
	}
	return u
}

// RoundTrip sends req. Only a request whose method is a read is ever sent again.
func (u *Upstream) RoundTrip(req *http.Request) (*http.Response, error) {
	u.loadRoots()
	if !IsRead(req.Method) {
		req = sentOnce(req)
	}
	return u.transport.RoundTrip(req)
}

// IsRead reports whether HTTP defines method as one that changes nothing.
func IsRead(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// sentOnce returns a copy of req that net/http will not repeat.
func sentOnce(req *http.Request) *http.Request {
	// Over HTTP/2, it repeats a request without a body after some stream errors.
	// It asks for a connection first, which is the moment to stop it.
	ctx, cancel := context.WithCancel(req.Context())
	var sent atomic.Bool
	req = req.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { sent.Store(true) },
		GetConn: func(string) {
			if sent.Load() {
				cancel()
			}
		},
	}))
	// Over HTTP/1, it repeats a request that has one of these headers. Under a key
	// in lower case they are still sent, but it does not see them.
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := req.Header[name]; ok {
			delete(req.Header, name)
			req.Header[strings.ToLower(name)] = values
		}
	}
	return req
}

// Dial opens a connection to address, through the next proxy if there is one.
func (u *Upstream) Dial(ctx context.Context, address string) (net.Conn, error) {
	next, err := u.route.Proxy(&url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	}
	if next == nil {
		return u.dialer.DialContext(ctx, "tcp", address)
	}

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var conn net.Conn
	switch next.Scheme {
	case "http":
		conn, err = u.dialer.DialContext(ctx, "tcp", net.JoinHostPort(next.Hostname(), cmp.Or(next.Port(), "80")))
	case "https":
		u.loadRoots()
		dialer := tls.Dialer{NetDialer: &u.dialer, Config: &tls.Config{RootCAs: u.roots}}
		conn, err = dialer.DialContext(ctx, "tcp", Address(next.Host))
	default:
		dialer, err := socks.FromURL(next, &u.dialer)
		if err != nil {
			return nil, err
		}
		return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", address)
	}
	if err != nil {
		return nil, err
	}

	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	tunnel, err := connect(conn, next, address)
	if err != nil {
		_ = conn.Close()
		return nil, errors.Join(ctx.Err(), err)
	}
	return tunnel, nil
}

// connect asks the proxy at the other end of conn for a tunnel to address.
func connect(conn net.Conn, next *url.URL, address string) (net.Conn, error) {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if next.User != nil {
		password, _ := next.User.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+basicCredentials(next.User.Username(), password))
	}
	if err := req.Write(conn); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	resp, err := http.ReadResponse(reader, req) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, err
	}
	if resp.StatusCode/100 != 2 {
		return nil, &connectError{next.Host, resp.StatusCode}
	}
	return withBuffered(conn, reader), nil
}

// A connectError is the next proxy's refusal to open a tunnel.
type connectError struct {
	proxy  string
	status int
}

func (e *connectError) Error() string {
	return fmt.Sprintf("the proxy %s answered %d %s", e.proxy, e.status, http.StatusText(e.status))
}
