package search

import (
	"math"
	"slices"

	"infercard/internal/judge"
	"infercard/internal/results"
)

const (
	// repeatsNearLimit is how often a search measures a level whose verdict noise could flip.
	repeatsNearLimit = 3
	// slowestRate ends a search of rates in which none passes.
	slowestRate = 0.05
)

// A Ladder picks a profile's loads. It keeps no state: the next load follows from
// what is measured, so a resumed run, or a verdict that repeats have flipped, needs
// no special case.
type Ladder struct {
	// Given is measured whole, lightest first. If it is empty, the ladder climbs by itself.
	Given  []float64
	Search bool
	Kind   results.LoadKind
}

// Next returns the load to measure now, or false when the profile is done.
func (l Ladder) Next(measured []Measured) (load float64, ok bool) {
	capacity := CapacityOf(measured)
	for _, m := range measured {
		if l.mayBeUnlucky(m, measured, capacity) {
			return m.Load, true
		}
	}
	for _, rung := range l.rungs(measured, capacity) {
		if find(measured, rung) == nil {
			return rung, true
		}
	}
	if !l.Search {
		return 0, false
	}
	// A midpoint that was measured and is still inside the bracket has no verdict, and ends the bisection.
	middle, worthMeasuring := l.midpoint(capacity)
	if worthMeasuring && find(measured, middle) == nil {
		return middle, true
	}
	for _, edge := range []float64{capacity.Max, capacity.FirstFail} {
		m := find(measured, edge)
		if m != nil && m.NearLimit && m.Repeats < repeatsNearLimit {
			return edge, true
		}
	}
	return 0, false
}

// mayBeUnlucky picks a level to measure again, so that no one stall or error decides the capacity.
func (l Ladder) mayBeUnlucky(m Measured, measured []Measured, capacity judge.Capacity) bool {
	isAboveAFail := capacity.FirstFail > 0 && m.Load > capacity.FirstFail
	switch {
	case isAboveAFail:
		return false
	case m.StrayErrors:
		return true
	case m.Repeats == 2:
		return m.Split
	case m.Repeats > 2 || m.Verdict != judge.Fail:
		return false
	}
	isBelowAPass := slices.ContainsFunc(measured, func(other Measured) bool {
		return other.Load > m.Load && other.Verdict == judge.Pass && other.level.IsWhole()
	})
	endsTheClimb := l.picksItsOwnUsers() && m.Load == 1
	misleadsTheSearch := l.Search && m.Stalled
	return isBelowAPass || endsTheClimb || misleadsTheSearch
}

func find(measured []Measured, load float64) *Measured {
	i := slices.IndexFunc(measured, func(m Measured) bool { return m.Load == load })
	if i < 0 {
		return nil
	}
	return &measured[i]
}

// CapacityOf is the highest pass and the first fail so far.
func CapacityOf(measured []Measured) judge.Capacity {
	points := make([]judge.Outcome, len(measured))
	for i, m := range measured {
		points[i] = m.Outcome
	}
	return judge.CapacityOf(points)
}

// rungs lists the loads to measure before any bisection, as far as the measured ones show them.
func (l Ladder) rungs(measured []Measured, capacity judge.Capacity) []float64 {
	rungs := slices.Clone(l.Given)
	if len(rungs) == 0 {
		rungs = []float64{1}
	} else if !l.Search {
		return rungs
	}
	for {
		top := rungs[len(rungs)-1]
		next := l.rungAbove(top)
		// With no verdict to stop it, a climb could go on for hours.
		atTop := find(measured, top)
		hasVerdict := atTop != nil && atTop.Verdict != judge.Unknown
		if !hasVerdict || next > l.Kind.Ceiling || l.isHighEnough(rungs, capacity) {
			return rungs
		}
		rungs = append(rungs, next)
	}
}

func (l Ladder) picksItsOwnUsers() bool { return len(l.Given) == 0 && l.Kind.Whole }

// rungAbove doubles, but for the automatic ladder of users, which begins 1, 4, 16.
func (l Ladder) rungAbove(load float64) float64 {
	if l.picksItsOwnUsers() && load < 16 {
		return 4 * load
	}
	return 2 * load
}

// isHighEnough ends a climb at the first failure. The automatic ladder of users goes one rung
// further, to show the overload, unless one user is too many. Rates do not, as their overload is slow to drain.
func (l Ladder) isHighEnough(rungs []float64, capacity judge.Capacity) bool {
	if capacity.FirstFail == 0 {
		return false
	}
	last := len(rungs) - 1
	if l.picksItsOwnUsers() && capacity.FirstFail > 1 {
		return last > 0 && rungs[last-1] >= capacity.FirstFail
	}
	return rungs[last] >= capacity.FirstFail
}

// midpoint is the load between the highest pass and the lowest fail, and whether they are still too far apart.
func (l Ladder) midpoint(c judge.Capacity) (load float64, worthMeasuring bool) {
	middle := (c.Max + c.FirstFail) / 2
	gap := c.FirstFail - c.Max
	switch {
	case !l.Kind.Whole:
		return l.Kind.Round(middle), gap > judge.RateGap*c.Max && middle >= slowestRate
	case c.Max < judge.FewUsers:
		return math.Floor(middle), gap > 1
	case !l.Kind.SetsInFlight:
		return math.Floor(middle), !c.IsExact(l.Kind.Step)
	}
	return math.Floor(middle), gap > l.Kind.Step
}
