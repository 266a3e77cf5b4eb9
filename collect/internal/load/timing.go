package load

import (
	"cmp"
	"time"
)

// DefaultDuration is the shortest automatic window.
const DefaultDuration = 60 * time.Second

// Timing sets the warm-up and the window of a model that runs for a time.
type Timing struct {
	// RequestTime is how long one request is expected to take.
	RequestTime time.Duration
	// Least is the shortest automatic window.
	Least time.Duration
	// Warmup and Duration, where set, replace the automatic rules.
	Warmup, Duration *time.Duration
}

// Doubled makes the window twice as long, so many times over.
func (t Timing) Doubled(times int) Timing {
	t.Least <<= times
	if t.Duration != nil {
		t.Duration = new(*t.Duration << times)
	}
	return t
}

func (t Timing) warmup() time.Duration {
	if t.Warmup != nil {
		return *t.Warmup
	}
	return t.RequestTime
}

func (t Timing) windowLength() windowLength {
	if t.Duration != nil {
		return windowLength{least: *t.Duration}
	}
	return windowLength{least: cmp.Or(t.Least, DefaultDuration), stretches: true}
}

// timeLeft allows one request's time for those that are in flight when the window closes.
func (t Timing) timeLeft(r *Recorder) time.Duration {
	if untilClose, isSet := r.untilWindowCloses(); isSet {
		return max(0, untilClose+t.RequestTime)
	}
	warmupLeft := max(0, t.RequestTime-time.Since(r.origin))
	return warmupLeft + t.windowLength().least + t.RequestTime
}
