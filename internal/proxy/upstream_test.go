package proxy_test

import (
	"crypto/tls"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"gh-safe/internal/proxy"
)

func TestTheNextProxyMaySpeakTLS(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		var asked atomic.Bool
		next := proxy.New(proxy.Config{Upstream: proxy.NewUpstream(proxy.Route{}), Allow: func(string) error {
			asked.Store(true)
			return nil
		}})
		t.Cleanup(func() { _ = next.Close() })
		authority := must(proxy.NewAuthority("127.0.0.1"))
		l := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{*must(authority.Certificate("127.0.0.1"))}}))
		go next.Serve(l) //nolint:errcheck // a client would notice

		r := newRig(t, opens, echo, func(_ *rig, _ *proxy.Config, route *proxy.Route) {
			route.CertFiles = append(route.CertFiles, writeFile(t, authority.PEM()))
			route.Proxy = func(*url.URL) (*url.URL, error) { return url.Parse("https://" + l.Addr().String()) }
		})
		if got := r.do(t, r.request("PUT", "/", "text")); got.body != "PUT / text" || !asked.Load() {
			t.Errorf("got %+v; the next proxy was asked: %t", got, asked.Load())
		}
	})
}

func TestTheNextProxyMaySpeakSOCKS(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		var asked atomic.Bool
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		defer l.Close() //nolint:errcheck // a test's listener
		// This is just enough of SOCKS5 for one client that asks for an IPv4 address.
		go func() {
			client, greeting, request := must(l.Accept()), make([]byte, 3), make([]byte, 10)
			must(io.ReadFull(client, greeting))
			must(client.Write([]byte{5, 0}))
			must(io.ReadFull(client, request))
			server := must(net.DialTCP("tcp", nil, &net.TCPAddr{IP: request[4:8], Port: int(binary.BigEndian.Uint16(request[8:]))}))
			asked.Store(true)
			must(client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0}))
			proxy.Join(t.Context(), client, server)
		}()
		r := newRig(t, opens, echo, func(_ *rig, _ *proxy.Config, route *proxy.Route) {
			route.Proxy = func(*url.URL) (*url.URL, error) { return url.Parse("socks5://" + l.Addr().String()) }
		})
		if got := r.do(t, r.request("PUT", "/", "text")); got.body != "PUT / text" || !asked.Load() {
			t.Errorf("got %+v; the next proxy was asked: %t", got, asked.Load())
		}
	})
}

// The client holds back the end of its upload until the server has the start.
func TestAnUploadIsNotBuffered(t *testing.T) {
	bothWays(t, func(t *testing.T, opens bool) {
		const size = 4 << 20
		body, upload := io.Pipe()
		r := newRig(t, opens, func(w http.ResponseWriter, req *http.Request) {
			start := must(io.CopyN(io.Discard, req.Body, size/2))
			go func() {
				fmt.Fprint(upload, "end")
				_ = upload.Close()
			}()
			fmt.Fprint(w, start+must(io.Copy(io.Discard, req.Body)))
		})
		go fmt.Fprint(upload, strings.Repeat("x", size))
		if got := r.do(t, must(http.NewRequest(http.MethodPost, r.server.URL, body))); got.body != fmt.Sprint(size+len("end")) {
			t.Errorf("got %+v", got)
		}
	})
}
