package load

import (
	"context"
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

	// The level also waits for the next arrival, so that one that is sent late is still measured.
	upcoming := r.newPending()
	r.expect(upcoming, begin)

	sending, stop := context.WithCancel(ctx)
	arrivals := make(chan arrival, builtAhead)
	var workers sync.WaitGroup
	workers.Go(func() { o.build(sending, begin, arrivals) })
	workers.Go(func() { o.dispatch(sending, r, upcoming, arrivals) })
	r.awaitEnd(ctx)
	stop()
	workers.Wait()
}

// TimeLeft is a guess for a progress line.
func (o Open) TimeLeft(r *Recorder) time.Duration { return o.Timing.timeLeft(r) }

func (o Open) build(ctx context.Context, begin time.Time, out chan<- arrival) {
	defer close(out)
	index := 0
	for offset := range o.Schedule.offsets(o.Timing.warmup(), o.Timing.windowLength().least) {
		next := arrival{due: begin.Add(offset), step: o.Script(index)}
		select {
		case out <- next:
			index++
		case <-ctx.Done():
			return
		}
	}
}

// dispatch sleeps until each arrival's own time, so that lateness does not add up.
func (o Open) dispatch(ctx context.Context, r *Recorder, upcoming *pending, arrivals <-chan arrival) {
	var inFlight sync.WaitGroup
	defer inFlight.Wait()
	idle := make(chan *sender, o.MaxInFlight)
	senders := 0
	for next := range arrivals {
		r.expect(upcoming, next.due)
		if !sleep(ctx, time.Until(next.due)) {
			return
		}
		if len(idle) == 0 && senders < o.MaxInFlight {
			idle <- r.newSender()
			senders++
		}
		select {
		case s := <-idle:
			r.expect(s.pending, next.due)
			inFlight.Go(func() {
				s.sendDue(ctx, next.step, next.due)
				idle <- s
			})
		default:
			r.record(droppedRow(r.at(next.due)), nil)
		}
	}
}

func droppedRow(dueUS int) results.Request {
	return results.Request{
		ScheduledUS: dueUS,
		SentUS:      dueUS,
		EndUS:       dueUS,
		Outcome:     results.Dropped,
		Error:       "the backlog was at max_in_flight",
	}
}
