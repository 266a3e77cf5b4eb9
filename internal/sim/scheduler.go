package sim

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The scheduler is the engine of set times. It admits requests in order while there is a slot and room in the KV cache.
type scheduler struct {
	config       Config
	promptTokens atomic.Int64

	mu          sync.Mutex
	waiting     []*sequence
	running     int
	kvUsed      int
	preemptions int
	prefillFree time.Time // when the prompts being read will be done
}

type sequence struct {
	tokens   int // in the KV cache while it runs
	running  bool
	admitted chan struct{}
}

func (s *scheduler) Write(ctx context.Context, work Work, emit func(token int) bool) (finished bool) {
	seq := s.enqueue(work.Input)
	defer s.release(seq)
	if !seq.await(ctx) {
		return false
	}
	s.promptTokens.Add(int64(work.Input))
	due := s.prefill(work.Input - work.Cached)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for i := range work.Output {
		if i > 0 {
			gap, preempted := s.grow(seq)
			if preempted {
				if !seq.await(ctx) {
					return false
				}
				due = s.prefill(work.Input + i)
			}
			due = due.Add(gap)
		}
		if !SleepUntil(ctx, timer, due) || !emit(i) {
			return false
		}
	}
	return true
}

func (s *scheduler) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return State{
		Running:      s.running,
		Waiting:      len(s.waiting),
		KVUsed:       s.kvUsed,
		Preemptions:  s.preemptions,
		PromptTokens: int(s.promptTokens.Load()),
	}
}

func (s *scheduler) fits(tokens int) bool {
	return s.config.KVTokens == 0 || s.kvUsed+tokens <= s.config.KVTokens
}

func (s *scheduler) hasFreeSlot() bool { return s.config.Slots == 0 || s.running < s.config.Slots }

func (s *scheduler) admitWaiting() {
	for len(s.waiting) > 0 && s.hasFreeSlot() && s.fits(s.waiting[0].tokens) {
		next := s.waiting[0]
		s.waiting = s.waiting[1:]
		s.running++
		s.kvUsed += next.tokens
		next.running = true
		next.admitted <- struct{}{}
	}
}

func (s *scheduler) evict(seq *sequence) {
	if seq.running {
		s.running--
		s.kvUsed -= seq.tokens
		seq.running = false
	} else {
		s.waiting = slices.DeleteFunc(s.waiting, func(other *sequence) bool { return other == seq })
	}
}

// enqueue adds a request. The caller awaits it, and releases it when done.
func (s *scheduler) enqueue(promptTokens int) *sequence {
	s.mu.Lock()
	defer s.mu.Unlock()
	seq := &sequence{tokens: promptTokens, admitted: make(chan struct{}, 1)}
	s.waiting = append(s.waiting, seq)
	s.admitWaiting()
	return seq
}

func (seq *sequence) await(ctx context.Context) bool {
	select {
	case <-seq.admitted:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *scheduler) release(seq *sequence) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evict(seq)
	s.admitWaiting()
}

// prefill books the reading of a prompt, and returns when its first token is due.
func (s *scheduler) prefill(tokens int) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); s.prefillFree.Before(now) {
		s.prefillFree = now
	}
	s.prefillFree = s.prefillFree.Add(time.Duration(tokens) * s.config.Prefill)
	return s.prefillFree.Add(s.config.TTFT)
}

// grow makes room for one more token and returns the time that it takes. If the
// cache is full, the request is preempted: it heads the queue, and must be awaited.
func (s *scheduler) grow(seq *sequence) (gap time.Duration, preempted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gap = s.config.ITL + time.Duration(s.running-1)*s.config.Slowdown
	if s.fits(1) {
		seq.tokens++
		s.kvUsed++
		return gap, false
	}
	s.evict(seq)
	seq.tokens++
	s.preemptions++
	s.waiting = slices.Insert(s.waiting, 0, seq)
	return gap, true
}
