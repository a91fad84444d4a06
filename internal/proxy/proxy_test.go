package proxy_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gh-safe/internal/proxy"
)

// A rig is a client, the proxy, and a server on loopback.
type rig struct {
	server   *httptest.Server
	client   *http.Client
	proxyURL *url.URL
	seen     atomic.Int32 // requests that the interceptor got
}

// newRig puts a proxy in front of handler. It opens the server's address if opens is true.
func newRig(t *testing.T, opens bool, handler http.HandlerFunc, adjust ...func(*rig, *proxy.Config, *proxy.Route)) *rig {
	t.Helper()
	r := &rig{server: httptest.NewUnstartedServer(handler)}
	host := r.server.Listener.Addr().String()
	genuine := must(proxy.NewAuthority(host))
	r.server.TLS = &tls.Config{Certificates: []tls.Certificate{*must(genuine.Certificate(host))}, NextProtos: []string{"h2", "http/1.1"}}
	r.server.EnableHTTP2 = true
	r.server.StartTLS()
	t.Cleanup(r.server.Close)

	route := proxy.Route{CertFiles: []string{writeFile(t, genuine.PEM())}}
	config := proxy.Config{Password: "made-up", Intercept: func(req *http.Request, upstream http.RoundTripper) (*http.Response, error) {
		r.seen.Add(1)
		return upstream.RoundTrip(req)
	}}
	trusted := genuine
	if opens {
		config.Authority = must(proxy.NewAuthority(host))
		trusted = config.Authority
	}
	for _, f := range adjust {
		f(r, &config, &route)
	}
	config.Upstream = proxy.NewUpstream(route)
	r.proxyURL = serve(t, config)

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(trusted.PEM())
	transport := &http.Transport{
		Proxy: func(*http.Request) (*url.URL, error) { return r.proxyURL, nil }, TLSClientConfig: &tls.Config{RootCAs: roots},
		ForceAttemptHTTP2: true, DisableCompression: true,
	}
	t.Cleanup(transport.CloseIdleConnections)
	r.client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return r
}

func serve(t *testing.T, config proxy.Config) *url.URL {
	p, l := proxy.New(config), must(net.Listen("tcp", "127.0.0.1:0"))
	go p.Serve(l) //nolint:errcheck // a client would notice
	t.Cleanup(func() { _ = p.Close() })
	return must(url.Parse(p.URL(l.Addr().String())))
}

func (r *rig) request(method, path, body string) *http.Request {
	return must(http.NewRequest(method, r.server.URL+path, strings.NewReader(body)))
}

// An answer is a response that has been read.
type answer struct {
	status, protocol int
	header           http.Header
	body             string
}

func (r *rig) do(t *testing.T, req *http.Request) answer {
	t.Helper()
	resp, err := r.client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close() //nolint:errcheck // only read
	return answer{resp.StatusCode, resp.ProtoMajor, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, content []byte) string {
	file := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func echo(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "%s %s %s%s", r.Method, r.RequestURI, must(io.ReadAll(r.Body)), r.Header.Get("Proxy-Authorization"))
}

func bothWays(t *testing.T, test func(t *testing.T, opens bool)) {
	t.Run("opened", func(t *testing.T) { test(t, true) })
	t.Run("tunnelled", func(t *testing.T) { test(t, false) })
}

func TestARequestArrivesAsItWasSent(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		r := newRig(t, opens, echo)
		got := r.do(t, r.request("POST", "/a%2Fb//c?q=a;b&x=%zz", "text"))
		if want := "POST /a%2Fb//c?q=a;b&x=%zz text"; got.body != want || got.protocol != 2 {
			t.Errorf("got %q over HTTP/%d, want %q over HTTP/2", got.body, got.protocol, want)
		}
		if seen := r.seen.Load() == 1; seen != opens {
			t.Errorf("the interceptor saw the request: %t", seen)
		}
	})
}

func TestAnAnswerComesBackUnchanged(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, "<html>moved")
	_ = packer.Close()
	r := newRig(t, true, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(http.StatusTemporaryRedirect)
		_, _ = w.Write(packed.Bytes())
	})
	got := r.do(t, r.request("POST", "/", "text"))
	if got.status != 307 || got.body != packed.String() || got.header.Get("Location") != "/elsewhere" || got.header["Content-Type"] != nil {
		t.Errorf("got %+v", got)
	}
}

func TestAStreamArrivesPieceByPiece(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		received := make(chan struct{})
		r := newRig(t, opens, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintln(w, "first")
			w.(http.Flusher).Flush()
			<-received
			fmt.Fprintln(w, "second")
		})
		resp := must(r.client.Get(r.server.URL)) //nolint:bodyclose // read to its end
		lines := bufio.NewReader(resp.Body)
		first := must(lines.ReadString('\n'))
		close(received)
		if got := first + string(must(io.ReadAll(lines))); got != "first\nsecond\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAWebsocketCarriesBothWays(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		r := newRig(t, opens, func(w http.ResponseWriter, _ *http.Request) {
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
			fmt.Fprint(conn, "heard ", must(buffered.ReadString('\n')))
			_ = conn.Close()
		})
		req := r.request("GET", "/", "")
		req.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
		socket := must(r.client.Do(req)).Body.(io.ReadWriteCloser) //nolint:bodyclose // the server closes it
		fmt.Fprintln(socket, "hello")
		if got := must(bufio.NewReader(socket).ReadString('\n')); got != "heard hello\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAWriteIsNotRepeatedWhenTheConnectionDrops(t *testing.T) {
	var writes atomic.Int32
	r := newRig(t, true, func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodDelete && req.Header.Get("Idempotency-Key") == "k" {
			writes.Add(1)
			conn, _, _ := http.NewResponseController(w).Hijack()
			_ = conn.Close()
		}
	}, func(r *rig, _ *proxy.Config, _ *proxy.Route) { r.server.TLS.NextProtos = []string{"http/1.1"} })
	r.do(t, r.request("GET", "/", "")) // net/http repeats only on a connection that it has used
	req := r.request("DELETE", "/", "")
	req.Header.Set("Idempotency-Key", "k")
	if got := r.do(t, req); got.status != http.StatusBadGateway || writes.Load() != 1 {
		t.Errorf("got %+v after %d writes", got, writes.Load())
	}
}

func TestAClientNeedsThePassword(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		r := newRig(t, opens, echo)
		for _, r.proxyURL.User = range []*url.Userinfo{nil, url.UserPassword("gh-safe", "wrong")} {
			_, err := r.client.Get(r.server.URL) //nolint:bodyclose // there is none
			if err == nil || !strings.Contains(err.Error(), "Proxy Authentication Required") {
				t.Errorf("as %v: %v", r.proxyURL.User, err)
			}
		}
	})
}

func TestOtherHostsCanBeRefused(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	defer plain.Close()
	r := newRig(t, false, plain.Config.Handler.ServeHTTP, func(_ *rig, c *proxy.Config, _ *proxy.Route) {
		c.Allow = func(address string) error { return errors.New(address + " is not listed") }
	})
	if _, err := r.client.Get(r.server.URL); err == nil || !strings.Contains(err.Error(), "Forbidden") { //nolint:bodyclose // there is none
		t.Errorf("a tunnel: %v", err)
	}
	if got := r.do(t, must(http.NewRequest(http.MethodGet, plain.URL, nil))); got.status != 403 || !strings.Contains(got.body, "is not listed") {
		t.Errorf("a plain request: %+v", got)
	}
}

func TestAHostHeaderCannotLeadElsewhere(t *testing.T) {
	r := newRig(t, true, echo)
	req := r.request("POST", "/", "")
	req.Host = "other.test"
	if got := r.do(t, req); got.status != http.StatusMisdirectedRequest || r.seen.Load() != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestTheNextProxyIsUsed(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		var asked atomic.Int32
		next := serve(t, proxy.Config{Upstream: proxy.NewUpstream(proxy.Route{}), Password: "p@ss word", Allow: func(string) error {
			asked.Add(1)
			return nil
		}})
		r := newRig(t, opens, echo, func(_ *rig, _ *proxy.Config, route *proxy.Route) {
			route.Proxy = func(*url.URL) (*url.URL, error) { return next, nil }
		})
		for range 3 {
			if got := r.do(t, r.request("PUT", "/", "text")); got.body != "PUT / text" {
				t.Errorf("got %+v", got)
			}
		}
		if asked.Load() != 1 {
			t.Errorf("the next proxy opened %d tunnels, want 1", asked.Load())
		}
	})
}

func TestAServerWithAnUnknownCertificateIsNotTrusted(t *testing.T) {
	r := newRig(t, true, echo, func(_ *rig, _ *proxy.Config, route *proxy.Route) { route.CertFiles = nil })
	if got := r.do(t, r.request("GET", "/", "")); got.status != http.StatusBadGateway || !strings.Contains(got.body, "certificate") {
		t.Errorf("got %+v", got)
	}
}

func TestAServerCanAnswerAfterTheClientHasFinished(t *testing.T) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close() //nolint:errcheck // a test's listener
	go func() {
		conn := must(l.Accept())
		fmt.Fprintf(conn, "heard %s", must(io.ReadAll(conn)))
		_ = conn.Close()
	}()
	next := serve(t, proxy.Config{Upstream: proxy.NewUpstream(proxy.Route{})})
	conn := must(proxy.NewUpstream(proxy.Route{Proxy: func(*url.URL) (*url.URL, error) { return next, nil }}).Dial(t.Context(), l.Addr().String()))
	fmt.Fprint(conn, "all")
	_ = conn.(*net.TCPConn).CloseWrite()
	if got := string(must(io.ReadAll(conn))); got != "heard all" {
		t.Errorf("got %q", got)
	}
}
