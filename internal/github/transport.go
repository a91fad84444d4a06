package github

import (
	"context"
	"net/http"
	"net/http/httptrace"

	"gh-safe/internal/ghconfig"
)

// openTransport returns a transport that has begun to connect to url's server.
// The handshake then runs while the caller looks up the token and asks git.
// It returns nil where gh's settings name a unix socket, which go-gh serves.
func openTransport(url string) http.RoundTripper {
	if socket, _ := ghconfig.Get("http_unix_socket"); socket != "" {
		return nil
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	trustRun(transport)
	transport.MaxConnsPerHost = 1 // The first request waits for the connection that is on its way.
	go connect(transport, url)
	return transport
}

// connect leaves a connection in the transport's pool, and sends nothing. It
// cancels a request as soon as the dial has begun, and net/http finishes a dial
// whose request has gone.
func connect(transport *http.Transport, url string) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSStart:     func(httptrace.DNSStartInfo) { cancel() },
		ConnectStart: func(string, string) { cancel() },
		GotConn:      func(httptrace.GotConnInfo) { cancel() },
	})
	if req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil); err == nil {
		if resp, err := transport.RoundTrip(req); err == nil {
			_ = resp.Body.Close()
		}
	}
}
