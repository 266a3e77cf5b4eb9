package card

import (
	"cmp"
	"slices"
	"strconv"

	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// A MaxLoad is the highest load within the SLO at one batch size: in users, or in an open loop's rate.
type MaxLoad struct {
	Batch         *int     `json:"batch"`
	MaxRate       *float64 `json:"max_rate"`
	FirstFailRate *float64 `json:"first_fail_rate"`
	MaxUsers      *int     `json:"max_users"`
	IsLowerBound  *bool    `json:"max_users_is_lower_bound"`
	FirstFail     *int     `json:"first_fail"`
}

func reachOf(series []Level) MaxLoad {
	var points []slo.Point
	for _, level := range series {
		if load := summary.LoadOf(level.Level).Amount(); load > 0 {
			points = append(points, slo.Point{Load: load, Verdict: level.Verdict})
		}
	}
	r := MaxLoad{Batch: series[0].Batch}
	switch capacity := slo.CapacityOf(points); {
	case !capacity.Known:
	case series[0].Rate != nil:
		r.MaxRate = &capacity.Max
		if capacity.FirstFail > 0 {
			r.FirstFailRate = &capacity.FirstFail
		}
	default:
		r.MaxUsers, r.IsLowerBound = new(int(capacity.Max)), new(capacity.FirstFail == 0)
		if capacity.FirstFail > 0 {
			r.FirstFail = new(int(capacity.FirstFail))
		}
	}
	return r
}

func (r MaxLoad) isAt(l Level) bool {
	load := summary.LoadOf(l.Level)
	return l.Verdict == slo.Pass && load.Amount() > 0 && load == summary.Load{Users: results.OrZero(r.MaxUsers), Rate: results.OrZero(r.MaxRate), Batch: results.OrZero(r.Batch)}
}

// Capacity is the load as exactly as the levels show it: "40", "≥ 512", "≥ 64, < 128" or "1.5 req/s".
func (r MaxLoad) Capacity() string {
	switch {
	case r.MaxRate != nil:
		return bracket(*r.MaxRate, results.OrZero(r.FirstFailRate), slo.RateGap**r.MaxRate) + " req/s"
	case r.MaxUsers != nil:
		return bracket(float64(*r.MaxUsers), float64(results.OrZero(r.FirstFail)), slo.UserGap)
	}
	return Dash
}

func bracket(pass, fail, gap float64) string {
	switch {
	case fail == 0:
		return "≥ " + Format("", pass)
	case fail-pass <= gap:
		return Format("", pass)
	case pass == 0:
		return "< " + Format("", fail)
	}
	return "≥ " + Format("", pass) + ", < " + Format("", fail)
}

// findReach gives the profile the reach of the batch size that does the most work within the SLO.
func (p *Profile) findReach() {
	var best float64
	for i, series := range p.Series() {
		reach, work := reachOf(series), 0.0
		if at := slices.IndexFunc(series, reach.isAt); at >= 0 {
			work = results.OrZero(series[at].InputsS)
		}
		if i == 0 || work > best {
			p.MaxLoad, best = reach, work
		}
		if reach.Batch != nil {
			p.Batches = append(p.Batches, reach)
		}
	}
}

func (p Profile) reaches() []MaxLoad {
	if len(p.Batches) > 0 {
		return p.Batches
	}
	return []MaxLoad{p.MaxLoad}
}

// AtCapacity is the level of the profile's reach, or nil where none passed.
func (p Profile) AtCapacity() *Level {
	if i := slices.IndexFunc(p.Levels, p.isAt); i >= 0 {
		return &p.Levels[i]
	}
	return nil
}

// CapacityName says what Capacity counts.
func (p Profile) CapacityName() string {
	if p.IsOpen() {
		return "max rate"
	}
	return "max users"
}

// Headlines give the capacity at each batch size. Conditions follows each.
func (p Profile) Headlines() (lines []Fact) {
	if len(p.Levels) == 0 {
		return nil
	}
	for _, reach := range p.reaches() {
		label := "Max concurrent users"
		if p.IsOpen() {
			label = "Max rate"
		}
		if reach.Batch != nil {
			label += " at batch " + count(*reach.Batch)
		}
		lines = append(lines, Fact{label, reach.Capacity()})
	}
	return lines
}

// Conditions are the words that follow a capacity.
func (p Profile) Conditions() string {
	var memory string
	if p.MemoryLimit != nil {
		memory = "memory limit " + count(*p.MemoryLimit)
		if p.IsOpen() {
			memory += " in flight"
		}
	}
	return Join(" · ", "within SLO ("+DescribeSLO(p.Limits)+")", memory, p.StartLabel())
}

// StartLabel names the start or the arrivals, on which the tail of TTFT depends.
func (p Profile) StartLabel() string {
	if p.IsOpen() {
		return cmp.Or(p.Arrivals, "unknown") + " arrivals"
	}
	return cmp.Or(p.Start, "unknown") + " start"
}

// memoryLimit is the requests that fit in the KV cache, at their stated lengths or else their measured means.
func (p Profile) memoryLimit(kvTokens *int) *int {
	input := p.length(p.Input, p.promptsAreAsAsked(), Level.inputTokens)
	output := p.length(p.Output, true, Level.outputTokens)
	// A shared prefix is held once, on a server that was seen to cache it.
	var shared float64
	if prefix := float64(p.SharedPrefix); slices.ContainsFunc(p.Levels, func(l Level) bool {
		return first(l.CachedTokensMean, finite(first(l.CacheHitRate)*input)) > prefix/2
	}) {
		shared = prefix
	}
	if each := input + output - shared; kvTokens != nil && each > 0 && !p.IsEmbedding() {
		return new(int(max(0, float64(*kvTokens)-shared) / each))
	}
	return nil
}

func (p Profile) length(asked string, believed bool, measured func(Level) float64) float64 {
	if n, err := strconv.Atoi(asked); err == nil && believed {
		return float64(n)
	}
	var tokens, requests float64
	for _, level := range p.Levels {
		if length, weight := measured(level), float64(max(1, results.OrZero(level.Requests))); known(length) {
			tokens, requests = tokens+length*weight, requests+weight
		}
	}
	return tokens / requests
}
