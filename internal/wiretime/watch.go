package wiretime

import (
	"context"
	"crypto/tls"
	"net"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// stepTolerance is how far the two clocks of one time.Now can drift apart while it reads them.
const stepTolerance = 20 * time.Microsecond

// A Watch holds the times of one exchange. They stay its own when the connection goes on to another.
type Watch struct {
	began      time.Time
	stamp      atomic.Int64 // in Unix nanoseconds, or 0
	firstWrite moment

	conn            *conn
	reused, wasIdle bool
}

// NewWatch begins an exchange.
func NewWatch() *Watch { return &Watch{began: time.Now()} }

// Follow takes the times from this connection, if this package made it or the one below its TLS.
func (w *Watch) Follow(c net.Conn) {
	switch c := c.(type) {
	case *tls.Conn:
		w.Follow(c.NetConn())
	case *conn:
		w.conn = c
		c.watch.Store(w)
	}
}

// Trace returns a context whose HTTP request is followed.
func (w *Watch) Trace(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		w.reused = got.Reused
		w.wasIdle = got.WasIdle
		w.Follow(got.Conn)
	}})
}

// Sent returns when a traced request began to wait for the server. That is its first
// write, moved back by the time that connecting took if it needed a new connection.
func (w *Watch) Sent() time.Time {
	written := w.firstWrite.Load()
	if written == nil {
		return w.began
	}
	if w.wasIdle {
		return *written
	}
	if w.reused { // it waited for a connection that another request was using
		return w.began
	}
	opened := w.conn.firstWrite.Load()
	if opened == nil {
		return w.began
	}
	dialled := opened.Add(-w.conn.connecting)
	if dialled.After(w.began) {
		return dialled
	}
	return w.began
}

// Connecting is the time from Sent until the first write, on a connection that was opened for this request.
func (w *Watch) Connecting() time.Duration {
	written := w.firstWrite.Load()
	if written == nil || w.reused {
		return 0
	}
	return written.Sub(w.Sent())
}

// Arrived returns when the bytes last read arrived, and how long ago that is.
// Without a stamp to trust, it returns the present and a lag of -1.
func (w *Watch) Arrived() (at time.Time, lag time.Duration) {
	now := time.Now()
	lag = lagOf(w.stamp.Load(), w.began.UnixNano(), now.UnixNano(), now.Sub(w.began))
	return now.Add(-max(0, lag)), lag
}

// lagOf takes wall-clock times, as stamps are. They are used only if that
// clock has kept pace with the monotonic one, and so has not been stepped.
func lagOf(stamp, began, now int64, elapsed time.Duration) time.Duration {
	step := time.Duration(now-began) - elapsed
	if stamp == 0 || stamp > now || step.Abs() > stepTolerance {
		return -1
	}
	return time.Duration(now - stamp)
}
