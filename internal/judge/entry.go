package judge

import (
	"cmp"
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// HoursAMonth turns an hourly price into a monthly one.
const HoursAMonth = 730

// RoundingSlack keeps a quotient that should be whole, such as 2.1 over 0.3, from being rounded up.
const RoundingSlack = 1e-12

// An Entry is one setup's levels. In it and its levels, 0 is not known.
type Entry struct {
	Levels   []Point `json:"levels"`
	Hardware string  `json:"hardware"`
	// Kind is the hardware without its number of GPUs.
	Kind     string  `json:"kind"`
	Price    float64 `json:"price,omitempty"`
	GPUs     float64 `json:"gpus,omitempty"`
	Complete bool    `json:"complete"`
	// Rates are an API's prices, and nil for a machine.
	Rates *results.Tokens `json:"rates,omitempty"`
}

// Entry gives one series of the run for ranking and comparing.
func (j Judged) Entry(p Profile, series Series) Entry {
	price := PriceOf(j.Run)
	return Entry{
		Levels:   series.Points(),
		Hardware: j.Hardware(),
		Kind:     j.HardwareKind(),
		Price:    figure.SevenDigits(results.OrZero(price.PerHour)),
		GPUs:     float64(results.OrZero(j.Run.GPUCount)),
		Complete: p.Status == results.Complete,
		Rates:    price.Rates,
	}
}

// A View is what entries are judged by: a board's own terms, or a reader's.
type View struct {
	Limits Limits `json:"limits"`
	// Batch takes each entry at its peak throughput, with no limits.
	Batch bool `json:"batch,omitempty"`
	// GPUPrices override entries' own prices, for one GPU of each kind.
	GPUPrices map[string]float64 `json:"gpuPrices,omitempty"`
	// Need is the load to serve, in Unit: "users" (simultaneous requests), "people" or "rps".
	Need float64 `json:"need,omitempty"`
	Unit string  `json:"unit,omitempty"`
	// Average is the load over a month, where Need is only its peak. An API bills for it.
	Average float64 `json:"average,omitempty"`
}

// A Standing is an entry under some view. Figures are those at its capacity, and 0 is not known.
type Standing struct {
	Capacity
	FewSamples  bool    `json:"fewSamples"`
	Price       float64 `json:"price"`
	TokS        float64 `json:"tokS"`
	PerGPU      float64 `json:"perGPU"`
	Cost        float64 `json:"cost"`
	PerKRequest float64 `json:"perKRequest"`
	Machines    float64 `json:"machines"`
	Monthly     float64 `json:"monthly"`
	Place
}

// Standing has all but the place, which depends on the other entries.
func (e Entry) Standing(view View) Standing {
	s := Standing{Capacity: peakOf(e.Levels)}
	if !view.Batch {
		s.Capacity = e.capacityUnder(view.Limits)
	}
	if e.Rates == nil {
		s.Price = cmp.Or(view.GPUPrices[e.Kind]*max(1, e.GPUs), e.Price)
	}
	if s.At < 0 {
		return s
	}
	level := e.Levels[s.At]
	s.FewSamples = !view.Batch && level.hasFewSamples(view.Limits)
	s.TokS = level.TokS
	s.PerGPU = divideOrZero(level.TokS, e.GPUs)
	perMTok, perKRequest := level.costs(Price{PerHour: &s.Price, Rates: e.Rates})
	s.Cost = results.OrZero(perMTok)
	s.PerKRequest = results.OrZero(perKRequest)
	if e.Rates != nil {
		average := min(view.Need, cmp.Or(view.Average, view.Need))
		requestS := divideOrZero(average, level.loadIn(view.Unit)) * level.RequestS
		s.Monthly = requestS * level.Tokens.CostAt(*e.Rates) * (HoursAMonth * secondsAnHour)
		return s
	}
	s.Machines = math.Ceil(divideOrZero(view.Need, level.loadIn(view.Unit)) * (1 - RoundingSlack))
	s.Monthly = s.Machines * s.Price * HoursAMonth
	return s
}

func (e Entry) capacityUnder(limits Limits) Capacity {
	outcomes := make([]Outcome, len(e.Levels))
	for i, level := range e.Levels {
		outcomes[i] = Outcome{Load: level.Load, Verdict: level.Verdict(limits)}
	}
	return CapacityOf(outcomes)
}

// WarningsAt lists those of the level that a standing rests on or, where there is none, of the first that is void.
func (e Entry) WarningsAt(s Standing) []string {
	at := s.At
	if at < 0 {
		at = slices.IndexFunc(e.Levels, func(p Point) bool { return p.Void })
	}
	switch {
	case at < 0:
		return nil
	case s.FewSamples:
		return append([]string{FewSamplesCode}, e.Levels[at].Warnings...)
	}
	return e.Levels[at].Warnings
}

// loadIn is the level's load in the reader's unit.
func (p Point) loadIn(unit string) float64 {
	switch unit {
	case "rps":
		return p.RequestS
	case "people":
		return p.People
	}
	return p.InFlight
}
