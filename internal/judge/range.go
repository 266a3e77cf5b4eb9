package judge

import (
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

const (
	// leastScatter is the share by which a capacity may move from one measurement to the next, however long they are.
	leastScatter = 0.03
	// randomScatter is what random arrivals add to that, times the root of the number of requests.
	randomScatter = 2.0
)

func scatterOf(l results.Level) float64 {
	requests := float64(results.OrZero(l.Requests))
	if l.LoadKind().SetsInFlight || requests == 0 {
		return leastScatter
	}
	return leastScatter + randomScatter/math.Sqrt(max(requests, EnoughForPercentiles))
}

// rangeOf gives the loads between which the true capacity should lie: from a little below the last pass to a little
// above the first fail. It is zero unless there are both.
func rangeOf(points []Point, c Capacity) [2]float64 {
	if c.Max == 0 || c.FirstFail == 0 {
		return [2]float64{}
	}
	scatter := points[c.At].Scatter
	return [2]float64{c.Max * (1 - scatter), c.FirstFail * (1 + scatter)}
}

// Range is the one that the levels leave open, as it is printed. It is nil without both a pass and a fail.
func (s Series) Range(kind results.LoadKind) *[2]float64 {
	open := rangeOf(pointsOf(s.Levels), s.Capacity)
	switch {
	case open[1] == 0:
		return nil
	case kind.Whole:
		return &[2]float64{math.Round(open[0]), math.Ceil(open[1]) - 1}
	}
	return &[2]float64{figure.Digits(open[0], 3), figure.Digits(open[1], 3)}
}

// gains gives how many times its throughput an entry has at each end of its range. More load brings no more throughput
// than was measured at the first fail.
func (e Entry) gains(s Standing) (least, most float64) {
	open := rangeOf(e.Levels, s.Capacity)
	if open[1] == 0 {
		return 1, 1
	}
	most = open[1] / s.Max
	failed := e.Levels[slices.IndexFunc(e.Levels, func(p Point) bool { return p.Load == s.FirstFail })]
	if failed.TokS > 0 {
		most = min(most, max(1, failed.TokS/s.TokS)*open[1]/s.FirstFail)
	}
	return open[0] / s.Max, most
}
