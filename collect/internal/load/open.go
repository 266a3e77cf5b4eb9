package load

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// builtAhead is how many requests wait ready, so that building one never delays its sending.
const builtAhead = 32

// A Schedule says when an open loop's requests are due.
type Schedule struct {
	// Rate is in requests a second.
	Rate    float64
	Poisson bool
	Seed    int
	// MaxInFlight bounds the backlog. An arrival past it is dropped, which is a failure.
	MaxInFlight int
}

// between returns the arrivals from one offset to another. Poisson arrivals, given
// their number, are uniform; fixing that number makes the offered rate exact.
// It is rounded up, so that a rate never passes without having been offered.
func (s Schedule) between(block int, from, to time.Duration) []time.Duration {
	random := rand.New(rand.NewPCG(uint64(s.Seed), uint64(block)))
	due := make([]time.Duration, int(math.Ceil(s.Rate*(to-from).Seconds()-1e-9)))
	for i := range due {
		place := (float64(i) + 0.5) / float64(len(due))
		if s.Poisson {
			place = random.Float64()
		}
		due[i] = from + time.Duration(place*float64(to-from))
	}
	slices.Sort(due)
	return due
}

type arrival struct {
	due     time.Time
	request llm.Request
	prompt  llm.Prompt
}

// arrivals builds the warm-up's requests, then a window's, and more of the same until ctx ends.
func (r *Run) arrivals(ctx context.Context, begin time.Time, warmup time.Duration, out chan<- arrival) {
	defer close(out)
	index := 0
	for block, from, to := 0, time.Duration(0), warmup; ctx.Err() == nil; block, from, to = block+1, to, to+r.window.length {
		for _, offset := range r.level.Open.between(block, from, to) {
			request, prompt := r.level.Request(index)
			select {
			case out <- arrival{begin.Add(offset), request, prompt}:
				index++
			case <-ctx.Done():
				return
			}
		}
	}
}

// openLoop sends each request when it is due, whatever has become of the others.
// Deadlines are absolute, so lateness does not add up.
func (r *Run) openLoop(ctx context.Context, ready <-chan arrival) {
	var sending sync.WaitGroup
	defer sending.Wait()
	idle, made := make(chan *sender, r.level.Open.MaxInFlight), 0
	for next := range ready {
		if r.expect(r.at(next.due)); !sleep(ctx, time.Until(next.due)) {
			continue // until the builder has seen the end too
		}
		if len(idle) == 0 && made < cap(idle) {
			idle <- r.newSender(made)
			made++
		}
		select {
		case s := <-idle:
			r.begin(s.id, false, r.at(next.due))
			sending.Go(func() {
				s.send(ctx, next.request, next.prompt, next.due)
				idle <- s
			})
		default:
			due := r.at(next.due)
			r.finish(noSender, results.Request{ScheduledUS: due, SentUS: due, EndUS: due, Outcome: results.Dropped, Error: "the backlog was at max_in_flight"}, nil)
		}
	}
}

const (
	noSender = -1
	// upcoming holds the place of the arrival that is next, so that a late one is still waited for.
	upcoming = -2
)

func (r *Run) expect(due int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sending[upcoming] = due; r.window.phase(due) == results.Tail {
		r.signal()
	}
}
