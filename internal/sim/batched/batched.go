// Package batched times the simulator's tokens by predict's model of an engine.
package batched

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"infercard/internal/predict"
	"infercard/internal/sim"
)

// Config gives a simulator the engine's timing and limits.
func Config(config sim.Config, e predict.Engine) sim.Config {
	config.Engine = &engine{epoch: time.Now(), batch: predict.Batch{Engine: e}, replies: map[*predict.Request]*reply{}}
	config.Slots = limitOf(e.Slots)
	config.KVTokens = limitOf(e.KVTokens)
	config.CacheTokens = cmp.Or(config.CacheTokens, config.KVTokens)
	return config
}

func limitOf(limit float64) int {
	if math.IsInf(limit, 1) {
		return 0
	}
	return int(limit)
}

// An engine steps a batch in real time. A step is worked out as it begins, and its tokens are due as it ends.
type engine struct {
	// epoch is 0 on the batch's clock.
	epoch time.Time

	mu      sync.Mutex
	batch   predict.Batch
	replies map[*predict.Request]*reply
	// coming holds the requests that the batch has yet to be given, in order.
	coming     []*predict.Request
	isStepping bool
	// ending counts the requests whose last step is under way. The batch has let them go already.
	ending       int
	promptTokens int
}

// A reply takes the times of a request's tokens to its handler. A slow client never holds up a step.
type reply struct {
	due  []time.Time
	news chan struct{}
	// lag is how long after its step each token comes.
	lag     float64
	started bool
}

func (e *engine) timeOf(seconds float64) time.Time {
	return e.epoch.Add(time.Duration(seconds * float64(time.Second)))
}

func (e *engine) Write(ctx context.Context, work sim.Work, emit func(token int) bool) (finished bool) {
	request := &predict.Request{Input: float64(work.Input), Cached: float64(work.Cached), Output: float64(work.Output)}
	r := &reply{news: make(chan struct{}, 1)}
	e.add(request, r)
	defer e.remove(request)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for token := 0; token < work.Output; {
		select {
		case <-r.news:
		case <-ctx.Done():
			return false
		}
		for _, due := range e.takeDue(r) {
			if !sim.SleepUntil(ctx, timer, due) || !emit(token) {
				return false
			}
			token++
		}
	}
	return true
}

func (e *engine) takeDue(r *reply) []time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	due := r.due
	r.due = nil
	return due
}

func (e *engine) add(request *predict.Request, r *reply) {
	e.mu.Lock()
	defer e.mu.Unlock()
	request.Due = time.Since(e.epoch).Seconds()
	e.replies[request] = r
	e.coming = append(e.coming, request)
	if !e.isStepping {
		e.isStepping = true
		go e.stepUntilIdle()
	}
}

func (e *engine) remove(request *predict.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.replies, request)
	if request.Last == 0 {
		e.coming = slices.DeleteFunc(e.coming, func(other *predict.Request) bool { return other == request })
		e.batch.Remove(request)
	}
}

func (e *engine) stepUntilIdle() {
	for {
		next, more := e.step()
		if !more {
			return
		}
		time.Sleep(time.Until(next))
	}
}

// step begins a step, and returns when the next is due. It goes by the batch's clock, however late it is called.
func (e *engine) step() (next time.Time, more bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	b := &e.batch
	e.ending = 0
	for len(e.coming) > 0 && e.coming[0].Due+b.Delay <= b.Now {
		b.Add(e.coming[0])
		e.coming = e.coming[1:]
	}
	switch {
	case !b.IsIdle():
		ended := b.Advance(b.Now).Ended
		e.ending = len(ended)
		e.giveTokens(b.Running())
		e.giveTokens(ended)
	case len(e.coming) > 0:
		b.Now = e.coming[0].Due + b.Delay
	default:
		e.isStepping = false
	}
	return e.timeOf(b.Now), e.isStepping
}

func (e *engine) giveTokens(requests []*predict.Request) {
	for _, request := range requests {
		r := e.replies[request]
		if !r.started {
			r.started = true
			r.lag = request.First - e.batch.Now
			e.promptTokens += int(request.Input)
		}
		r.due = append(r.due, e.timeOf(e.batch.Now+r.lag))
		select {
		case r.news <- struct{}{}:
		default:
		}
	}
}

func (e *engine) State() sim.State {
	e.mu.Lock()
	defer e.mu.Unlock()
	return sim.State{
		Running:      len(e.batch.Running()) + e.ending,
		Waiting:      e.batch.Waiting(),
		KVUsed:       int(e.batch.Held()),
		Preemptions:  e.batch.Preemptions,
		PromptTokens: e.promptTokens,
	}
}
