package load

import (
	"slices"

	"infercard/internal/slo"
)

const (
	// MaxLadder is the top of the automatic ladder.
	MaxLadder = 4096
	// Repeats is how often a search measures a level that is close to a limit.
	Repeats = 3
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
	// Given is measured whole. If it is empty, the ladder climbs by itself.
	Given  []float64
	Search bool
}

// Next returns the load to measure now, or false when the profile is done.
func (l Ladder) Next(known []Known) (load float64, ok bool) {
	find := func(load float64) int {
		return slices.IndexFunc(known, func(k Known) bool { return k.Load == load })
	}
	capacity := capacityOf(known)
	for _, load := range l.rungs(known, capacity) {
		if find(load) < 0 {
			return load, true
		}
	}
	if !l.Search {
		return 0, false
	}
	// A midpoint that is known but inside the bracket has no verdict, and ends the bisection.
	if load, ok := midpoint(capacity); ok && find(load) < 0 {
		return load, true
	}
	for _, load := range []float64{capacity.Max, capacity.FirstFail} {
		if i := find(load); i >= 0 && known[i].Close && known[i].Repeats < Repeats {
			return load, true
		}
	}
	return 0, false
}

func capacityOf(known []Known) slo.Capacity {
	points := make([]slo.Point, len(known))
	for i, k := range known {
		points[i] = k.Point
	}
	return slo.CapacityOf(points)
}

// rungs is 1, 4, 16 and then doubles, up to one rung past the first failure.
// It also stops at a rung with no verdict: climbing blind could last for hours.
func (l Ladder) rungs(known []Known, capacity slo.Capacity) []float64 {
	if len(l.Given) > 0 {
		return l.Given
	}
	var rungs []float64
	for load := 1.0; load <= MaxLadder; load *= 2 {
		if load == 2 || load == 8 {
			continue
		}
		rungs = append(rungs, load)
		pastFailure := capacity.FirstFail > 0 && len(rungs) > 1 && rungs[len(rungs)-2] >= capacity.FirstFail
		if pastFailure || slices.ContainsFunc(known, func(k Known) bool { return k.Load == load && k.Verdict == slo.Unknown }) {
			break
		}
	}
	return rungs
}

// midpoint bisects to a gap of 4 users, or of 1 below 40.
func midpoint(c slo.Capacity) (load float64, ok bool) {
	gap := 4.0
	if c.Max < 40 {
		gap = 1
	}
	return float64(int(c.Max+c.FirstFail) / 2), c.FirstFail-c.Max > gap
}
