package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"infercard/internal/sim"
	"infercard/internal/wiretime"
)

// timing is the figures that a client reports and the server knows, in milliseconds.
type timing struct {
	TTFTP50 *float64 `json:"ttft_p50_ms"`
	TTFTP99 *float64 `json:"ttft_p99_ms"`
	ITLP99  *float64 `json:"itl_p99_ms"`
}

// A timedServer is the simulator, noting when it really sent each token: a busy core makes it late too.
type timedServer struct {
	simulator http.Handler
	tokens    atomic.Int64

	mu      sync.Mutex
	replies []*reply
}

// A reply times the tokens written through it.
type reply struct {
	http.ResponseWriter
	server   *timedServer
	asked    time.Time // by the kernel's stamp, so the server's own queue counts as its delay
	previous time.Time
	hasToken bool
	delaysMS []float64 // TTFT, and then each gap
}

type watchKey struct{}

// serve prints its address, and serves until it is killed.
func serve() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	config := sim.Config{Model: model, TTFT: 50 * time.Millisecond, ITL: 10 * time.Millisecond}
	s := &timedServer{simulator: sim.New(config)}
	routes := http.NewServeMux()
	routes.Handle("/", s.simulator)
	routes.HandleFunc("POST /", s.generate)
	routes.HandleFunc("GET /tokens", s.tokenCount)
	routes.HandleFunc("GET /truth", s.truth)
	server := http.Server{Handler: routes, ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
		watch := wiretime.NewWatch()
		watch.Follow(conn)
		return context.WithValue(ctx, watchKey{}, watch)
	}}
	fmt.Printf("http://%s\n", listener.Addr())
	return server.Serve(stampingListener{listener})
}

type stampingListener struct{ net.Listener }

func (s stampingListener) Accept() (net.Conn, error) {
	conn, err := s.Listener.Accept()
	return wiretime.Accepted(conn), err
}

func (s *timedServer) generate(out http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // the simulator refuses a cut one
	request.Body = io.NopCloser(bytes.NewReader(body))
	watch := request.Context().Value(watchKey{}).(*wiretime.Watch)
	asked, _ := watch.Arrived()
	r := &reply{
		ResponseWriter: out,
		server:         s,
		asked:          asked,
		previous:       asked,
		delaysMS:       make([]float64, 0, replyTokens),
	}
	s.simulator.ServeHTTP(r, request)
	if len(r.delaysMS) == replyTokens { // and so neither a probe nor cancelled
		r.ResponseWriter = nil
		s.mu.Lock()
		defer s.mu.Unlock()
		s.replies = append(s.replies, r)
	}
}

func (r *reply) Write(p []byte) (int, error) {
	r.hasToken = bytes.Contains(p, []byte(" word"))
	return r.ResponseWriter.Write(p)
}

func (r *reply) Flush() {
	if r.hasToken {
		now := time.Now()
		r.delaysMS = append(r.delaysMS, now.Sub(r.previous).Seconds()*1000)
		r.previous = now
		r.server.tokens.Add(1)
	}
	r.ResponseWriter.(http.Flusher).Flush()
}

func (s *timedServer) tokenCount(out http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(out, s.tokens.Load())
}

// truth answers with the timing of the requests that came between two Unix times, in microseconds.
func (s *timedServer) truth(out http.ResponseWriter, request *http.Request) {
	from, _ := strconv.ParseInt(request.FormValue("from"), 10, 64)
	to, _ := strconv.ParseInt(request.FormValue("to"), 10, 64)
	s.mu.Lock()
	defer s.mu.Unlock()
	var ttft, gaps []float64
	for _, r := range s.replies {
		if at := r.asked.UnixMicro(); from <= at && at < to {
			ttft = append(ttft, r.delaysMS[0])
			gaps = append(gaps, r.delaysMS[1:]...)
		}
	}
	_ = json.NewEncoder(out).Encode(timingOf(ttft, gaps)) // the asker reports a failure
}

func timingOf(ttft, gaps []float64) timing {
	return timing{
		TTFTP50: percentile(ttft, 50),
		TTFTP99: percentile(ttft, 99),
		ITLP99:  percentile(gaps, 99),
	}
}

// percentile is NumPy's, written apart from the product's so that it can check it.
func percentile(values []float64, p float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	position := p / 100 * float64(len(values)-1)
	below := int(position)
	above := min(below+1, len(values)-1)
	fraction := position - float64(below)
	return new(values[below] + fraction*(values[above]-values[below]))
}
