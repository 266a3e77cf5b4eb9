// Package board groups runs into leaderboards and ranks them. It is pure.
//
// A reader can change the SLO and prices in the browser, so theme/static/judge.js
// repeats this file. testdata/vectors.json holds the two to the same answers.
package board

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"infercard/internal/card"
	"infercard/internal/slo"
)

const hoursAMonth = 730

// What a board is ranked by.
const (
	ByCost   = "cost"
	ByPerGPU = "perGPU"
	ByTokS   = "tokS"
)

// A Level is as much of a measured load as it takes to judge it again.
type Level struct {
	// Load is users, or requests a second.
	Load float64 `json:"load"`
	// MS holds the figures that a limit can be put on, by the limit's name.
	MS map[string]float64 `json:"ms"`
	// Fails is set where requests failed or fell behind, which no SLO forgives.
	Fails    bool      `json:"fails,omitempty"`
	Requests float64   `json:"requests,omitempty"`
	TokS     float64   `json:"tokS,omitempty"`
	Spread   []float64 `json:"spread,omitempty"` // the least and most TokS of its repeats
	RequestS float64   `json:"requestS,omitempty"`
	InFlight float64   `json:"inFlight,omitempty"`
	Speed    float64   `json:"speed,omitempty"`
	PerJoule float64   `json:"perJoule,omitempty"`
	Doubts   []string  `json:"doubts,omitempty"`
}

// An Entry is one setup's levels. In it and its levels, 0 is not known.
type Entry struct {
	Levels   []Level `json:"levels"`
	Hardware string  `json:"hardware"`
	Price    float64 `json:"price,omitempty"`
	GPUs     float64 `json:"gpus,omitempty"`
	Complete bool    `json:"complete"`
}

// Terms are what entries are judged by.
type Terms struct {
	// Limits are in milliseconds.
	Limits map[string]float64 `json:"limits"`
	// Prices override entries' own, by hardware.
	Prices map[string]float64 `json:"prices,omitempty"`
	// Need is the load to serve, in Unit: "users" or "rps".
	Need float64 `json:"need,omitempty"`
	Unit string  `json:"unit,omitempty"`
}

// A Standing is an entry under some terms. Figures are those at its capacity, and 0 is not known.
type Standing struct {
	Judged    bool    `json:"judged"`
	Max       float64 `json:"max"`
	FirstFail float64 `json:"firstFail"`
	// At is the index of the level at Max, or -1.
	At         int     `json:"at"`
	FewSamples bool    `json:"fewSamples"`
	Price      float64 `json:"price"`
	TokS       float64 `json:"tokS"`
	PerGPU     float64 `json:"perGPU"`
	Cost       float64 `json:"cost"`
	Machines   float64 `json:"machines"`
	Monthly    float64 `json:"monthly"`
	Rank       int     `json:"rank"`
	Tied       bool    `json:"tied"`
}

func (l Level) verdict(limits map[string]float64) string {
	verdict := slo.Pass
	for figure, most := range limits {
		if ms, known := l.MS[figure]; !known {
			verdict = slo.Unknown
		} else if ms > most {
			return slo.Fail
		}
	}
	if l.Fails {
		return slo.Fail
	}
	return verdict
}

func over(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func (e Entry) stand(terms Terms) Standing {
	points := make([]slo.Point, len(e.Levels))
	for i, level := range e.Levels {
		points[i] = slo.Point{Load: level.Load, Verdict: level.verdict(terms.Limits)}
	}
	capacity := slo.CapacityOf(points)
	s := Standing{Judged: capacity.Known, Max: capacity.Max, FirstFail: capacity.FirstFail, Price: cmp.Or(terms.Prices[e.Hardware], e.Price)}
	if s.At = slices.Index(points, slo.Point{Load: s.Max, Verdict: slo.Pass}); s.At < 0 {
		return s
	}
	level := e.Levels[s.At]
	for figure, most := range terms.Limits {
		tail := !strings.HasSuffix(figure, "_p50") && level.MS[figure] > most/2
		s.FewSamples = s.FewSamples || tail && level.Requests > 0 && level.Requests < card.EnoughRequests
	}
	s.TokS, s.PerGPU, s.Cost = level.TokS, over(level.TokS, e.GPUs), over(s.Price*1e6, level.TokS*3600)
	serves := level.InFlight
	if terms.Unit == "rps" {
		serves = level.RequestS
	}
	s.Machines = math.Ceil(over(terms.Need, serves) * (1 - 1e-12)) // 1.1 over 0.1 is a hair above 11
	s.Monthly = s.Machines * s.Price * hoursAMonth
	return s
}

// Judge returns each entry's standing, their order from best to worst, and what ranks them:
// cost if any has one, else throughput per GPU if any has a GPU, else throughput.
func Judge(entries []Entry, terms Terms) (standings []Standing, order []int, by string) {
	standings, by = make([]Standing, len(entries)), ByTokS
	for i, e := range entries {
		if standings[i] = e.stand(terms); e.Complete && standings[i].Cost > 0 {
			by = ByCost
		} else if e.Complete && standings[i].PerGPU > 0 && by == ByTokS {
			by = ByPerGPU
		}
	}
	merits := make([]Merit, len(entries))
	for i, s := range standings {
		value := map[string]float64{ByCost: over(1, s.Cost), ByPerGPU: s.PerGPU, ByTokS: s.TokS}[by]
		merits[i] = Merit{Ranked: entries[i].Complete && value > 0, Value: cmp.Or(s.PerGPU, s.TokS)}
		if merits[i].Ranked {
			merits[i] = Merit{true, value, value, value}
			if spread := entries[i].Levels[s.At].Spread; spread != nil {
				merits[i].Low, merits[i].High = value*spread[0]/s.TokS, value*spread[1]/s.TokS
			}
		}
	}
	order, ranks, tied := Rank(merits)
	for i := range standings {
		standings[i].Rank, standings[i].Tied = ranks[i], tied[i]
	}
	return standings, order, by
}

// A Merit is a figure of which more is better, and the range within which it was measured.
type Merit struct {
	Ranked           bool
	Value, Low, High float64
}

// Rank orders merits, with those that are not ranked last, at rank 0. One whose range
// reaches that of the best of its group shares that group's rank.
func Rank(merits []Merit) (order, ranks []int, tied []bool) {
	order, ranks, tied = make([]int, len(merits)), make([]int, len(merits)), make([]bool, len(merits))
	for i := range order {
		order[i] = i
	}
	place := func(m Merit) int { return map[bool]int{false: 1}[m.Ranked] }
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(place(merits[a])-place(merits[b]), cmp.Compare(merits[b].Value, merits[a].Value))
	})
	leader := -1
	for position, i := range order {
		switch {
		case !merits[i].Ranked:
		case leader >= 0 && merits[i].High >= merits[leader].Low:
			ranks[i], tied[i], tied[leader] = ranks[leader], true, true
		default:
			ranks[i], leader = position+1, i
		}
	}
	return order, ranks, tied
}
