package load

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// A Schedule says when an open loop's requests are due.
type Schedule struct {
	// Rate is in requests a second.
	Rate    float64
	Poisson bool
	Seed    int
	// Block, if longer than the window, is the time over which the number of arrivals is exact.
	Block time.Duration
}

// Offsets yields the warm-up's arrivals, then a window's, and more windows' without end.
//
// The warm-up copies the end of the window. So the work that it leaves to be done in
// the window equals that which the window leaves, and no more is served than was offered.
func (s Schedule) Offsets(warmup, window time.Duration) iter.Seq[time.Duration] {
	window = max(window, s.Block)
	return func(yield func(time.Duration) bool) {
		windowsInWarmup := (warmup + window - 1) / window
		for block := 1 - int(windowsInWarmup); ; block++ {
			from := warmup + time.Duration(block-1)*window
			for _, offset := range s.between(max(1, block), from, from+window) {
				if offset >= 0 && !yield(offset) {
					return
				}
			}
		}
	}
}

// between returns the arrivals from one offset to another. Poisson arrivals, given
// their number, are uniform; fixing that number makes the offered rate exact.
// It is rounded up, so that a rate never passes without having been offered.
func (s Schedule) between(block int, from, to time.Duration) []time.Duration {
	const roundingSlack = 1e-9
	span := to - from
	count := int(math.Ceil(s.Rate*span.Seconds() - roundingSlack))
	random := rand.New(rand.NewPCG(uint64(s.Seed), uint64(block)))

	due := make([]time.Duration, count)
	for i := range due {
		place := (float64(i) + 0.5) / float64(count)
		if s.Poisson {
			place = random.Float64()
		}
		due[i] = from + time.Duration(place*float64(span))
	}
	slices.Sort(due)
	return due
}
