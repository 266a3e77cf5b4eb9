package card

import (
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// A Level is one load of a profile, with the columns that derive from its figures.
type Level struct {
	results.Level
	TokSUser        *float64 `json:"tok_s_user" label:"tok/s/user" unit:"tok/s/user" better:"higher" doc:"The speed that one user sees: 1000 / median inter-token ms, or median TPOT where chunks are packed or bunched."`
	TokensPerJoule  *float64 `json:"tokens_per_joule" label:"Tokens/J" unit:"tok/J" better:"higher" doc:"Output tokens over the GPUs' energy in the same window."`
	USDPerKRequest  *float64 `json:"usd_per_krequest" label:"$/1K req" unit:"USD" better:"lower" doc:"The cost of 1,000 requests at this load: the hardware's time, or an API's tokens."`
	USDPerMTok      *float64 `json:"usd_per_mtok" label:"$/1M tok" unit:"USD/Mtok" better:"lower" doc:"The hardware's price for a million output tokens at this load, or an API's for them and their prompts."`
	USDPerMTokInput *float64 `json:"usd_per_mtok_input" label:"$/1M input" unit:"USD/Mtok" better:"lower" doc:"The hardware's price for a million tokens embedded at this load."`
	Verdict         string   `json:"slo" label:"SLO" doc:"pass if every limit holds and at most 1% of requests failed; null if a figure is missing."`
	Limits          string   `json:"slo_limits" doc:"The limits that the level was judged by."`
	Broken          []string `json:"broken_limits" doc:"The columns whose limits are broken, as a JSON list."`
	Warnings        []string `json:"warnings" doc:"Codes of the doubts about the level, as a JSON list."`
	Repeats         int      `json:"repeats" doc:"Measurements merged into the row: figures are their medians, and counts their sums."`

	Spread map[string][2]float64 `json:"spread" doc:"Each figure's lowest and highest value over those repeats, as a JSON object."`

	repeats      []results.Level
	isAPI        bool
	pricePerHour float64
}

// MarshalJSON writes every column.
func (l Level) MarshalJSON() ([]byte, error) { return results.MarshalRow(l), nil }

func newLevel(repeats []results.Level, limits slo.SLO, run results.Run) Level {
	l := Level{
		Level:   summary.Merge(repeats),
		Repeats: len(repeats),
		Spread:  spreadOf(repeats),
		repeats: repeats,
	}
	gap := l.ITL.P50
	if slo.GapsMislead(l.Figures) {
		gap = l.TPOT.P50
	}
	l.TokSUser = ratio(new(1000.0), gap, 1)
	l.price(run)
	if !l.isAPI {
		l.TokensPerJoule = ratio(l.OutputTokS, l.Watts, 1)
	}
	l.judge(limits)
	return l
}

// judge sets all that depends on the limits.
func (l *Level) judge(limits slo.SLO) {
	l.Limits = limits.String()
	if l.GoodputSLO != l.Limits { // goodput under other limits could only be counted from the raw rows
		l.GoodputS = nil
		delete(l.Spread, "goodput_s")
	}
	l.Verdict = slo.Unknown
	if limits != nil {
		l.Verdict, l.Broken = limits.Judge(l.Figures)
	}
	l.Warnings = nil
	for _, w := range warnings {
		if w.applies(l.Level, limits) {
			l.Warnings = append(l.Warnings, w.code)
		}
	}
}

// CostPerMTok is the hardware's price for a million tokens, or nil without a price and a throughput.
func CostPerMTok(pricePerHour, tokS *float64) *float64 {
	const million = 1e6
	return ratio(pricePerHour, tokS, million/secondsAnHour)
}

// ratio is nil unless both figures are known and the result is finite.
func ratio(numerator, denominator *float64, scale float64) *float64 {
	if numerator == nil || denominator == nil || *denominator <= 0 {
		return nil
	}
	quotient := *numerator / *denominator
	return finite(quotient * scale)
}

// spreadOf gives each figure's lowest and highest value over the repeats.
func spreadOf(repeats []results.Level) map[string][2]float64 {
	if len(repeats) < 2 {
		return nil
	}
	ranges := map[string][2]float64{}
	for _, column := range results.Columns[results.Figures]() {
		values := summary.Values(repeats, column)
		if len(values) > 1 && !column.Summed {
			ranges[column.Name] = [2]float64{slices.Min(values), slices.Max(values)}
		}
	}
	return ranges
}
