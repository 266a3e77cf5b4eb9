package load

import (
	"context"
	"iter"
	"sync"
	"time"

	"infercard/internal/results"
)

// builtAhead is how many requests wait ready, so that building one never delays its sending.
const builtAhead = 32

// Open is an open loop: it sends each request when it is due, whatever has become of the others.
type Open struct {
	Schedule Schedule
	// MaxInFlight bounds the backlog. An arrival past it is dropped, which is a failure.
	MaxInFlight int
	Script      Script
	Timing      Timing
}

type arrival struct {
	due  time.Time
	step Step
}

// Drive keeps requests arriving until those of the window have all ended.
func (o Open) Drive(ctx context.Context, r *Recorder) {
	begin := time.Now()
	r.setWindowLength(o.Timing.windowLength())
	r.openWindowAt(begin.Add(o.Timing.warmup()))

	sendArrivals(ctx, r, o.MaxInFlight, func(yield func(arrival) bool) {
		for offset := range o.Schedule.Offsets(o.Timing.warmup(), o.Timing.windowLength().least) {
			if !yield(arrival{due: begin.Add(offset), step: o.Script()}) {
				return
			}
		}
	})
}

// TimeLeft is a guess for a progress line.
func (o Open) TimeLeft(r *Recorder) time.Duration { return o.Timing.timeLeft(r) }

// sendArrivals returns once the level is over.
func sendArrivals(ctx context.Context, r *Recorder, maxInFlight int, arrivals iter.Seq[arrival]) {
	// The level also waits for the next arrival, so that one that is sent late is still measured.
	upcoming := r.newPending()
	r.expect(upcoming, r.origin, "")

	sending, stop := context.WithCancel(ctx)
	built := make(chan arrival, builtAhead)
	var workers sync.WaitGroup
	workers.Go(func() { build(sending, arrivals, built) })
	workers.Go(func() { dispatch(sending, r, maxInFlight, upcoming, built) })
	r.awaitEnd(ctx)
	stop()
	workers.Wait()
}

func build(ctx context.Context, arrivals iter.Seq[arrival], out chan<- arrival) {
	defer close(out)
	for next := range arrivals {
		select {
		case out <- next:
		case <-ctx.Done():
			return
		}
	}
}

// dispatch sleeps until each arrival's own time, so that lateness does not add up.
func dispatch(ctx context.Context, r *Recorder, maxInFlight int, upcoming *pending, arrivals <-chan arrival) {
	var inFlight sync.WaitGroup
	defer inFlight.Wait()
	defer r.release(upcoming)
	idle := make(chan *sender, maxInFlight)
	senders := 0
	for next := range arrivals {
		r.expect(upcoming, next.due, "")
		if !sleep(ctx, time.Until(next.due)) {
			return
		}
		if len(idle) == 0 && senders < maxInFlight {
			idle <- r.newSender()
			senders++
		}
		select {
		case s := <-idle:
			r.expect(s.pending, next.due, next.step.Class)
			inFlight.Go(func() {
				s.sendDue(ctx, next.step, next.due)
				idle <- s
			})
		default:
			r.record(droppedRow(r.at(next.due), next.step.Class), nil)
		}
	}
}

func droppedRow(dueUS int, class string) results.Request {
	return results.Request{
		Class:       class,
		ScheduledUS: dueUS,
		SentUS:      dueUS,
		EndUS:       dueUS,
		Outcome:     results.Dropped,
		Error:       "the backlog was at max_in_flight",
	}
}
