// Package simtest serves a handler over connections in memory, so that tests
// can run it under testing/synctest and assert times exactly.
package simtest

import (
	"context"
	"net"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"infercard/internal/llm"
)

// URL is the address to give a client that dials a Server.
const URL = "http://127.0.0.1:1"

// A Server can die and come back, as real ones do.
type Server struct {
	mu       sync.Mutex
	listener *listener
	server   *http.Server
}

// Serve serves the handler until the test ends.
func Serve(t testing.TB, handler http.Handler) *Server {
	s := &Server{}
	s.Start(handler)
	t.Cleanup(s.Kill)
	return s
}

// Start brings a dead server back.
func (s *Server) Start(handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := &listener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: handler}
	s.listener = l
	s.server = server
	go func() { _ = server.Serve(l) }() // it ends with ErrServerClosed
}

// CloseIdleAfter ends connections that are idle for so long. Call it before the first request.
func (s *Server) CloseIdleAfter(idle time.Duration) { s.server.IdleTimeout = idle }

// Kill drops every connection, and refuses new ones.
func (s *Server) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.listener.Close()
	_ = s.server.Close()
}

// Dial is an llm.DialFunc.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	s.mu.Lock()
	l := s.listener
	s.mu.Unlock()
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Client returns a client of the server.
func (s *Server) Client() *llm.Client { return llm.NewClient(URL, "", s.Dial) }

type listener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *listener) Addr() net.Addr { return &net.TCPAddr{} }
