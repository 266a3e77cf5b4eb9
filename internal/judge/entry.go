package judge

import (
	"cmp"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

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
	// Guest is set for a contributor's row on another's board. It has no say in what the board is ranked by.
	Guest bool `json:"guest,omitempty"`
	// Replies is nil unless they end by themselves.
	Replies *Replies `json:"replies,omitempty"`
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
		Replies:  repliesOf(j.Run.Model, series.Levels),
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
	// Headroom is the share of each machine's capacity that is kept free. Nil is DefaultHeadroom.
	Headroom *float64 `json:"headroom,omitempty"`
	// Spare adds one machine, so that any may fail.
	Spare bool `json:"spare,omitempty"`
}

// A Standing is an entry under some view. Figures are those at its capacity, and 0 is not known.
type Standing struct {
	Capacity
	FewSamples  bool    `json:"fewSamples"`
	WritesLess  bool    `json:"writesLess"`
	Price       float64 `json:"price"`
	TokS        float64 `json:"tokS"`
	PerGPU      float64 `json:"perGPU"`
	Cost        float64 `json:"cost"`
	PerKRequest float64 `json:"perKRequest"`
	// Machines includes any spare. Full is the share of their capacity that the peak load takes.
	Machines float64 `json:"machines"`
	Full     float64 `json:"full"`
	Monthly  float64 `json:"monthly"`
	Place
}

// Standing has all but the place and WritesLess, which depend on the other entries.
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
		s.Monthly = view.requestS(level) * level.Tokens.CostAt(*e.Rates) * (HoursAMonth * secondsAnHour)
		return s
	}
	s.Machines = view.machinesFor(level.loadIn(view.Unit))
	s.Full = divideOrZero(view.Need, s.Machines*level.loadIn(view.Unit))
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
	if at < 0 {
		return nil
	}
	codes := slices.Clip(e.Levels[at].Warnings)
	if s.FewSamples {
		codes = append([]string{FewSamplesCode}, codes...)
	}
	if s.WritesLess {
		codes = append(codes, WritesLessCode)
	}
	return codes
}
