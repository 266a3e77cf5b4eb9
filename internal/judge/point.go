package judge

import (
	"maps"
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// Verdicts on a level. The third, Unknown, is stored as null.
const (
	Pass    = "pass"
	Fail    = "fail"
	Unknown = ""
)

const (
	// EnoughRequests is the fewest whose slowest bounds the true p99 with 95% confidence.
	EnoughRequests = 299
	// EnoughForPercentiles is the number of requests below which even a median is rough.
	EnoughForPercentiles = 20
)

// A Point is as much of a level as it takes to judge it, by any limits and price. A figure of 0 is not known.
type Point struct {
	Load float64 `json:"load"`
	// MS holds the figures that a limit can be put on, by the limit's name.
	MS map[string]float64 `json:"ms"`
	// FailsAnySLO is set where too many requests failed, or an open loop fell behind.
	FailsAnySLO bool `json:"fails,omitempty"`
	// Lossy is set where so many requests were lost that the level cannot be the peak.
	Lossy bool `json:"lossy,omitempty"`
	// Stopped is set where the level ended once it was sure to fail. MS then holds lower bounds.
	Stopped bool `json:"stopped,omitempty"`
	// Void is set where a doubt can flatter its figures, so that it cannot pass, and is no peak.
	Void bool `json:"void,omitempty"`
	// Scatter is the share by which a capacity that rests on the level may be off by chance.
	Scatter float64 `json:"scatter"`
	// Leeway, if set, is how many times its figure the time between tokens may truly have been.
	Leeway float64 `json:"leeway,omitempty"`
	// Unranked says why a doubt keeps the level from any rank, or is empty.
	Unranked string    `json:"unranked,omitempty"`
	Requests int       `json:"requests,omitempty"`
	TokS     float64   `json:"tokS,omitempty"`
	Spread   []float64 `json:"spread,omitempty"` // the least and most TokS of its repeats
	RequestS float64   `json:"requestS,omitempty"`
	InFlight float64   `json:"inFlight,omitempty"`
	// Even is set where requests never bunched by chance, so that RequestS is more than random traffic could have.
	Even bool `json:"even,omitempty"`
	// Tokens are those of the mean request. A machine that counted none has the workload's stated lengths.
	Tokens results.Tokens `json:"tokens,omitzero"`
	// People is the load, where users pause. Cached is a percentage.
	People   float64  `json:"people,omitempty"`
	Cached   *float64 `json:"cached,omitempty"`
	Speed    float64  `json:"speed,omitempty"`
	PerJoule float64  `json:"perJoule,omitempty"`
	// Warnings leaves out few-samples, which depends on the limits.
	Warnings []string `json:"doubts,omitempty"`
}

// Limits are an SLO's milliseconds, by figure.
type Limits = map[string]float64

func newPoint(l *Level) Point {
	load := l.Load()
	p := Point{
		Load:        load.Amount,
		MS:          slo.Latencies(l.Figures),
		FailsAnySLO: slo.FailsAnySLO(l.Figures),
		Lossy:       slo.LostTooMany(l.Figures),
		Stopped:     l.Stopped != "",
		Void:        l.doubts.voidedBy != nil,
		Scatter:     figure.Digits(scatterOf(l.Level), 2),
		Leeway:      leewayOf(l.Level),
		Unranked:    l.doubts.unranked,
		Requests:    results.OrZero(l.Requests),
		RequestS:    results.OrZero(results.Finite(l.Served())),
		InFlight:    results.OrZero(l.InFlightMean),
		Even:        !l.ArrivesAtRandom(),
		Tokens:      l.meanRequest(),
		PerJoule:    results.OrZero(l.TokensPerJoule),
		Warnings:    l.doubts.codes,
	}
	if !p.Stopped { // a few seconds' figures rank nothing
		p.TokS = results.OrZero(l.Throughput())
		p.Speed = results.OrZero(l.TokSUser)
	}
	if rate := impliedRate(l.Level); rate > 0 && !p.Stopped {
		p.RequestS = rate
		p.TokS = rate * l.statedRequest()[2]
	}
	if load.Kind.SetsInFlight {
		p.InFlight = load.Amount
	}
	if load.Kind == results.PeopleLoad {
		p.People = load.Amount
	}
	if l.CachedShare != nil {
		p.Cached = new(math.Round(1000**l.CachedShare) / 10)
	}
	if spread, wasRepeated := l.Spread[ThroughputColumn(l.Protocol).Name]; wasRepeated {
		p.Spread = spread[:]
	}
	return p
}

// Verdict is not known where a figure is missing or in doubt, unless the level fails anyway.
func (p Point) Verdict(limits Limits) string {
	verdict := Pass
	if p.Stopped || p.Void || p.mayBreakUnseen(limits) {
		verdict = Unknown
	}
	for name, limit := range limits {
		ms, measured := p.MS[name]
		if !measured {
			verdict = Unknown
		} else if ms > limit {
			return Fail
		}
	}
	if p.FailsAnySLO {
		return Fail
	}
	return verdict
}

// mayBreakUnseen reports whether the time between tokens keeps a limit only without its leeway.
func (p Point) mayBreakUnseen(limits Limits) bool {
	for name, limit := range limits {
		delay := slo.Limit{Figure: name}.Delay()
		isPace := delay == "itl" || delay == "tpot"
		if isPace && p.MS[name] <= limit && p.MS[name]*p.Leeway > limit {
			return true
		}
	}
	return false
}

// hasFewSamples reports whether a verdict rests on a tail figure that too few requests stand behind.
func (p Point) hasFewSamples(limits Limits) bool {
	if p.Stopped || p.Requests == 0 || p.Requests >= EnoughRequests {
		return false
	}
	for name, limit := range limits {
		isTail := slo.Limit{Figure: name}.Share() > 0.5
		if isTail && p.MS[name] > limit/2 {
			return true
		}
	}
	return false
}

// WarningsUnder adds the warnings that depend on the limits.
func (p Point) WarningsUnder(limits Limits) []string {
	codes := slices.Clip(p.Warnings)
	if p.hasFewSamples(limits) {
		codes = append([]string{FewSamplesCode}, codes...)
	}
	if p.mayBreakUnseen(limits) && !slices.Contains(codes, unaccountedCode) {
		codes = append(codes, unaccountedCode)
	}
	return codes
}

// Doubts lists the warnings, and says so if the level had very few requests.
func (p Point) Doubts(limits Limits) []string {
	doubts := slices.Clone(p.WarningsUnder(limits))
	if p.Requests > 0 && p.Requests < EnoughForPercentiles {
		doubts = append(doubts, "only "+figure.Plural(p.Requests, "request"))
	}
	return doubts
}

// rounded drops the digits that no page shows. No latency is rounded down, so none slips under a limit.
func (p Point) rounded() Point {
	p.Spread = slices.Clone(p.Spread)
	figures := []*float64{&p.Load, &p.TokS, &p.RequestS, &p.InFlight, &p.Speed, &p.PerJoule, &p.Leeway}
	for i := range p.Tokens {
		figures = append(figures, &p.Tokens[i])
	}
	for i := range p.Spread {
		figures = append(figures, &p.Spread[i])
	}
	for _, value := range figures {
		*value = figure.SevenDigits(*value)
	}
	p.MS = maps.Clone(p.MS)
	for name, ms := range p.MS {
		const floatError = 1e-6 // keeps a whole number of microseconds as it is
		p.MS[name] = math.Ceil(ms*1000-floatError) / 1000
	}
	return p
}
