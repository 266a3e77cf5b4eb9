package slo

import (
	"infercard/internal/results"
)

// stallFactor is how far above the other requests a slow one must be to look like a stall.
const stallFactor = 2

// HangsOnAStall reports whether a level fails only by one or two requests that were far slower than the rest.
func (s SLO) HangsOnAStall(f results.Figures) bool {
	verdict, _ := s.Judge(f)
	if verdict != Fail || FailsAnySLO(f) || f.Stopped != "" {
		return false
	}
	for _, limit := range s {
		value := results.OrZero(limit.Value(f))
		if value > limit.Millis() && !limit.isBrokenByAStall(value, f) {
			return false
		}
	}
	return true
}

func (l Limit) isBrokenByAStall(value float64, f results.Figures) bool {
	rest := Limit{Figure: l.Delay() + "_" + rankBelowSlowestTwo(results.OrZero(f.Requests))}.Value(f)
	return rest != nil && *rest <= l.Millis() && value >= stallFactor*(*rest)
}

// rankBelowSlowestTwo is the highest stored percentile that the two slowest requests do not touch.
func rankBelowSlowestTwo(requests int) string {
	switch {
	case requests > 200:
		return "p99"
	case requests > 40:
		return "p95"
	case requests > 20:
		return "p90"
	}
	return "p50"
}
