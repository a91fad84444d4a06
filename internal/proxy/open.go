package proxy

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

// open answers a CONNECT as if the proxy were the host, and hands the connection
// to the inside server.
func (p *Proxy) open(w http.ResponseWriter, address string) {
	certificate, err := p.config.Authority.Certificate(address)
	if err != nil {
		writeError(w, http.StatusInternalServerError, "gh safe: "+err.Error())
		return
	}
	client, err := acceptConnect(w)
	if err != nil {
		return
	}
	p.opened.add(tls.Server(openedConn{client, address}, &tls.Config{
		Certificates:           []tls.Certificate{*certificate},
		NextProtos:             []string{"h2", "http/1.1"},
		SessionTicketsDisabled: true,
		// The client is on this machine, so small first records gain nothing.
		DynamicRecordSizingDisabled: true,
	}))
}

// An openedConn remembers the address that its client asked for.
type openedConn struct {
	net.Conn
	address string
}

type addressKey struct{}

func rememberAddress(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, addressKey{}, conn.(*tls.Conn).NetConn().(openedConn).address)
}

func openedAddress(ctx context.Context) string { return ctx.Value(addressKey{}).(string) }

// A connQueue is a listener for connections that have been accepted elsewhere.
type connQueue struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newConnQueue() *connQueue {
	return &connQueue{conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (q *connQueue) add(conn net.Conn) {
	select {
	case q.conns <- conn:
	case <-q.closed:
		_ = conn.Close()
	}
}

func (q *connQueue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.closed:
		return nil, net.ErrClosed
	}
}

func (q *connQueue) Close() error {
	q.once.Do(func() { close(q.closed) })
	return nil
}

func (q *connQueue) Addr() net.Addr { return &net.UnixAddr{Name: "opened connections"} }
