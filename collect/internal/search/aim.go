package search

import (
	"cmp"
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// slowestRate ends a search of rates in which none passes.
const slowestRate = 0.05

// bracket gives the highest pass, and the lightest load above it that did not pass. Either may be nil.
func bracket(measured []Measured) (pass, above *Measured) {
	highest := CapacityOf(measured).Max
	if i := slices.IndexFunc(measured, func(m Measured) bool { return m.Load > highest }); i >= 0 {
		above = &measured[i]
	}
	return find(measured, highest), above
}

// nextLoad strides out until there is a pass and a fail. It then interpolates between them, and bisects where that
// is slow. It reports false once they are close enough.
func (s Search) nextLoad(measured []Measured) (load float64, isOpen bool) {
	pass, fail := bracket(measured)
	switch {
	case len(measured) == 0:
		return min(max(cmp.Or(s.Start, 1), s.Fewest), s.Kind.Ceiling), true
	case fail != nil && !fail.boundsTheSearch(): // other loads would get no verdict either
		return 0, false
	case fail == nil:
		load = max(s.stepUp(pass.Load), s.rounded(pass.Load*s.strideFrom(pass.Load, measured)))
		return min(load, s.Kind.Ceiling), pass.Load < s.Kind.Ceiling
	case pass == nil:
		load = min(s.stepDown(fail.Load), s.rounded(fail.Load/s.strideFrom(fail.Load, measured)))
		if s.Kind.Whole {
			fewest := max(1, s.Fewest)
			return max(fewest, load), fail.Load > fewest
		}
		return load, load >= slowestRate
	case fail.Load <= s.stepUp(pass.Load):
		return 0, false
	}
	// A fail is quicker to show than the last pass, so the aim is a little high.
	load = s.interpolate(*pass, *fail) * (1 + s.Gap/2)
	if !(pass.Load < load && load < (1+s.Gap)*fail.Load) || isNarrowingSlowly(measured) {
		load = math.Sqrt(pass.Load * fail.Load)
	}
	// Whichever verdict a load this far from both gets, it moves that edge by a step, or closes the bracket.
	load = max(s.rounded(load), s.stepUp(pass.Load))
	return min(load, s.stepDown(fail.Load)), true
}

// strideFrom starts short from a guess, and grows with the distance from it.
func (s Search) strideFrom(load float64, measured []Measured) float64 {
	const fewUsers = 16
	first := slices.MinFunc(measured, func(a, b Measured) int { return a.order - b.order }).Load
	hadNoGuess := first == max(1, s.Fewest)
	switch {
	case len(s.Given) > 0:
		return 2
	case hadNoGuess && s.Kind.Whole && load < fewUsers:
		return Usual.Stride
	case hadNoGuess:
		return s.Stride
	}
	distance := max(load/first, first/load)
	return min(distance*distance, s.Stride)
}

// isNarrowingSlowly reports whether the last level failed to halve the bracket.
func isNarrowingSlowly(measured []Measured) bool {
	newestFirst := slices.SortedFunc(slices.Values(measured), func(a, b Measured) int { return b.order - a.order })
	isRecent := func(m Measured) bool { return m.order >= newestFirst[0].order }
	oldPass, oldFail := bracket(slices.DeleteFunc(slices.Clone(measured), isRecent))
	pass, fail := bracket(measured)
	return oldPass != nil && oldFail != nil && fail.Load-pass.Load > (oldFail.Load-oldPass.Load)/2
}

// interpolate gives the lightest load at which a figure should reach its limit. It is infinite if none does.
func (s Search) interpolate(pass, fail Measured) float64 {
	load := math.Inf(1)
	for _, limit := range s.Limits {
		from, to := figureOf(pass.level, limit), figureOf(fail.level, limit)
		isWait := limit.Delay() == "ttft" || limit.Delay() == "e2e"
		switch {
		case to <= limit.Millis():
		case isWait && fail.level.Stopped != "":
			load = min(load, s.whereQueueIsTooLong(pass, fail, (limit.Millis()-from)/1000))
		default:
			load = min(load, pass.Load+(fail.Load-pass.Load)*(limit.Millis()-from)/(to-from))
		}
	}
	return load
}

// whereQueueIsTooLong goes by the rate that the full server kept, as a stopped level's waits are only lower bounds.
func (s Search) whereQueueIsTooLong(pass, fail Measured, roomS float64) float64 {
	served := results.OrZero(fail.level.RequestS)
	if s.Kind.Open {
		const keptUp = 0.95
		if share := served / results.OrNaN(fail.level.ArrivalS); share < keptUp {
			return share * fail.Load
		}
		return math.Inf(1)
	}
	// By Little's law, each user that a full server gains adds 1 / rate to every wait.
	cycleS := results.OrZero(pass.level.E2E.Mean)/1000 + results.OrZero(pass.level.PauseMeanS)
	return served * (cycleS + roomS)
}

// figureOf is as measured, even where the level was stopped.
func figureOf(l results.Level, limit slo.Limit) float64 {
	return results.OrZero(limit.Column(l.Figures).Number(&l.Figures))
}

// stepUp is the heaviest fail that is close enough to a pass.
func (s Search) stepUp(pass float64) float64 {
	if !s.Kind.Whole {
		return s.rounded(pass * (1 + s.Gap))
	}
	step := math.Floor(s.Gap * pass)
	if pass < judge.FewUsers && s.Curve > 0 {
		step = 1
	}
	return pass + max(1, step)
}

// stepDown is the lightest pass that is close enough to a fail.
func (s Search) stepDown(fail float64) float64 {
	load := s.rounded(fail / (1 + s.Gap))
	for load > 0 && s.stepUp(load) < fail {
		load = s.rounded(load + s.finestStep(load))
	}
	return load
}

// finestStep keeps three digits of a load that is not a count.
func (s Search) finestStep(load float64) float64 {
	if s.Kind.Whole {
		return 1
	}
	return math.Pow10(int(math.Floor(math.Log10(load))) - 2)
}

// rounded never rounds a load up, which could leave a gap of just over one step.
func (s Search) rounded(load float64) float64 {
	const floatError = 1e-9
	step := s.finestStep(load)
	if s.Kind.Whole {
		return math.Floor(load + floatError)
	}
	return figure.Digits(math.Floor(load/step+floatError)*step, 3)
}
