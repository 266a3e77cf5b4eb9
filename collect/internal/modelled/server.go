// Package modelled works out a level's figures from a queueing model, with no requests sent.
// Tests of the search and the tuner use it to try hundreds of servers in seconds.
package modelled

import (
	"container/heap"
	"math"
	"math/rand/v2"
)

// Every request has these lengths, in tokens.
const (
	promptTokens = 512
	replyTokens  = 128
)

// A Server admits requests in order, reads one prompt at a time, and slows as its batch grows. Times are in seconds.
type Server struct {
	// Slots and KVTokens are no limit at 0.
	Slots, KVTokens int
	// Prefill is for one prompt, and Slowdown is added to each gap for every request that is running.
	TTFT, Prefill, Gap, Slowdown float64
	// Noise is the deviation of a level's speed from the next one's. Requests vary by twice as much.
	Noise float64
}

// A request's times count from its level's start.
type request struct{ due, first, last float64 }

func (r request) gap() float64 { return (r.last - r.first) / (replyTokens - 1) }

// An engine is a server during one level. Requests must come to it in order.
type engine struct {
	Server
	random                 *rand.Rand
	pace                   float64
	running                moments
	admitted, prefillsDone float64
}

func (s Server) start(random *rand.Rand) *engine {
	return &engine{Server: s, random: random, pace: math.Exp(s.Noise * random.NormFloat64())}
}

func (e *engine) isFull() bool {
	running := len(e.running)
	lacksCache := e.KVTokens > 0 && (running+1)*(promptTokens+replyTokens) > e.KVTokens
	return lacksCache || e.Slots > 0 && running >= e.Slots
}

func (e *engine) serve(due float64) request {
	e.admitted = max(e.admitted, due)
	for len(e.running) > 0 && (e.running[0] <= e.admitted || e.isFull()) {
		e.admitted = max(e.admitted, heap.Pop(&e.running).(float64))
	}
	pace := e.pace * math.Exp(2*e.Noise*e.random.NormFloat64())
	e.prefillsDone = max(e.prefillsDone, e.admitted) + pace*e.Prefill
	first := e.prefillsDone + pace*e.TTFT
	gap := pace * (e.Gap + e.Slowdown*float64(len(e.running)+1))
	last := first + gap*(replyTokens-1)
	heap.Push(&e.running, last)
	return request{due: due, first: first, last: last}
}

// moments is a heap of times, earliest first.
type moments []float64

func (m moments) Len() int           { return len(m) }
func (m moments) Less(i, j int) bool { return m[i] < m[j] }
func (m moments) Swap(i, j int)      { m[i], m[j] = m[j], m[i] }
func (m *moments) Push(moment any)   { *m = append(*m, moment.(float64)) }

func (m *moments) Pop() any {
	last := (*m)[len(*m)-1]
	*m = (*m)[:len(*m)-1]
	return last
}
