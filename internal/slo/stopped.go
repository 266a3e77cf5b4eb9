package slo

import (
	"slices"
	"strings"
	"time"

	"infercard/internal/results"
)

// floorOfStopped is the least that the limit's figure would have been in a level that was stopped: just over
// the limit that was sure to break, if this is of the same delay and no lower a rank. Else it is nil.
func (l Limit) floorOfStopped(f results.Figures) *float64 {
	broken, err := parseLimit(f.Stopped)
	if err != nil {
		return nil
	}
	delay, _, _ := strings.Cut(broken.Figure, "_")
	isNoLowerRank := slices.Index(figures, l.Figure) >= slices.Index(figures, broken.Figure)
	if !strings.HasPrefix(l.Figure, delay) || !isNoLowerRank {
		return nil
	}
	broken.Max += time.Microsecond
	return new(broken.Millis())
}

// Delay is what the limit is on: ttft, itl, tpot or e2e.
func (l Limit) Delay() string {
	delay, _, _ := strings.Cut(l.Figure, "_")
	return delay
}

// Share is the share of the samples that must keep to the limit, such as 0.99.
func (l Limit) Share() float64 {
	shares := map[string]float64{"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99}
	_, rank, _ := strings.Cut(l.Figure, "_")
	return shares[rank]
}
