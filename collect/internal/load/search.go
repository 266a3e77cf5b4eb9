package load

import (
	"math"
	"slices"

	"infercard/internal/slo"
)

const (
	// MaxLadder is the top of a ladder that climbs by itself, in users or requests a second.
	MaxLadder = 4096
	// Repeats is how often a search measures a level that is close to a limit.
	Repeats = 3
	// slowestRate ends a search of rates in which none passes.
	slowestRate = 0.05
)

// Known is a load that has been measured.
type Known struct {
	slo.Point
	Repeats int
	// Close is set when noise could flip the verdict.
	Close bool
}

// A Ladder picks a profile's loads. It keeps no state: the next load follows from
// what is known, so a resumed run, or a verdict that repeats have flipped, needs
// no special case.
type Ladder struct {
	// Given is measured whole, lightest first. If it is empty, the ladder climbs by itself.
	Given  []float64
	Search bool
	// Rates means that loads are requests a second, and not users.
	Rates bool
}

// Next returns the load to measure now, or false when the profile is done.
func (l Ladder) Next(known []Known) (load float64, ok bool) {
	capacity := capacityOf(known)
	for _, load := range l.rungs(known, capacity) {
		if find(known, load) == nil {
			return load, true
		}
	}
	if !l.Search {
		return 0, false
	}
	// A midpoint that is known but inside the bracket has no verdict, and ends the bisection.
	if load, ok := l.midpoint(capacity); ok && find(known, load) == nil {
		return load, true
	}
	for _, load := range []float64{capacity.Max, capacity.FirstFail} {
		if k := find(known, load); k != nil && k.Close && k.Repeats < Repeats {
			return load, true
		}
	}
	return 0, false
}

func find(known []Known, load float64) *Known {
	if i := slices.IndexFunc(known, func(k Known) bool { return k.Load == load }); i >= 0 {
		return &known[i]
	}
	return nil
}

func capacityOf(known []Known) slo.Capacity {
	points := make([]slo.Point, len(known))
	for i, k := range known {
		points[i] = k.Point
	}
	return slo.CapacityOf(points)
}

// rungs is 1, 4, 16 and then doubles, up to one rung past the first failure. A search
// doubles on from a given list until a failure, and so do rates, whose overload is slow to drain.
// Both stop at a rung with no verdict: climbing blind could last for hours.
func (l Ladder) rungs(known []Known, capacity slo.Capacity) []float64 {
	rungs, ownClimb := slices.Clone(l.Given), len(l.Given) == 0
	if ownClimb {
		rungs = []float64{1}
	}
	for ownClimb || l.Search {
		top := rungs[len(rungs)-1]
		next, failed := 2*top, top
		if ownClimb && !l.Rates {
			next, failed = max(next, min(4*top, 16)), append([]float64{0}, rungs...)[len(rungs)-1]
		}
		if k := find(known, top); k == nil || k.Verdict == slo.Unknown || next > MaxLadder || capacity.FirstFail > 0 && failed >= capacity.FirstFail {
			break
		}
		rungs = append(rungs, next)
	}
	return rungs
}

// midpoint bisects users to a gap of 4, or of 1 below 40.
func (l Ladder) midpoint(c slo.Capacity) (load float64, ok bool) {
	middle, gap := (c.Max+c.FirstFail)/2, c.FirstFail-c.Max
	switch {
	case l.Rates:
		scale := math.Pow10(2 - int(math.Floor(math.Log10(max(middle, slowestRate))))) // three digits
		return math.Round(middle*scale) / scale, gap > slo.RateGap*c.Max && middle >= slowestRate
	case c.Max < 40:
		return math.Floor(middle), gap > 1
	}
	return math.Floor(middle), gap > slo.UserGap
}
