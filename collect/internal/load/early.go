package load

import (
	"math"
	"time"

	"infercard/internal/slo"
)

// TickLength is how often a level that may end early is looked at.
const TickLength = 500 * time.Millisecond

const (
	// leastBeforeStop leaves a stopped level enough readings to show why it failed.
	leastBeforeStop = 5 * time.Second
	// mostGrowth bounds a window's samples where their number is not known: their rate is taken never to triple.
	mostGrowth = 3
	// A median is clearly lost once this share of so many samples are late.
	clearlyLate   = 0.9
	fewestSamples = 50
	// A shortened window is this part of the whole. Past the second share, closing it saves too little.
	shortShare       = 1.0 / 6
	latestShortShare = 0.5
	// A sample is near its limit from these shares of it. Tails move more from one window to the next.
	nearMedian = 0.9
	nearTail   = 0.7
	// fewErrors can be bad luck.
	fewErrors = 2
)

// An EarlyEnd is the rule that ends a level before its window does.
type EarlyEnd struct {
	// Limits is nil for a level that is measured whole.
	Limits slo.SLO
	// TPOTForGaps is for a server whose chunks are not known to be its tokens.
	TPOTForGaps bool
	// MayShorten lets a level that is far inside every limit close its window.
	MayShorten bool
	// ShortensAnyPass does so even near a limit, for a trial that only screens.
	ShortensAnyPass bool
	// Cycle is the time from one of a user's requests to the next.
	Cycle time.Duration
	// Rate is an open loop's, and TraceRequests a trace's. Either tells how many requests the window will have.
	Rate          float64
	TraceRequests int
}

// A Tally counts what a level's window has shown so far, requests in flight included.
type Tally struct {
	Elapsed, Length time.Duration
	Started, Failed int
	// Counts has one for each limit.
	Counts []Count
}

// A Count is the samples of one delay: all that are known, those near the limit or past it, and those past it.
type Count struct{ Seen, Near, Late int }

// NearFrom is the delay from which a sample counts as near the limit.
func (e EarlyEnd) NearFrom(limit slo.Limit) time.Duration {
	switch {
	case e.ShortensAnyPass:
		return limit.Max
	case limit.Share() == 0.5:
		return time.Duration(nearMedian * float64(limit.Max))
	}
	return time.Duration(nearTail * float64(limit.Max))
}

// Stop returns the limit that is sure to break, or slo.Errors, or nothing while the level may still pass.
func (e EarlyEnd) Stop(t Tally) string {
	if t.Elapsed < leastBeforeStop {
		return ""
	}
	growth := mostGrowth * float64(t.Length) / float64(t.Elapsed)
	mostRequests := growth * float64(t.Started)
	if planned := math.Ceil(e.Rate*t.Length.Seconds()) + float64(e.TraceRequests); planned > 0 {
		mostRequests = planned
	}
	if t.Failed > fewErrors && float64(t.Failed) > slo.MaxFailedShare*mostRequests {
		return slo.Errors
	}
	for i, limit := range e.Limits {
		count := t.Counts[i]
		mostSamples := mostRequests
		if limit.Delay() == "itl" {
			mostSamples = growth * float64(count.Seen)
		}
		// With so many late, both of the ranks between which the percentile lies are late.
		enoughLate := mostSamples - math.Floor(limit.Share()*(mostSamples-1))
		isCertain := count.Late > fewErrors && float64(count.Late) >= enoughLate
		if isCertain || e.isClearlyLost(t, count) {
			return slo.SLO{limit}.String()
		}
	}
	return ""
}

// isClearlyLost is for a median, whose failure is never certain early. A trace may change at any moment.
func (e EarlyEnd) isClearlyLost(t Tally, count Count) bool {
	isSteady := e.TraceRequests == 0 && t.Elapsed >= e.shortLength(t)
	return isSteady && count.Seen >= fewestSamples && float64(count.Late) >= clearlyLate*float64(count.Seen)
}

func (e EarlyEnd) shortLength(t Tally) time.Duration {
	return max(time.Duration(shortShare*float64(t.Length)), min(e.Cycle, t.Length/3))
}

// Shorten reports whether the window may close now. A trace's never does, as every speed must send the same requests.
func (e EarlyEnd) Shorten(t Tally) bool {
	isInTime := t.Elapsed >= e.shortLength(t) && float64(t.Elapsed) <= latestShortShare*float64(t.Length)
	if !e.MayShorten || !isInTime || t.Failed > 0 || e.TraceRequests > 0 {
		return false
	}
	for i, limit := range e.Limits {
		count := t.Counts[i]
		allowed := 0.8 * (1 - limit.Share()) * float64(count.Seen)
		if count.Seen == 0 || float64(count.Near) > allowed {
			return false
		}
	}
	return true
}
