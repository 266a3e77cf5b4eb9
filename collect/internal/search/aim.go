package search

import (
	"cmp"
	"math"
	"slices"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

const (
	// longestStride is the factor by which a quick search climbs where nothing says that the limit is near.
	longestStride = 4
	// A trial starts near its answer, so its strides start short.
	shortestStride = 1.15
	// aimBelow puts an aimed level just on the passing side, so that one step up closes the bracket.
	aimBelow = 0.985
	// Two loads with one verdict within this factor show a prediction that is creeping, and no guide.
	creeping = 1.12
)

// aim returns the next load of a quick search, or false once the bracket is narrow.
func (s Search) aim(measured []Measured, c judge.Capacity) (load float64, isWorthMeasuring bool) {
	if len(measured) == 0 {
		return cmp.Or(results.OrZero(s.Trial).Start, 1), true
	}
	var passes, fails []Measured
	for _, m := range measured {
		isInside := m.Load > c.Max && (c.FirstFail == 0 || m.Load < c.FirstFail)
		switch {
		case isInside: // it has no verdict, and so a search past it could go on for hours
			return 0, false
		case m.Load <= c.Max && m.Verdict == judge.Pass:
			passes = append(passes, m)
		case m.Verdict == judge.Fail:
			fails = append(fails, m)
		}
	}
	switch {
	case c.FirstFail == 0:
		return s.climb(passes), c.Max < s.Kind.Ceiling
	case c.Max == 0:
		return s.descend(fails)
	}
	step := s.stepFrom(c.Max)
	if c.FirstFail-c.Max <= step {
		return 0, false
	}

	load = aimBelow * s.predictBetween(passes, fails[0])
	isCreeping := areClose(passes[max(0, len(passes)-2):]) || areClose(fails[:min(2, len(fails))])
	isInside := c.Max*aimBelow <= load && load < c.FirstFail
	if isCreeping || !isInside {
		load = math.Sqrt(c.Max * c.FirstFail)
	}
	// Whichever verdict a level this near an edge gets, it either closes the bracket or moves that edge by a step.
	nearFail := c.FirstFail - s.stepFrom(c.FirstFail/(1+judge.RateGap))
	load = max(min(load, nearFail), c.Max+step)
	return s.rounded(load), true
}

func areClose(two []Measured) bool { return len(two) == 2 && two[1].Load < creeping*two[0].Load }

func (s Search) climb(passes []Measured) float64 {
	top := passes[len(passes)-1]
	furthest := longestStride * top.Load
	if s.Trial != nil && s.Trial.Start > 0 {
		if len(passes) == 1 {
			return s.rounded(top.Load + s.stepFrom(top.Load))
		}
		gained := top.Load / s.Trial.Start
		furthest = min(furthest, top.Load*max(shortestStride, gained*gained))
	}
	load := furthest
	if len(passes) > 1 {
		before := passes[len(passes)-2]
		load = min(load, aimBelow*s.crossing(before, top))
		if areClose([]Measured{before, top}) {
			load = max(load, min(furthest, shortestStride*top.Load))
		}
	}
	load = max(load, top.Load+s.stepFrom(top.Load))
	return s.rounded(min(load, s.Kind.Ceiling))
}

// descend is for a search in which nothing has passed yet.
func (s Search) descend(fails []Measured) (load float64, isWorthMeasuring bool) {
	lowest := fails[0]
	load = lowest.Load / 2
	if s.Trial != nil && len(fails) == 1 {
		load = lowest.Load - s.stepFrom(lowest.Load/(1+judge.RateGap))
	} else if served := servedLoad(lowest.level); served > 0 && len(fails) == 1 {
		load = min(max(aimBelow*served, lowest.Load/longestStride), lowest.Load/shortestStride)
	}
	if !s.Kind.Whole {
		return s.rounded(load), load >= slowestRate
	}
	return max(1, s.rounded(load)), lowest.Load > 1
}

// crossing is the lowest load at which a line through two levels' figures meets a limit. It is infinite if none rises.
func (s Search) crossing(lower, upper Measured) float64 {
	load := math.Inf(1)
	for _, limit := range s.Limits {
		from, to := figureOf(lower.level, limit), figureOf(upper.level, limit)
		if to > from {
			load = min(load, lower.Load+(upper.Load-lower.Load)*(limit.Millis()-from)/(to-from))
		}
	}
	return load
}

// figureOf is as measured, even where the level was stopped.
func figureOf(l results.Level, limit slo.Limit) float64 {
	return results.OrZero(limit.Column(l.Figures).Number(&l.Figures))
}

// predictBetween is where the first limit should break. The time between tokens grows in a line.
// A wait is flat until the server is full and then grows, so it is worked out from the rate that a full server kept.
func (s Search) predictBetween(passes []Measured, fail Measured) float64 {
	pass := passes[len(passes)-1]
	isWait := func(limit slo.Limit) bool { return limit.Delay() == "ttft" || limit.Delay() == "e2e" }
	gaps := Search{Limits: slices.DeleteFunc(slices.Clone(s.Limits), isWait)}
	load := gaps.crossing(pass, fail)
	for _, limit := range s.Limits {
		if isWait(limit) && figureOf(fail.level, limit) > limit.Millis() {
			load = min(load, s.predictWait(pass, fail, limit))
		}
	}
	return load
}

func (s Search) predictWait(pass, fail Measured, limit slo.Limit) float64 {
	if fail.level.Stopped == "" {
		return Search{Limits: slo.SLO{limit}}.crossing(pass, fail)
	}
	if s.Kind.Open {
		return servedLoad(fail.level)
	}
	// By Little's law, each user that a full server gains adds 1 / rate to every wait.
	rate := results.OrZero(fail.level.RequestS)
	cycleS := results.OrZero(pass.level.E2E.Mean)/1000 + results.OrZero(pass.level.PauseMeanS)
	roomS := (limit.Millis() - figureOf(pass.level, limit)) / 1000
	return rate * (cycleS + roomS)
}

// servedLoad is the part of an open loop's load that the server kept up with. It is 0 for users.
func servedLoad(l results.Level) float64 {
	load := l.Load()
	if load.Kind == results.RateLoad {
		return results.OrZero(l.RequestS)
	}
	if !load.Kind.Open || results.OrZero(l.ArrivalS) == 0 {
		return 0
	}
	return load.Amount * results.OrZero(l.RequestS) / *l.ArrivalS
}
