package judge

import (
	"cmp"
	"slices"
)

// What a board is ranked by.
const (
	ByMonthly = "monthly"
	ByCost    = "cost"
	ByPerGPU  = "perGPU"
	ByTokS    = "tokS"
)

// RankedByWords puts a ranking's By into words.
var RankedByWords = map[string]string{
	ByMonthly: "what your load costs",
	ByCost:    "cost",
	ByPerGPU:  "throughput per GPU",
	ByTokS:    "throughput",
}

// A Ranking is a board's entries under some view.
type Ranking struct {
	Standings []Standing `json:"standings"`
	// Order lists the entries' indexes from best to worst.
	Order []int  `json:"order"`
	By    string `json:"by"`
	Batch bool   `json:"batch"`
	// NoneMeetsSLO is set where the ranking is of the batch view because no entry has a capacity.
	NoneMeetsSLO bool `json:"noneMeetsSLO"`
}

// Rank judges the entries by the SLO or, where none meets it, at their peaks.
func Rank(entries []Entry, view View) Ranking {
	ranking := rankUnder(entries, view)
	hasCapacity := func(s Standing) bool { return s.At >= 0 }
	if view.Batch || len(entries) == 0 || slices.ContainsFunc(ranking.Standings, hasCapacity) {
		return ranking
	}
	view.Batch = true
	atPeaks := rankUnder(entries, view)
	if slices.ContainsFunc(atPeaks.Standings, hasCapacity) {
		ranking = atPeaks
	}
	ranking.NoneMeetsSLO = true
	return ranking
}

func rankUnder(entries []Entry, view View) Ranking {
	standings := make([]Standing, len(entries))
	for i, entry := range entries {
		standings[i] = entry.Standing(view)
		standings[i].WritesLess = standings[i].At >= 0 && entry.writesLess(entries)
	}
	by := rankedBy(entries, standings)
	estimates := make([]estimate, len(entries))
	for i, entry := range entries {
		estimates[i] = entry.estimate(standings[i], view, by)
	}
	order, places := rankEstimates(estimates)
	for i, place := range places {
		standings[i].Place = place
	}
	return Ranking{Standings: standings, Order: order, By: by, Batch: view.Batch}
}

// canRank leaves out an entry that is unfinished, or that did other work than the board's at its capacity.
func (e Entry) canRank(s Standing) bool { return e.Complete && s.At >= 0 && !e.DidOtherWork(s) }

// DidOtherWork reports whether a doubt keeps a standing from any rank. The standing must rest on a level.
func (e Entry) DidOtherWork(s Standing) bool { return e.Levels[s.At].Unranked != "" || s.WritesLess }

// rankedBy is the first of these figures that such an entry has. Guests count only where no other can rank.
func rankedBy(entries []Entry, standings []Standing) string {
	var hosts, guests []Standing
	for i, s := range standings {
		switch {
		case !entries[i].canRank(s):
		case entries[i].Guest:
			guests = append(guests, s)
		default:
			hosts = append(hosts, s)
		}
	}
	if len(hosts) == 0 {
		hosts = guests
	}
	for _, by := range []string{ByMonthly, ByCost, ByPerGPU} {
		if slices.ContainsFunc(hosts, func(s Standing) bool { return s.rankedValue(by) > 0 }) {
			return by
		}
	}
	return ByTokS
}

// Figure is the one that a ranking goes by.
func (s Standing) Figure(by string) float64 {
	return map[string]float64{ByMonthly: s.Monthly, ByCost: s.Cost, ByPerGPU: s.PerGPU, ByTokS: s.TokS}[by]
}

// IsByPrice reports whether less of the figure is better.
func IsByPrice(by string) bool { return by == ByCost || by == ByMonthly }

// rankedValue is that figure, turned so that more is better.
func (s Standing) rankedValue(by string) float64 {
	if IsByPrice(by) {
		return divideOrZero(1, s.Figure(by))
	}
	return s.Figure(by)
}

// estimate gives the ranked value the range that the capacity leaves open, or the spread of the repeats if wider.
func (e Entry) estimate(s Standing, view View, by string) estimate {
	value := s.rankedValue(by)
	if !e.canRank(s) || value <= 0 {
		return estimate{value: cmp.Or(s.PerGPU, s.TokS)}
	}
	if IsByPrice(by) && e.Rates != nil {
		return estimate{rankable: true, value: value, low: value, high: value}
	}
	least, most := e.gains(s)
	if spread := e.Levels[s.At].Spread; spread != nil && s.TokS > 0 {
		least, most = min(least, spread[0]/s.TokS), max(most, spread[1]/s.TokS)
	}
	if by == ByMonthly {
		least, most = e.savings(s, view, least, most)
	}
	return estimate{rankable: true, value: value, low: value * least, high: value * most}
}

func divideOrZero(numerator, denominator float64) float64 {
	if denominator == 0 {
		return 0
	}
	return numerator / denominator
}
