package card

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// A MaxLoad is the highest load within the SLO at one batch size: in users, a rate or a trace's speed.
type MaxLoad struct {
	Batch          *int     `json:"batch" doc:"For embeddings, the batch size that embeds the most within the SLO."`
	MaxRate        *float64 `json:"max_rate" unit:"req/s" doc:"An open loop's highest rate within the SLO, or 0."`
	FirstFailRate  *float64 `json:"first_fail_rate" unit:"req/s" doc:"The lowest rate that failed."`
	MaxSpeed       *float64 `json:"max_speed" unit:"times" doc:"A trace's highest speed within the SLO, or 0."`
	FirstFailSpeed *float64 `json:"first_fail_speed" unit:"times" doc:"The lowest speed that failed."`
	MaxUsers       *int     `json:"max_users" doc:"The most users within the SLO, or 0. Null where no level has a verdict."`
	IsLowerBound   *bool    `json:"max_users_is_lower_bound" doc:"True where no measured load failed."`
	FirstFail      *int     `json:"first_fail" doc:"The fewest users that failed."`
}

// maxLoadOf takes the levels of one batch size.
func maxLoadOf(series []Level) MaxLoad {
	var points []slo.Point
	for _, level := range series {
		if load := level.Level.Load().Amount; load > 0 {
			points = append(points, slo.Point{Load: load, Verdict: level.Verdict})
		}
	}
	m := MaxLoad{Batch: series[0].Batch}
	capacity := slo.CapacityOf(points)
	if !capacity.Known {
		return m
	}
	var firstFail *float64
	if capacity.FirstFail > 0 {
		firstFail = &capacity.FirstFail
	}
	if series[0].Speed != nil {
		m.MaxSpeed, m.FirstFailSpeed = &capacity.Max, firstFail
		return m
	}
	if series[0].Rate != nil {
		m.MaxRate, m.FirstFailRate = &capacity.Max, firstFail
		return m
	}
	m.MaxUsers = new(int(capacity.Max))
	m.IsLowerBound = new(capacity.FirstFail == 0)
	if capacity.FirstFail > 0 {
		m.FirstFail = new(int(capacity.FirstFail))
	}
	return m
}

// isAt reports whether the level is the one that passed at this load.
func (m MaxLoad) isAt(l Level) bool {
	load := l.Load()
	return l.Verdict == slo.Pass && load.Amount > 0 && load.Amount == m.Bracket().Max && load.Batch == results.OrZero(m.Batch)
}

// Bracket gives the load and the first fail, whichever kind they are.
func (m MaxLoad) Bracket() slo.Capacity {
	return slo.Capacity{
		Known:     m.isFractional() || m.MaxUsers != nil,
		Max:       results.OrZero(cmp.Or(m.MaxRate, m.MaxSpeed)) + float64(results.OrZero(m.MaxUsers)),
		FirstFail: results.OrZero(cmp.Or(m.FirstFailRate, m.FirstFailSpeed)) + float64(results.OrZero(m.FirstFail)),
	}
}

func (m MaxLoad) isFractional() bool { return m.MaxRate != nil || m.MaxSpeed != nil }

// kind does not tell users who pause from others.
func (m MaxLoad) kind() LoadKind {
	switch {
	case m.MaxSpeed != nil:
		return speedKind
	case m.MaxRate != nil:
		return rateKind
	}
	return usersKind
}

// Capacity is the load as exactly as the levels show it: "40", "≥ 512", "≥ 64, < 128", "1.5 req/s" or "2.4×".
func (m MaxLoad) Capacity() string { return m.bareCapacity() + m.kind().Sign }

func (m MaxLoad) bareCapacity() string {
	return CapacityText(m.Bracket(), m.isFractional(), func(load float64) string { return Format("", load) })
}

// CapacityText is one number where a capacity is exact, and otherwise its bounds.
// Cards and leaderboards round differently, so each brings its own printLoad.
func CapacityText(c slo.Capacity, isRate bool, printLoad func(float64) string) string {
	switch {
	case !c.Known:
		return Dash
	case c.FirstFail == 0:
		return "≥ " + printLoad(c.Max)
	case c.IsExact(isRate) && c.Max == 0:
		return "0"
	case c.IsExact(isRate):
		return printLoad(c.Max)
	case c.Max == 0:
		return "< " + printLoad(c.FirstFail)
	}
	return "≥ " + printLoad(c.Max) + ", < " + printLoad(c.FirstFail)
}

// findMaxLoad gives the profile the MaxLoad of the batch size that embeds the most inputs within the SLO.
func (p *Profile) findMaxLoad() {
	var mostInputsS float64
	for i, series := range p.Series() {
		maxLoad := maxLoadOf(series)
		var inputsS float64
		if at := slices.IndexFunc(series, maxLoad.isAt); at >= 0 {
			inputsS = results.OrZero(series[at].InputsS)
		}
		if i == 0 || inputsS > mostInputsS {
			p.MaxLoad = maxLoad
			mostInputsS = inputsS
		}
		if maxLoad.Batch != nil {
			p.Batches = append(p.Batches, maxLoad)
		}
	}
}

// maxLoads lists the MaxLoad of each batch size, or the profile's only one.
func (p Profile) maxLoads() []MaxLoad {
	if len(p.Batches) > 0 {
		return p.Batches
	}
	return []MaxLoad{p.MaxLoad}
}

// AtCapacity is the level at the profile's MaxLoad, or nil where none passed.
func (p Profile) AtCapacity() *Level {
	if i := slices.IndexFunc(p.Levels, p.isAt); i >= 0 {
		return &p.Levels[i]
	}
	return nil
}

// Throughput is output tokens a second or, for embeddings, input tokens.
func (l Level) Throughput() *float64 {
	if l.IsEmbedding() {
		return l.InputTokS
	}
	return l.OutputTokS
}

// Cost is the price of a million of the tokens that Throughput counts.
func (l Level) Cost() *float64 {
	if l.IsEmbedding() {
		return l.USDPerMTokInput
	}
	return l.USDPerMTok
}

// CountsForPeak is false where the level was stopped, or lost too many requests for a buyer to count on it.
func (l Level) CountsForPeak() bool {
	return results.OrZero(l.Throughput()) > 0 && !slo.LostTooMany(l.Figures) && l.Stopped == ""
}

// Peak is the level of the highest throughput, whatever its latency, or nil.
func Peak(levels []Level) (peak *Level) {
	for i, level := range levels {
		if level.CountsForPeak() && (peak == nil || *level.Throughput() > *peak.Throughput()) {
			peak = &levels[i]
		}
	}
	return peak
}

// CapacityName says what Capacity counts.
func (p Profile) CapacityName() string { return strings.ToLower(LoadKindOf(p.Protocol).Capacity) }

// Headlines give the capacity at each batch size. Conditions follows each.
func (p Profile) Headlines() (lines []Fact) {
	if len(p.Levels) == 0 {
		return nil
	}
	for _, maxLoad := range p.maxLoads() {
		label := LoadKindOf(p.Protocol).Capacity
		if !p.IsOpen() && !p.IsPaused() {
			label = "Max concurrent users"
		}
		value := maxLoad.Capacity()
		if maxLoad.MaxSpeed != nil {
			value = "holds " + maxLoad.bareCapacity() + " " + speedKind.Unit
		}
		if maxLoad.Batch != nil {
			label += " at batch " + count(*maxLoad.Batch)
		}
		lines = append(lines, Fact{label, value})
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
	return Join(" · ", "within SLO ("+DescribeSLO(p.Limits)+")", memory, p.StartLabel(), p.reuseAtCapacity())
}

// StartLabel names the start or the arrivals, on which the tail of TTFT depends.
func (p Profile) StartLabel() string {
	switch {
	case p.IsPaused():
		return PauseLabel(p.Protocol)
	case p.IsTimed():
		return "recorded times"
	case p.IsOpen():
		return cmp.Or(p.Arrivals, "unknown") + " arrivals"
	}
	return cmp.Or(p.Start, "unknown") + " start"
}

// memoryLimit is the requests that fit in the KV cache, at their stated lengths or else their measured means.
func (p Profile) memoryLimit(kvTokens *int) *int {
	if kvTokens == nil || p.IsEmbedding() || p.UsesCache() {
		return nil
	}
	input := p.length(p.Input, p.promptsAreAsAsked(), Level.inputTokens)
	output := p.length(p.Output, true, Level.outputTokens)
	var heldOnce float64
	if p.prefixWasCached(input) {
		heldOnce = float64(p.SharedPrefix)
	}
	perRequest := input + output - heldOnce
	if !isRecorded(perRequest) || perRequest <= 0 {
		return nil
	}
	free := max(0, float64(*kvTokens)-heldOnce)
	return new(int(free / perRequest))
}

// prefixWasCached reports whether, at some level, the server found over half of the shared prefix in its cache.
func (p Profile) prefixWasCached(inputTokens float64) bool {
	return slices.ContainsFunc(p.Levels, func(l Level) bool {
		byHitRate := finite(firstOrNaN(l.CacheHitRate) * inputTokens)
		return firstOrNaN(l.CachedTokensMean, byHitRate) > float64(p.SharedPrefix)/2
	})
}

// length is the fixed length asked for, if trusted, or else the mean over all requests. It is NaN without either.
func (p Profile) length(asked string, trustAsked bool, measured func(Level) float64) float64 {
	if n, err := strconv.Atoi(asked); err == nil && trustAsked {
		return float64(n)
	}
	var tokens, requests float64
	for _, level := range p.Levels {
		mean := measured(level)
		if !isRecorded(mean) {
			continue
		}
		weight := float64(max(1, results.OrZero(level.Requests)))
		tokens += mean * weight
		requests += weight
	}
	return tokens / requests
}
