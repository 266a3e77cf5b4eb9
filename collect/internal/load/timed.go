package load

import (
	"context"
	"time"

	"infercard/internal/workload"
)

// leadTime lets a trace's first requests be built before any is due.
const leadTime = 250 * time.Millisecond

// Timed is an open loop that sends a trace's requests at their own times, sped up.
type Timed struct {
	Prompts     workload.Prompts
	Write       Writer
	Speed       float64
	MaxInFlight int
	// Warmup is in the trace's own time, so that every speed judges the same requests.
	Warmup time.Duration
	// Usual, if set, replays the trace round after round, for an Ending to close. A short trace can so build a queue.
	Usual time.Duration
}

// Drive closes the window with the last request's sending, and waits for every reply.
func (t Timed) Drive(ctx context.Context, r *Recorder) {
	begin := time.Now().Add(leadTime)
	dueAt := func(recorded time.Duration) time.Time {
		return begin.Add(time.Duration(float64(recorded) / t.Speed))
	}
	span := t.Prompts.Span()
	// The next round follows after the mean gap between two requests.
	round := max(time.Millisecond, span+span/time.Duration(max(1, t.Prompts.TimedRequests()-1)))
	if t.Usual > 0 {
		r.setWindowLength(windowLength{least: t.Usual, roundsFrom: r.at(begin), round: dueAt(round).Sub(begin)})
		r.openWindowAt(dueAt(t.Warmup))
	} else {
		r.setWindow(dueAt(t.Warmup), dueAt(span).Add(time.Microsecond))
	}
	sendArrivals(ctx, r, t.MaxInFlight, func(yield func(arrival) bool) {
		prompts := t.Prompts
		for from := time.Duration(0); from == 0 || t.Usual > 0; from += round {
			for recorded, prompt := range prompts.Timed() {
				if !yield(arrival{due: dueAt(from + recorded), step: t.Write(prompt)}) {
					return
				}
			}
			prompts.Salt++ // so that no round finds the last one's prompts in the cache
		}
	})
}

// TimeLeft is the time until the last request is sent.
func (t Timed) TimeLeft(r *Recorder) time.Duration {
	left, _ := r.untilWindowCloses()
	return max(0, left)
}
