package judge

import (
	"cmp"
	"maps"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// A Level is one load of a profile, with the columns that derive from its figures.
type Level struct {
	results.Level
	TokSUser        *float64 `json:"tok_s_user" label:"tok/s/user" unit:"tok/s/user" better:"higher" doc:"The speed that one user sees: 1000 / median inter-token ms, or median TPOT where chunks are packed or bunched. An import that has neither uses its mean."`
	TokensPerJoule  *float64 `json:"tokens_per_joule" label:"Tokens/J" unit:"tok/J" better:"higher" doc:"Output tokens over the GPUs' energy in the same window."`
	USDPerKRequest  *float64 `json:"usd_per_krequest" label:"$/1K req" unit:"USD" better:"lower" doc:"The cost of 1,000 requests at this load: the hardware's time, or an API's tokens."`
	USDPerMTok      *float64 `json:"usd_per_mtok" label:"$/1M tok" unit:"USD/Mtok" better:"lower" doc:"The hardware's price for a million output tokens at this load, or an API's for them and their prompts."`
	USDPerMTokInput *float64 `json:"usd_per_mtok_input" label:"$/1M input" unit:"USD/Mtok" better:"lower" doc:"The hardware's price for a million tokens embedded at this load."`
	Judgement
	Repeats int `json:"repeats" doc:"Measurements merged into the row: latencies are pooled, other figures are medians, and counts are sums."`

	Spread map[string][2]float64 `json:"spread" doc:"Each figure's lowest and highest value over those repeats, as a JSON object."`

	Classes []Class `json:"classes" hides:"classes" doc:"For each class of a mix: its name, the same figures, and its own slo, as a JSON list."`

	repeats []results.Level
	doubts  doubts
	point   Point
}

// A Judgement is how a level, or a class of one, stands under some limits.
type Judgement struct {
	Verdict  string   `json:"slo" label:"SLO" doc:"pass if every limit holds and at most 1% of requests failed; null if a figure is missing, or a doubt could flatter one."`
	Limits   string   `json:"slo_limits" doc:"The limits that the level was judged by."`
	Broken   []string `json:"broken_limits" doc:"The columns whose limits are broken, as a JSON list."`
	Warnings []string `json:"warnings" doc:"Codes of the doubts about the level, as a JSON list."`
}

// MarshalJSON writes every column.
func (l Level) MarshalJSON() ([]byte, error) { return results.MarshalRow(l), nil }

// NewLevel merges one load's repeats, and judges them. Nil limits judge nothing.
func NewLevel(repeats []results.Level, limits slo.SLO, price Price) Level {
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
	l.TokSUser = results.Ratio(new(1000.0), cmp.Or(gap, l.TPOT.P50, l.TPOT.Mean, l.ITL.Mean), 1)
	if price.Rates == nil {
		l.TokensPerJoule = results.Ratio(l.OutputTokS, l.Watts, 1)
	}
	l.doubts = doubtsOf(l.Level)
	l.addClasses()
	l.point = newPoint(&l)
	for _, class := range l.Classes {
		l.point.include(class.Level.point)
	}
	if price.Rates == nil { // an API's bill rests on its own count alone
		l.point.Tokens = cmp.Or(l.point.Tokens, l.statedRequest())
	}
	l.USDPerMTok, l.USDPerKRequest = l.point.costs(price)
	if l.IsEmbedding() {
		l.USDPerMTokInput, l.USDPerMTok = l.USDPerMTok, nil
	}
	return l.Under(limits)
}

// Under gives the level as it stands under other limits.
func (l Level) Under(limits slo.SLO) Level {
	l.Limits = limits.String()
	if l.GoodputSLO != l.Limits { // goodput under other limits could only be counted from the raw rows
		l.GoodputS = nil
		l.Spread = maps.Clone(l.Spread)
		delete(l.Spread, "goodput_s")
	}
	byFigure := limits.Milliseconds()
	l.Warnings = l.point.WarningsUnder(byFigure)
	l.Verdict = Unknown
	l.Broken = nil
	l.Classes = l.classesUnder(limits)
	if limits != nil {
		l.Verdict = l.point.Verdict(byFigure)
		l.Broken = l.brokenBy(limits)
	}
	return l
}

func (l Level) brokenBy(limits slo.SLO) (columns []string) {
	for _, limit := range limits {
		if l.point.MS[limit.Figure] > limit.Millis() {
			columns = append(columns, limit.Column(l.Figures).Name)
		}
	}
	if slo.TooManyFailed(l.Figures) {
		columns = append(columns, slo.Errors)
	}
	if slo.FellBehind(l.Figures) {
		columns = append(columns, slo.Behind)
	}
	return columns
}

// IsVoid reports whether a doubt that can flatter its figures keeps the level from passing any SLO.
func (l Level) IsVoid() bool { return l.point.Void }

// VoidedBy gives the code of the doubt that took away the level's pass, if one did, and how to try to remove it.
func (l Level) VoidedBy() (code string, retry Retry) {
	switch {
	case l.Verdict != Unknown:
		return "", NoRetry
	case l.IsVoid():
		return l.doubts.voidedBy.code, l.doubts.voidedBy.retry
	case slices.Contains(l.Warnings, unaccountedCode):
		return unaccountedCode, NoRetry
	}
	return "", NoRetry
}

// Name gives the level's load for a sentence.
func (l Level) Name() string { return figure.Load(l.Load()) }

// Failing reports whether more requests failed than any SLO allows.
func (l Level) Failing() bool { return slo.TooManyFailed(l.Figures) }

// Doubts lists the level's warnings under the limits, and says so if it had very few requests.
func (l Level) Doubts(limits slo.SLO) []string { return l.point.Doubts(limits.Milliseconds()) }

// Merges reports whether the stored level is one of the repeats that this one rests on.
func (l Level) Merges(levelID string) bool {
	return slices.ContainsFunc(l.repeats, func(repeat results.Level) bool { return repeat.LevelID == levelID })
}

// OverRepeats lists a figure's value in each repeat.
func (l Level) OverRepeats(column results.Column) []float64 { return summary.Values(l.repeats, column) }

// Throughput is output tokens a second or, for embeddings, input tokens.
func (l Level) Throughput() *float64 {
	if l.IsEmbedding() {
		return l.InputTokS
	}
	return l.OutputTokS
}

// ThroughputColumn is the figure that counts as a protocol's work.
func ThroughputColumn(p results.Protocol) results.Column {
	if p.IsEmbedding() {
		return results.ColumnNamed[results.Figures]("input_tok_s")
	}
	return results.ColumnNamed[results.Figures]("output_tok_s")
}

// Cost is the price of a million of the tokens that Throughput counts.
func (l Level) Cost() *float64 { return cmp.Or(l.USDPerMTok, l.USDPerMTokInput) }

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
