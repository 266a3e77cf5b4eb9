package predict

import (
	"container/heap"
	"math"
	"slices"
)

// A Request is one that an engine is given, and what became of it.
type Request struct {
	// Input is the prompt's tokens, of which Cached need not be read, and Shared take no room of their own.
	Input, Cached, Shared, Output float64
	// Due is when it was sent. First and Last are the times of its tokens, or 0 until then.
	Due, First, Last float64

	// written counts its tokens up to its last admission, and read those of its context that are in the cache.
	written, read float64
	// lastStep is the step that ends it, and place its index among the running.
	lastStep float64
	place    int
	order    int
	lag      float64
	user     *user
	class    int
}

func (r *Request) context() float64 { return r.Input + r.written }

// A Batch is an engine at work.
type Batch struct {
	Engine
	Now float64
	// Preemptions counts the requests that were set aside for want of cache.
	Preemptions int

	// waiting's first request may have been read in part.
	waiting []*Request
	running byLastStep
	// contexts adds up the running requests' tokens, and held what they take of the cache.
	contexts, held float64
	steps          float64
	admitted       int
	lastStepTime   float64
	read, ended    []*Request
}

// Add queues a request that has reached the engine.
func (b *Batch) Add(r *Request) {
	r.read = r.Cached
	if !b.IsIdle() {
		r.lag = b.Lag * b.lastStepTime
	}
	b.waiting = append(b.waiting, r)
}

// IsIdle reports whether there is nothing to do.
func (b *Batch) IsIdle() bool { return len(b.waiting)+len(b.running) == 0 }

// Running lists the requests that the next step writes a token of.
func (b *Batch) Running() []*Request { return b.running }

// Waiting counts the others.
func (b *Batch) Waiting() int { return len(b.waiting) }

// Held is the tokens that running requests have in the cache.
func (b *Batch) Held() float64 { return b.held }

// Remove drops a request whose client has gone.
func (b *Batch) Remove(r *Request) {
	if r.place < len(b.running) && b.running[r.place] == r {
		b.release(r)
	}
	b.waiting = slices.DeleteFunc(b.waiting, func(other *Request) bool { return other == r })
}

// Steps is a stretch of like steps.
type Steps struct {
	// Count steps each wrote a token of so many Replies, in the mean time of Seconds.
	Count, Replies, Seconds float64
	// Started had their prompts read to the end, and Ended are the requests that are done. Both hold until the next.
	Started, Ended []*Request
}

// longestStretch keeps the steps of a stretch alike, as contexts grow.
const longestStretch = 512

// Advance takes one step. Where it reads no prompt, it takes as many more as it can before anything changes,
// or the time given is reached.
func (b *Batch) Advance(until float64) Steps {
	preempted := b.makeRoom()
	s := Steps{Count: 1, Replies: float64(len(b.running))}
	var promptTokens, tokenPairs float64
	b.read = b.read[:0]
	if !preempted {
		promptTokens, tokenPairs = b.readPrompts(b.Budget - s.Replies)
	}
	first := b.stepTime(s.Replies, promptTokens, tokenPairs) + b.PerKVToken*b.contexts
	growth := b.PerKVToken * s.Replies
	if promptTokens == 0 && !preempted {
		s.Count = b.likeSteps(first, growth, until-b.Now)
	}
	s.Seconds = first + growth*(s.Count-1)/2
	b.lastStepTime = s.Seconds
	b.Now += s.Count * s.Seconds
	b.steps += s.Count
	b.contexts += s.Count * s.Replies
	if !b.Reserves {
		b.held += s.Count * s.Replies
	}
	for _, r := range b.read {
		b.start(r)
	}
	b.ended = b.ended[:0]
	for len(b.running) > 0 && b.running[0].lastStep <= b.steps {
		r := b.running[0]
		b.release(r)
		r.Last = b.Now + r.lag
		b.ended = append(b.ended, r)
	}
	s.Started, s.Ended = b.read, b.ended
	return s
}

// likeSteps counts the steps until a reply ends, the cache fills, or so many seconds have passed.
func (b *Batch) likeSteps(first, growth, seconds float64) float64 {
	steps := min(longestStretch, b.running[0].lastStep-b.steps)
	if !b.Reserves {
		steps = min(steps, math.Floor((b.KVTokens-b.held)/float64(len(b.running))))
	}
	if steps*(first+growth*steps/2) > seconds {
		// The root of steps × first + growth × steps² / 2 = seconds.
		steps = min(steps, math.Ceil(2*seconds/(first+math.Sqrt(first*first+2*growth*max(0, seconds)))))
	}
	return max(1, steps)
}

// room is what a request takes of the cache once its prompt is read.
func (b *Batch) room(r *Request) float64 {
	if b.Reserves {
		return r.Input - r.Shared + r.Output
	}
	return r.context() - r.Shared
}

// readPrompts spends the budget on the queue, in order, while there are slots and cache.
func (b *Batch) readPrompts(budget float64) (tokens, pairs float64) {
	held := b.held
	for len(b.waiting) > 0 && tokens < budget {
		r := b.waiting[0]
		others := float64(len(b.running) + len(b.read))
		held += b.room(r)
		if others > 0 && (others+1 > b.Slots || held+others > b.KVTokens) {
			break
		}
		chunk := min(budget-tokens, max(1, r.context()-r.read))
		tokens += chunk
		pairs += chunk * (r.read + chunk/2)
		r.read += chunk
		if r.read >= r.context() {
			b.read = append(b.read, r)
			b.waiting = b.waiting[1:]
		}
	}
	return tokens, pairs
}

// start is for a request whose prompt has been read, which gives its next token.
func (b *Batch) start(r *Request) {
	if r.written == 0 {
		r.First = b.Now + r.lag
	}
	r.written++
	r.lastStep = b.steps + r.Output - r.written
	b.admitted++
	r.order = b.admitted
	b.contexts += r.context()
	b.held += b.room(r)
	heap.Push(&b.running, r)
}

func (b *Batch) release(r *Request) {
	heap.Remove(&b.running, r.place)
	r.written = r.Output - (r.lastStep - b.steps)
	b.contexts -= r.context()
	b.held -= b.room(r)
}

// makeRoom sets aside the newest requests until the others have room for a token each. They must be read again.
func (b *Batch) makeRoom() (preempted bool) {
	for !b.Reserves && len(b.running) > 1 && b.held+float64(len(b.running)) > b.KVTokens {
		newest := slices.MaxFunc(b.running, func(x, y *Request) int { return x.order - y.order })
		b.release(newest)
		newest.read = newest.Shared
		b.waiting = slices.Insert(b.waiting, 0, newest)
		b.Preemptions++
		preempted = true
	}
	return preempted
}

// byLastStep is a heap of the running requests, the first to end on top.
type byLastStep []*Request

func (h byLastStep) Len() int           { return len(h) }
func (h byLastStep) Less(i, j int) bool { return h[i].lastStep < h[j].lastStep }

func (h byLastStep) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].place, h[j].place = i, j
}

func (h *byLastStep) Push(request any) {
	r := request.(*Request)
	r.place = len(*h)
	*h = append(*h, r)
}

func (h *byLastStep) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
