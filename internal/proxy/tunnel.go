package proxy

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
)

// tunnel answers a CONNECT by passing bytes both ways, without reading them.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, address string) {
	server, err := p.config.Upstream.Dial(r.Context(), address)
	if err != nil {
		status := http.StatusBadGateway
		if refusal, ok := errors.AsType[*connectError](err); ok && refusal.status != http.StatusProxyAuthRequired {
			status = refusal.status
		}
		writeError(w, status, "gh safe: cannot reach "+address+": "+err.Error())
		return
	}
	client, err := acceptConnect(w)
	if err != nil {
		_ = server.Close()
		return
	}
	Join(p.ctx, client, server)
}

// Join copies between two connections until both have ended or ctx is done, and
// then closes them. When one side stops sending, the other may still answer.
func Join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()

	pass := func(to, from net.Conn) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			closeBoth()
		}
	}
	var both sync.WaitGroup
	both.Go(func() { pass(a, b) })
	pass(b, a)
	both.Wait()
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// acceptConnect takes over the connection of a CONNECT request and says yes.
func acceptConnect(w http.ResponseWriter) (net.Conn, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return withBuffered(conn, buffered.Reader), nil
}

// withBuffered puts back what was read past the end of a header. Usually that is
// nothing, and then the kernel can copy from the plain connection by itself.
func withBuffered(conn net.Conn, r *bufio.Reader) net.Conn {
	early, _ := r.Peek(r.Buffered())
	if len(early) == 0 {
		return conn
	}
	return &prefixedConn{conn, io.MultiReader(bytes.NewReader(bytes.Clone(early)), conn)}
}

type prefixedConn struct {
	net.Conn
	reader io.Reader
}

func (c *prefixedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
func (c *prefixedConn) CloseWrite() error          { return closeWrite(c.Conn) }
