package fakehub

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// ListenTCP serves on a free loopback port and returns http://127.0.0.1:PORT.
// That URL also works as http_proxy for github.localhost, the one way in which
// gh's client reaches the hub with keep-alive.
func (h *Hub) ListenTCP() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	h.serve(listener)
	return "http://" + listener.Addr().String(), nil
}

// ListenUnix serves on a socket, for gh's http_unix_socket setting.
func (h *Hub) ListenUnix(path string) error {
	listener, err := net.Listen("unix", path)
	if err == nil {
		h.serve(listener)
	}
	return err
}

// Transport returns a way to the hub, whatever a request's URL, through
// memory alone. To use a synctest bubble's clock, make the hub in the bubble.
func (h *Hub) Transport() http.RoundTripper {
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	h.serve(listener)
	return &http.Transport{DialContext: listener.dial, DialTLSContext: listener.dial}
}

// Close stops listening and ends every connection.
func (h *Hub) Close() {
	h.closeOnce.Do(func() { close(h.closed) })
	_ = h.server.Close()
}

func (h *Hub) serve(listener net.Listener) {
	go func() { _ = h.server.Serve(listener) }()
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "fakehub"} }
