// Package search picks the load of a profile's next level, and how long that must last, from the levels that are
// stored. It needs no server, and keeps no state: a resumed run, or a verdict that has flipped, is no special case.
package search

import (
	"slices"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Precision says how much evidence a search wants. Lengths are in windows: a minute, or the plan's own.
type Precision struct {
	// Gap is the most that is left between the last pass and the first fail, as a share of the load.
	Gap float64
	// Stride is the most that a load is multiplied by, where nothing says that the limit is near.
	Stride float64
	// Steering is how long any pass must last, Answer how long the last one must, and Cap how long any level may.
	Steering, Answer, Cap float64
	// Curve is the number of passing levels that are wanted.
	Curve int
}

var (
	// Usual is long enough to meet a stall that comes every minute and a half.
	Usual = Precision{Gap: judge.RateGap, Stride: 4, Answer: 1.75, Cap: 8, Curve: 4}
	// ofRandomRate waits longer, as nothing holds back an open loop's rare bursts.
	ofRandomRate = Precision{Gap: judge.RateGap, Stride: 4, Answer: 5, Cap: 8, Curve: 4}
	// Thorough also measures its fails whole, and goes on past the first.
	Thorough = Precision{Gap: judge.RateGap / 2, Stride: 2, Steering: 1, Answer: 6, Cap: 16, Curve: 6}
	// ofSetLength gathers its evidence by repeats. It climbs gently, as it cannot stop an overload.
	ofSetLength = Precision{Gap: judge.RateGap, Stride: 2, Steering: 1, Answer: 3, Cap: 8, Curve: 4}
	ofRound     = Precision{Gap: judge.RateGap, Stride: 4, Answer: 1, Cap: 1}
	ofScreening = Precision{Gap: judge.RateGap, Stride: 4, Cap: 1}
)

// A Choice is the next level to measure.
type Choice struct {
	Load float64
	// These are in windows. A pass after 0 only steers.
	PassAfter, FailAfter, Cap float64
	// IsListed is true for a load that is measured for just one window.
	IsListed bool
	retry    int
}

// A Search picks a profile's loads.
type Search struct {
	Precision
	Kind   results.LoadKind
	Limits slo.SLO
	// IsRandom is true where requests arrive by chance.
	IsRandom bool
	// Given loads are measured first. Unless it Finds the capacity, they are all.
	Given []float64
	Finds bool
	// Start is a guess at the capacity, or 0.
	Start float64
	// Fewest is the lightest count of users that can be measured, if that is over 1.
	Fewest float64
	// Repeats is how often each level that counts is measured, at least.
	Repeats int
}

// Next returns false when the profile is done.
func (s Search) Next(measured []Measured) (Choice, bool) {
	for _, load := range s.Given {
		if find(measured, load) == nil {
			return s.listed(load), true
		}
	}
	capacity := CapacityOf(measured)
	for _, m := range measured {
		if m.StrayErrors && (capacity.FirstFail == 0 || m.Load <= capacity.FirstFail) {
			return s.again(m, 0), true
		}
	}
	if s.Finds {
		if load, isOpen := s.nextAboveUndecided(measured); isOpen {
			return s.fresh(load, measured), true
		}
		if load, isOpen := s.nextLoad(measured); isOpen {
			return s.fresh(load, measured), true
		}
	}
	for _, edge := range []float64{capacity.FirstFail, capacity.Max} {
		if m := find(measured, edge); m != nil && m.Windows < s.evidenceFor(*m, measured) {
			return s.again(*m, s.evidenceFor(*m, measured)), true
		}
	}
	if load, isLacking := s.nextOfCurve(measured, capacity); s.Finds && isLacking {
		return s.fresh(load, measured), true
	}
	for _, m := range measured {
		counts := !s.Finds || m.Load <= capacity.Max
		if counts && m.Repeats < s.Repeats {
			return Choice{Load: m.Load, PassAfter: min(1, m.Windows), Cap: s.Cap, IsListed: !s.Finds}, true
		}
	}
	return Choice{}, false
}

func (s Search) listed(load float64) Choice {
	return Choice{Load: load, PassAfter: 1, Cap: 1, IsListed: true}
}

// fresh is a load that has no level yet. One that would be the answer is measured for as long as that must be.
func (s Search) fresh(load float64, measured []Measured) Choice {
	choice := Choice{Load: load, PassAfter: s.Steering, Cap: s.Cap}
	c := CapacityOf(measured)
	if load > c.Max { // and so not for the curve
		choice.PassAfter = max(choice.PassAfter, s.nearbyFailsTook(load, measured))
	}
	if load < c.FirstFail && c.FirstFail <= s.stepUp(load) {
		choice.PassAfter = max(choice.PassAfter, s.Answer)
	}
	if s.IsRandom && load > c.Max && load < nearby*c.Max {
		choice.FailAfter = min(1, s.Answer)
		choice.PassAfter = max(choice.PassAfter, choice.FailAfter)
	}
	return choice
}

// again adds to a load's evidence, until it has so many windows.
func (s Search) again(m Measured, windows float64) Choice {
	if !s.Finds {
		return s.listed(m.Load)
	}
	lacking := min(windows, s.Cap) - m.Windows
	return Choice{Load: m.Load, PassAfter: max(1, lacking), FailAfter: 1, Cap: max(s.Cap, windows) - m.Windows}
}

// onceOnly is how many caps a load is given to outweigh a stall that has not come again.
const onceOnly = 4

// evidenceFor is how many windows the last pass, or the first fail, must have lasted.
func (s Search) evidenceFor(m Measured, measured []Measured) float64 {
	isBelowAPass := slices.ContainsFunc(measured, func(other Measured) bool {
		return other.Load > m.Load && other.Verdict == judge.Pass
	})
	switch {
	case m.level.Stopped != "" || !s.Finds && !isBelowAPass:
		return 0
	case m.Verdict == judge.Fail && m.Repeats > 1 && m.FailedRepeats == 1:
		return onceOnly * s.Cap
	case m.isSplit():
		return s.Cap
	case m.Verdict == judge.Fail && m.Repeats == 1:
		return min(s.Cap, m.Windows+1) // a second look tells a stall from a limit
	case m.Verdict == judge.Pass && s.Finds:
		return max(s.Answer, s.nearbyFailsTook(m.Load, measured))
	}
	return 0
}

// nearby is how many times heavier a load may be, and still say what a lighter one might hide.
const nearby = 2

// nearbyFailsTook is the longest that a heavier load took to fail. A pass that is shorter may just have been lucky.
// It is 0 where each showed within a window.
func (s Search) nearbyFailsTook(load float64, measured []Measured) (windows float64) {
	for _, m := range measured {
		if m.Verdict == judge.Fail && load < m.Load && m.Load <= nearby*load && m.Took > 1.1 {
			windows = max(windows, m.Took)
		}
	}
	return min(windows, s.Cap)
}

// nextAboveUndecided looks roughly for a fail above the undecided loads, as one stall may have left a light one so.
func (s Search) nextAboveUndecided(measured []Measured) (load float64, isOpen bool) {
	hoped := slices.Clone(measured)
	for i, m := range hoped {
		if m.isUndecided() {
			hoped[i].Verdict = judge.Pass
		}
	}
	const rougher = 4
	s.Gap *= rougher
	load, isOpen = s.nextLoad(hoped)
	return load, isOpen && CapacityOf(hoped) != CapacityOf(measured)
}

// nextOfCurve adds lighter loads until enough have passed. A thorough search of users also shows the overload.
func (s Search) nextOfCurve(measured []Measured, c judge.Capacity) (load float64, isLacking bool) {
	if s.Curve == 0 || len(s.Given) > 0 || c.Max == 0 {
		return 0, false
	}
	var wanted []float64
	if s.Kind.Whole {
		wanted = append(wanted, max(1, s.Fewest))
	}
	overload := min(2*c.FirstFail, s.Kind.Ceiling)
	if s.Precision == Thorough && s.Kind.Whole && measured[len(measured)-1].Load < 0.75*overload {
		wanted = append(wanted, overload)
	}
	passes := slices.IndexFunc(measured, func(m Measured) bool { return m.Load == c.Max }) + 1
	if passes < s.Curve && c.FirstFail > 0 {
		for _, share := range []float64{0.5, 0.75, 0.25, 0.875, 0.625, 0.375} {
			wanted = append(wanted, s.rounded(share*c.Max))
		}
	}
	i := slices.IndexFunc(wanted, func(load float64) bool {
		return load > 0 && load >= s.Fewest && find(measured, load) == nil
	})
	if i < 0 {
		return 0, false
	}
	return wanted[i], true
}
