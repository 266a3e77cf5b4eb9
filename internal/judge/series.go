package judge

import (
	"math"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Series is a profile's levels at one batch size, from the lightest load.
type Series struct {
	Levels   []Level
	Capacity Capacity
}

// NewSeries takes at least one level.
func NewSeries(levels []Level) Series {
	outcomes := make([]Outcome, len(levels))
	for i := range levels {
		outcomes[i] = Outcome{Load: levels[i].point.Load, Verdict: levels[i].Verdict}
	}
	return Series{Levels: levels, Capacity: CapacityOf(outcomes)}
}

// Under gives the series as it stands under other limits.
func (s Series) Under(limits slo.SLO) Series {
	levels := make([]Level, len(s.Levels))
	for i, level := range s.Levels {
		levels[i] = level.Under(limits)
	}
	return NewSeries(levels)
}

// Batch is 0 but for embeddings.
func (s Series) Batch() int { return results.OrZero(s.Levels[0].Batch) }

// LeftOut is the percentage of requests that did not fit, rounded up to a tenth.
// Servers that differ in it did other work.
func (s Series) LeftOut() float64 {
	return math.Ceil(1000*results.OrZero(s.Levels[0].LeftOutShare)) / 10
}

// MaxLoad gives the capacity its published names.
func (s Series) MaxLoad() MaxLoad { return s.Capacity.AsMaxLoad(s.Levels[0].Load()) }

// AtCapacity is the level at the highest load within the SLO, or nil where none passed.
func (s Series) AtCapacity() *Level {
	if !s.Capacity.Known || s.Capacity.At < 0 {
		return nil
	}
	return &s.Levels[s.Capacity.At]
}

// Points gives the levels for ranking and comparing, here and in the browser.
func (s Series) Points() []Point {
	points := make([]Point, len(s.Levels))
	for i := range s.Levels {
		points[i] = s.Levels[i].point.rounded()
	}
	return points
}

// pointsOf leaves them unrounded.
func pointsOf(levels []Level) []Point {
	points := make([]Point, len(levels))
	for i := range levels {
		points[i] = levels[i].point
	}
	return points
}

// Peak is the level of the highest throughput, whatever its latency, or nil.
func Peak(levels []Level) *Level {
	if at := peakOf(pointsOf(levels)).At; at >= 0 {
		return &levels[at]
	}
	return nil
}
