// Package wiretime tells when a connection's bytes left and arrived, rather than when
// this process got round to them. Arrivals are the kernel's stamps, which only Linux gives.
package wiretime

import (
	"context"
	"net"
	"sync/atomic"
	"time"
)

const dialTimeout = 10 * time.Second

// Dial opens a connection that a Watch can follow. It goes below any TLS.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	began := time.Now()
	dialer := net.Dialer{Timeout: dialTimeout}
	plain, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	c := wrap(plain)
	c.connecting = c.socket.handshake()
	if c.connecting == 0 {
		c.connecting = time.Since(began)
	}
	return c, nil
}

// Accepted wraps a connection that a server has accepted, so that a Watch can follow it.
func Accepted(plain net.Conn) net.Conn { return wrap(plain) }

func wrap(plain net.Conn) *conn {
	c := &conn{Conn: plain}
	if tcp, ok := plain.(*net.TCPConn); ok {
		c.stamped = c.socket.enableStamps(tcp)
	}
	return c
}

type conn struct {
	net.Conn
	watch   atomic.Pointer[Watch]
	stamped bool
	socket  socket

	connecting time.Duration
	firstWrite moment
}

func (c *conn) Read(p []byte) (int, error) {
	if !c.stamped || len(p) == 0 {
		return c.Conn.Read(p)
	}
	n, stamp, err := c.socket.read(p)
	if watch := c.watch.Load(); watch != nil && n > 0 {
		watch.stamp.Store(stamp)
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	c.firstWrite.mark()
	if watch := c.watch.Load(); watch != nil {
		watch.firstWrite.mark()
	}
	return c.Conn.Write(p)
}

// A moment keeps the time at which it was first marked.
type moment struct{ atomic.Pointer[time.Time] }

func (m *moment) mark() {
	if m.Load() == nil {
		m.Store(new(time.Now()))
	}
}
