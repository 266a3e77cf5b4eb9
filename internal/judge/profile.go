package judge

import (
	"cmp"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// A Profile is one workload of a run, under one protocol.
type Profile struct {
	Name string `json:"name"`
	results.Protocol
	Status     string `json:"status"`
	Reason     string `json:"reason"`
	LimitsText string `json:"slo_limits"`
	MaxLoad
	MemoryLimit *int      `json:"memory_limit"`
	Batches     []MaxLoad `json:"batches"`
	// FirstToFail is the class of a mix that gives way first.
	FirstToFail string `json:"first_to_fail"`

	Limits slo.SLO `json:"-"`
	Levels []Level `json:"-"`
	// Series has the same levels by batch size, and Best the one that embeds the most within the SLO.
	Series []Series `json:"-"`
	Best   Series   `json:"-"`
}

func newProfile(run results.Run, note results.ProfileNote, limits slo.SLO, levels []results.Level) Profile {
	p := Profile{
		Name:       note.Name,
		Protocol:   note.Protocol,
		Status:     cmp.Or(note.Status, results.Unfinished),
		Reason:     note.Reason,
		Limits:     limits,
		LimitsText: limits.String(),
	}
	loads := summary.ByLoad(levels)
	p.Levels = slices.Grow(p.Levels, len(loads))
	for _, repeats := range loads {
		p.Levels = append(p.Levels, NewLevel(repeats, limits, PriceOf(run)))
	}
	p.Series = splitByBatch(p.Levels)
	p.findBest()
	p.FirstToFail = p.Best.firstToFail()
	p.MemoryLimit = p.memoryLimit(run.KVCacheTokens, run.ReplicaCount())
	return p
}

func splitByBatch(levels []Level) (series []Series) {
	first := 0
	for end := 1; end <= len(levels); end++ {
		if end == len(levels) || results.OrZero(levels[end].Batch) != results.OrZero(levels[first].Batch) {
			series = append(series, NewSeries(levels[first:end:end]))
			first = end
		}
	}
	return series
}

func (p *Profile) findBest() {
	var mostInputsS float64
	for i, series := range p.Series {
		var inputsS float64
		if level := series.AtCapacity(); level != nil {
			inputsS = results.OrZero(level.InputsS)
		}
		if i == 0 || inputsS > mostInputsS {
			p.Best = series
			p.MaxLoad = series.MaxLoad()
			mostInputsS = inputsS
		}
		if series.Batch() > 0 {
			p.Batches = append(p.Batches, series.MaxLoad())
		}
	}
}

// AtCapacity is the level at the profile's MaxLoad, or nil where none passed.
func (p Profile) AtCapacity() *Level { return p.Best.AtCapacity() }

// Capacity is the load as exactly as the levels show it: "40", "≥ 512", "≥ 64, < 128", "1.5 req/s" or "2.4×".
func (p Profile) Capacity() string { return p.Best.Capacity.WithSign(p.LoadKind()) }

// WithSign prints a capacity that stands alone.
func (c Capacity) WithSign(kind results.LoadKind) string {
	if !c.Known {
		return figure.Dash
	}
	return c.Text(kind.Step, func(load float64) string { return figure.Format("", load) }) + kind.Sign
}

// DescribeSLO puts limits into words.
func DescribeSLO(limits slo.SLO) string {
	parts := make([]string, len(limits))
	for i, limit := range limits {
		parts[i] = figure.Name(limit.Figure+"_ms") + " ≤ " + figure.Format("ms", limit.Millis())
	}
	return cmp.Or(strings.Join(parts, ", "), "unknown")
}
