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
}

// Drive closes the window with the last request's sending, and waits for every reply.
func (t Timed) Drive(ctx context.Context, r *Recorder) {
	begin := time.Now().Add(leadTime)
	dueAt := func(recorded time.Duration) time.Time {
		return begin.Add(time.Duration(float64(recorded) / t.Speed))
	}
	r.setWindow(dueAt(t.Warmup), dueAt(t.Prompts.Span()).Add(time.Microsecond))
	sendArrivals(ctx, r, t.MaxInFlight, func(yield func(arrival) bool) {
		for recorded, prompt := range t.Prompts.Timed() {
			if !yield(arrival{due: dueAt(recorded), step: t.Write(prompt)}) {
				return
			}
		}
	})
}

// TimeLeft is the time until the last request is sent.
func (t Timed) TimeLeft(r *Recorder) time.Duration {
	left, _ := r.untilWindowCloses()
	return left
}
