package slo

import (
	"slices"
	"strings"
	"time"

	"infercard/internal/results"
)

// floorsOfStopped gives the least that figures would have been in a level that was stopped: just over the limit
// that was sure to break, for those of the same delay and no lower a rank. A mean has no such floor.
func floorsOfStopped(f results.Figures) map[string]float64 {
	floors := map[string]float64{}
	broken, err := parseLimit(f.Stopped)
	if err != nil {
		return floors
	}
	broken.Max += time.Microsecond
	for _, figure := range figures[slices.Index(figures, broken.bareFigure()):] {
		if strings.HasPrefix(figure, broken.Delay()) && (Limit{Figure: figure}).Share() > 0 {
			floors[results.InClass(broken.Class(), figure)] = broken.Millis()
		}
	}
	return floors
}

// Delay is what the limit is on: ttft, itl, tpot or e2e.
func (l Limit) Delay() string {
	delay, _, _ := strings.Cut(l.bareFigure(), "_")
	return delay
}

// Share is the share of the samples that must keep to the limit, such as 0.99. It is 0 for a mean.
func (l Limit) Share() float64 {
	shares := map[string]float64{"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99}
	_, rank, _ := strings.Cut(l.bareFigure(), "_")
	return shares[rank]
}
