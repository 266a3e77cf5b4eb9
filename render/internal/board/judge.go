// Package board groups runs into leaderboards and ranks them. It is pure.
//
// A reader can change the SLO and prices in the browser, so theme/static/judge.js repeats Rank and the
// rules that it takes from slo and card. The vector tests in render hold the two to the same answers.
package board

import (
	"cmp"
	"math"
	"slices"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// HoursAMonth turns an hourly price into a monthly one.
const HoursAMonth = 730

const secondsAnHour = 3600

// roundingSlack keeps a quotient that should be whole, such as 2.1 over 0.3, from being rounded up.
const roundingSlack = 1e-12

// What a board is ranked by.
const (
	ByMonthly = "monthly"
	ByCost    = "cost"
	ByPerGPU  = "perGPU"
	ByTokS    = "tokS"
)

// A LevelDigest is as much of a measured level as it takes to judge it again.
type LevelDigest struct {
	// Load is users, or requests a second.
	Load float64 `json:"load"`
	// MS holds the figures that a limit can be put on, by the limit's name.
	MS map[string]float64 `json:"ms"`
	// FailsAnySLO is set where too many requests failed, or an open loop fell behind.
	FailsAnySLO bool `json:"fails,omitempty"`
	// Lossy is set where so many requests were lost that the level cannot be the peak.
	Lossy bool `json:"lossy,omitempty"`
	// Stopped is set where the level ended once it was sure to fail. MS then holds lower bounds.
	Stopped bool `json:"stopped,omitempty"`
	// OffLength is set where replies were far from the length asked for.
	OffLength bool      `json:"offLength,omitempty"`
	Requests  int       `json:"requests,omitempty"`
	TokS      float64   `json:"tokS,omitempty"`
	Spread    []float64 `json:"spread,omitempty"` // the least and most TokS of its repeats
	RequestS  float64   `json:"requestS,omitempty"`
	InFlight  float64   `json:"inFlight,omitempty"`
	// Tokens are those of the mean request.
	Tokens results.Tokens `json:"tokens,omitzero"`
	// People is the load, where users pause. Cached is a percentage.
	People   float64  `json:"people,omitempty"`
	Cached   *float64 `json:"cached,omitempty"`
	Speed    float64  `json:"speed,omitempty"`
	PerJoule float64  `json:"perJoule,omitempty"`
	// Warnings leaves out few-samples, which depends on the limits.
	Warnings []string `json:"doubts,omitempty"`
}

// An Entry is one setup's levels. In it and its levels, 0 is not known.
type Entry struct {
	Levels   []LevelDigest `json:"levels"`
	Hardware string        `json:"hardware"`
	// Kind is the hardware without its number of GPUs.
	Kind     string  `json:"kind"`
	Price    float64 `json:"price,omitempty"`
	GPUs     float64 `json:"gpus,omitempty"`
	Complete bool    `json:"complete"`
	// Rates are an API's prices, and nil for a machine.
	Rates *results.Tokens `json:"rates,omitempty"`
}

// Terms are what entries are judged by.
type Terms struct {
	// Limits are in milliseconds.
	Limits map[string]float64 `json:"limits"`
	// Batch takes each entry at its peak throughput, with no limits.
	Batch bool `json:"batch,omitempty"`
	// Prices override entries' own, by hardware. GPUPrices do so for one GPU, by kind.
	Prices    map[string]float64 `json:"prices,omitempty"`
	GPUPrices map[string]float64 `json:"gpuPrices,omitempty"`
	// Need is the load to serve, in Unit: "users" (simultaneous requests), "people" or "rps".
	Need float64 `json:"need,omitempty"`
	Unit string  `json:"unit,omitempty"`
	// Average is the load over a month, where Need is only its peak. An API bills for it.
	Average float64 `json:"average,omitempty"`
}

// A Standing is an entry under some terms. Figures are those at its capacity, and 0 is not known.
type Standing struct {
	Judged    bool    `json:"judged"`
	Max       float64 `json:"max"`
	FirstFail float64 `json:"firstFail"`
	// At is the index of the level at Max, or -1.
	At          int     `json:"at"`
	FewSamples  bool    `json:"fewSamples"`
	Price       float64 `json:"price"`
	TokS        float64 `json:"tokS"`
	PerGPU      float64 `json:"perGPU"`
	Cost        float64 `json:"cost"`
	PerKRequest float64 `json:"perKRequest"`
	Machines    float64 `json:"machines"`
	Monthly     float64 `json:"monthly"`
	Rank        int     `json:"rank"`
	Tied        bool    `json:"tied"`
}

// Capacity is the bracket that the standing's levels give.
func (s Standing) Capacity() slo.Capacity {
	return slo.Capacity{Known: s.Judged, Max: s.Max, FirstFail: s.FirstFail}
}

// A Ranking is a board's entries under some terms.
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
func Rank(entries []Entry, terms Terms) Ranking {
	ranking := judge(entries, terms)
	hasCapacity := func(s Standing) bool { return s.At >= 0 }
	if terms.Batch || len(entries) == 0 || slices.ContainsFunc(ranking.Standings, hasCapacity) {
		return ranking
	}
	terms.Batch = true
	atPeaks := judge(entries, terms)
	if slices.ContainsFunc(atPeaks.Standings, hasCapacity) {
		ranking = atPeaks
	}
	ranking.NoneMeetsSLO = true
	return ranking
}

func judge(entries []Entry, terms Terms) Ranking {
	standings := make([]Standing, len(entries))
	for i, entry := range entries {
		standings[i] = entry.standingUnder(terms)
	}
	by := rankedBy(entries, standings)
	estimates := make([]estimate, len(entries))
	for i, entry := range entries {
		estimates[i] = entry.estimate(standings[i], by)
	}
	order, places := rankEstimates(estimates)
	for i, place := range places {
		standings[i].Rank = place.rank
		standings[i].Tied = place.tied
	}
	return Ranking{Standings: standings, Order: order, By: by, Batch: terms.Batch}
}

func (e Entry) atCapacity(limits map[string]float64) Standing {
	points := make([]slo.Point, len(e.Levels))
	for i, level := range e.Levels {
		verdict := slo.VerdictOf(level.readings(limits), level.FailsAnySLO)
		if level.Stopped && verdict == slo.Pass { // as it would with no limits
			verdict = slo.Unknown
		}
		points[i] = slo.Point{Load: level.Load, Verdict: verdict}
	}
	capacity := slo.CapacityOf(points)
	s := Standing{
		Judged:    capacity.Known,
		Max:       capacity.Max,
		FirstFail: capacity.FirstFail,
		At:        slices.Index(points, slo.Point{Load: capacity.Max, Verdict: slo.Pass}),
	}
	if s.At >= 0 && e.Levels[s.At].Requests > 0 {
		level := e.Levels[s.At]
		s.FewSamples = slo.FewSamples(level.readings(limits), &level.Requests)
	}
	return s
}

func (e Entry) atPeak() Standing {
	s := Standing{At: -1}
	for i, level := range e.Levels {
		if !level.Lossy && level.TokS > s.TokS {
			s = Standing{Judged: true, Max: level.Load, At: i, TokS: level.TokS}
		}
	}
	return s
}

// standingUnder fills in all but the rank, which depends on the other entries.
func (e Entry) standingUnder(terms Terms) Standing {
	s := e.atPeak()
	if !terms.Batch {
		s = e.atCapacity(terms.Limits)
	}
	byGPU := terms.GPUPrices[e.Kind] * max(1, e.GPUs)
	if e.Rates == nil {
		s.Price = cmp.Or(terms.Prices[e.Hardware], byGPU, e.Price)
	}
	if s.At < 0 {
		return s
	}
	level := e.Levels[s.At]
	s.TokS = level.TokS
	s.PerGPU = divideOrZero(level.TokS, e.GPUs)
	if e.Rates != nil {
		return level.billed(s, *e.Rates, terms)
	}
	s.Cost = results.OrZero(card.CostPerMTok(&s.Price, &level.TokS))
	s.PerKRequest = divideOrZero(s.Price, level.RequestS) * (1000.0 / secondsAnHour)
	s.Machines = math.Ceil(divideOrZero(terms.Need, level.loadIn(terms.Unit)) * (1 - roundingSlack))
	s.Monthly = s.Machines * s.Price * HoursAMonth
	return s
}

func (l LevelDigest) readings(limits map[string]float64) []slo.Reading {
	readings := make([]slo.Reading, 0, len(limits))
	for figure, limitMS := range limits {
		reading := slo.Reading{Figure: figure, LimitMS: limitMS, AtLeast: l.Stopped}
		if ms, measured := l.MS[figure]; measured {
			reading.MS = &ms
		}
		readings = append(readings, reading)
	}
	return readings
}

// loadIn is the level's load in the reader's unit.
func (l LevelDigest) loadIn(unit string) float64 {
	switch unit {
	case "rps":
		return l.RequestS
	case "people":
		return l.People
	}
	return l.InFlight
}

// billed gives a standing an API's costs.
func (l LevelDigest) billed(s Standing, rates results.Tokens, terms Terms) Standing {
	perRequest := l.Tokens.CostAt(rates)
	input, output := l.Tokens[0], l.Tokens[2]
	s.Cost = divideOrZero(perRequest, cmp.Or(output, input)) * 1e6
	s.PerKRequest = perRequest * 1000
	average := min(terms.Need, cmp.Or(terms.Average, terms.Need))
	requestS := divideOrZero(average, l.loadIn(terms.Unit)) * l.RequestS
	s.Monthly = requestS * perRequest * (HoursAMonth * secondsAnHour)
	return s
}

// canRank leaves out an entry that is unfinished, or that did other work than the board's at its capacity.
func (e Entry) canRank(s Standing) bool { return e.Complete && s.At >= 0 && !e.Levels[s.At].OffLength }

// rankedBy is the first of these figures that such an entry has.
func rankedBy(entries []Entry, standings []Standing) string {
	for _, by := range []string{ByMonthly, ByCost, ByPerGPU} {
		for i, s := range standings {
			if entries[i].canRank(s) && s.rankedValue(by) > 0 {
				return by
			}
		}
	}
	return ByTokS
}

// rankedValue is the figure that ranks a standing, turned so that more is better.
func (s Standing) rankedValue(by string) float64 {
	switch by {
	case ByMonthly:
		return divideOrZero(1, s.Monthly)
	case ByCost:
		return divideOrZero(1, s.Cost)
	case ByPerGPU:
		return s.PerGPU
	}
	return s.TokS
}

// estimate gives the ranked value the same relative spread as the throughput had over its repeats.
func (e Entry) estimate(s Standing, by string) estimate {
	value := s.rankedValue(by)
	if !e.canRank(s) || value <= 0 {
		return estimate{value: cmp.Or(s.PerGPU, s.TokS)}
	}
	spread := e.Levels[s.At].Spread
	if spread == nil || by == ByMonthly || by == ByCost && e.Rates != nil {
		return estimate{rankable: true, value: value, low: value, high: value}
	}
	low := value * spread[0] / s.TokS
	high := value * spread[1] / s.TokS
	return estimate{rankable: true, value: value, low: low, high: high}
}

func divideOrZero(numerator, denominator float64) float64 {
	if denominator == 0 {
		return 0
	}
	return numerator / denominator
}
