// Package search picks the load of a profile's next level from the levels that are stored. It needs no server.
package search

import (
	"math"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A Choice is the next level to measure.
type Choice struct {
	Load float64
	// Whole keeps the level from ending early, and FullWindow from doing so as a pass.
	Whole, FullWindow bool
	retry             int
}

// A Search picks a profile's loads, quickly or by its ladder. Like the ladder, it keeps no state.
type Search struct {
	Ladder
	Limits slo.SLO
	// Quick aims each level by those that are measured, and lets levels end early.
	Quick bool
	// Repeats is how often each level that counts is measured, at least.
	Repeats int
	// Trial, if set, makes it a tuner's search. That is always quick.
	Trial *Trial
}

// A Trial is a search that starts near its answer, and repeats nothing.
type Trial struct {
	// Start is the first load, or 0 for the lightest.
	Start float64
	// Screens lets even the last pass have a short window, and gives up on a loser.
	Screens bool
	// ToBeat is the throughput that a screened server must show where it fails at Start. 0 drops it there at once.
	ToBeat float64
}

// Next returns false when the profile is done.
func (s Search) Next(measured []Measured) (Choice, bool) {
	capacity := CapacityOf(measured)
	choice, more := s.narrow(measured, capacity)
	if more {
		return choice, true
	}
	for _, m := range measured {
		counts := !s.Search || m.Load <= capacity.Max
		if counts && m.Repeats < s.Repeats {
			return Choice{Load: m.Load, Whole: m.level.IsWhole()}, true
		}
	}
	return Choice{}, false
}

func (s Search) narrow(measured []Measured, capacity judge.Capacity) (Choice, bool) {
	if !s.Quick {
		load, more := s.Ladder.Next(measured)
		return Choice{Load: load, Whole: true}, more
	}
	if s.hasLost(measured) {
		return Choice{}, false
	}
	for _, m := range measured {
		if s.Trial == nil && s.mayBeUnlucky(m, measured, capacity) {
			return Choice{Load: m.Load, Whole: true}, true
		}
	}
	if load, isWorthMeasuring := s.aim(measured, capacity); isWorthMeasuring && find(measured, load) == nil {
		// Near their limit, random arrivals overload a server only now and then, so a short pass would mislead.
		isChancy := !s.Kind.SetsInFlight && capacity.FirstFail > 0 && load > capacity.FirstFail/longestStride
		return Choice{Load: load, FullWindow: isChancy && !s.screens()}, true
	}
	if s.screens() {
		return Choice{}, false
	}
	// Users who were started too close together wait longer at first. By now their pace is known.
	firstFail := find(measured, capacity.FirstFail)
	mayBeBunched := firstFail != nil && firstFail.attempts == 1 && firstFail.mayHaveBeenBunched()
	if mayBeBunched && s.Kind.SetsInFlight && s.Trial == nil {
		return Choice{Load: firstFail.Load, Whole: firstFail.level.IsWhole()}, true
	}
	// A short window only steers, so the answer never rests on one.
	for _, edge := range []float64{capacity.Max, capacity.FirstFail} {
		if m := find(measured, edge); m != nil && results.OrZero(m.level.Shortened) {
			return Choice{Load: edge, Whole: true}, true
		}
	}
	lastPass := find(measured, capacity.Max)
	isClose := s.Trial == nil && lastPass != nil && lastPass.NearLimit && lastPass.Repeats < repeatsNearLimit
	return Choice{Load: capacity.Max, Whole: true}, isClose
}

func (s Search) screens() bool { return s.Trial != nil && s.Trial.Screens }

func (s Search) hasLost(measured []Measured) bool {
	if !s.screens() {
		return false
	}
	first := find(measured, s.Trial.Start)
	if first == nil || first.Verdict == judge.Pass {
		return false
	}
	return s.Trial.ToBeat == 0 || results.OrZero(judge.Level{Level: first.level}.Throughput()) <= s.Trial.ToBeat
}

// stepFrom is the widest gap above a pass that a quick search leaves.
func (s Search) stepFrom(pass float64) float64 {
	step := judge.RateGap * pass
	switch {
	case !s.Kind.Whole:
		return step
	case pass < judge.FewUsers || s.Trial != nil:
		return max(1, math.Floor(step))
	}
	return max(s.Kind.Step, math.Floor(step))
}

// rounded never rounds a load up, which could leave a gap of just over one step.
func (s Search) rounded(load float64) float64 {
	const floatError = 1e-9
	scale := 1.0
	if !s.Kind.Whole {
		scale = math.Pow10(2 - int(math.Floor(math.Log10(load))))
	}
	return math.Floor(load*scale+floatError) / scale
}
