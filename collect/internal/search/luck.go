package search

import (
	"math"
	"slices"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// nearLimitShare is how far from its limit a figure may be for noise to flip the verdict.
const nearLimitShare = 0.1

// stallFactor is how far above the other requests a slow one must be to look like a stall.
const stallFactor = 2

// isNearLimit reports whether noise could flip the verdict.
func isNearLimit(f results.Figures, limits slo.SLO) bool {
	return slices.ContainsFunc(limits, func(limit slo.Limit) bool {
		return math.Abs(results.OrNaN(limit.Used(f))-1) <= nearLimitShare
	})
}

// hangsOnAStall reports whether a level fails only by one or two requests that were far slower than the rest.
func hangsOnAStall(level judge.Level, limits slo.SLO) bool {
	f := level.Figures
	if level.Verdict != judge.Fail || slo.FailsAnySLO(f) || f.Stopped != "" {
		return false
	}
	for _, limit := range limits {
		value := results.OrZero(limit.Value(f))
		if value > limit.Millis() && !isBrokenByAStall(limit, value, f) {
			return false
		}
	}
	return true
}

func isBrokenByAStall(l slo.Limit, value float64, f results.Figures) bool {
	rest := slo.Limit{Figure: l.Delay() + "_" + rankBelowSlowestTwo(results.OrZero(f.Requests))}.Value(f)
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
