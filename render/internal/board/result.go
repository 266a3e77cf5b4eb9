package board

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// Adjustable lists the limits that a reader can set on any board, besides its own.
func Adjustable(endpoint string) []string {
	if endpoint == results.Embeddings {
		return []string{"e2e_p50", "e2e_p99"}
	}
	return []string{"ttft_p99", "itl_p50", "tpot_p99", "e2e_p99"}
}

// A Workload is what results must share to be ranked together.
type Workload struct {
	results.Protocol
	Batch     int
	Simulated bool
}

// A Result is one run's levels of one workload.
type Result struct {
	Workload
	Name, Anchor, Status string
	Limits               slo.SLO
	levels               []measured
}

// measured keeps every latency figure compactly, until a board's limits are known.
type measured struct {
	Level
	ms []float64 // in the order of slo.Figures, with NaN where one is missing
}

// A Run is the little of a card that boards need, so that a large site fits in memory.
type Run struct {
	// Card has its run and its scores, and no profiles.
	card.Card
	Results []Result
	// Setup is the setup's key. weights is equal for setups that should give the same answers.
	Setup, weights string
}

// Digest reduces a card. anchor names a profile's place on the card's page.
func Digest(c card.Card, anchor func(card.Profile) string) *Run {
	r := &Run{Card: card.Card{Run: c.Run}, Setup: c.Run.Key()}
	r.weights = results.Setup{Model: c.Run.Model, Revision: c.Run.Revision, Precision: c.Run.Precision, Thinking: c.Run.Thinking}.Key()
	for _, score := range c.HeadlineScores() {
		score.Verdicts = ""
		r.Scores = append(r.Scores, score)
	}
	for _, p := range c.Profiles {
		for _, series := range p.Series() {
			workload := Workload{p.Protocol, results.OrZero(series[0].Batch), c.Run.Source == results.Simulated}
			result := Result{Workload: workload, Name: p.Name, Anchor: anchor(p), Status: p.Status, Limits: p.Limits}
			for _, level := range series {
				result.levels = append(result.levels, reduce(level))
			}
			r.Results = append(r.Results, result)
		}
	}
	return r
}

var figures = slo.Figures()

func reduce(l card.Level) measured {
	throughput, tokS := "output_tok_s", l.OutputTokS
	if l.IsEmbedding() {
		throughput, tokS = "input_tok_s", l.InputTokS
	}
	forgiving, _ := slo.SLO{}.Judge(l.Figures)
	m := measured{ms: make([]float64, len(figures)), Level: Level{
		Load: short(l.Rate), InFlight: short(l.InFlightMean), Fails: forgiving == slo.Fail, Requests: float64(results.OrZero(l.Requests)),
		TokS: short(tokS), RequestS: short(l.RequestS), Speed: short(l.TokSUser), PerJoule: short(l.TokensPerJoule),
		// This one depends on the SLO, so it is worked out with the verdict.
		Doubts: slices.DeleteFunc(slices.Clone(l.Warnings), func(code string) bool { return code == "few-samples" }),
	}}
	if l.Users != nil {
		m.Load, m.InFlight = float64(*l.Users), float64(*l.Users)
	}
	if tokens, err := strconv.Atoi(l.Output); m.RequestS == 0 && err == nil {
		m.RequestS = short(new(over(m.TokS, *cmp.Or(l.OutputTokensMean, new(float64(tokens))))))
	}
	if spread, ok := l.Spread[throughput]; ok {
		m.Spread = []float64{short(&spread[0]), short(&spread[1])}
	}
	for i, figure := range figures {
		m.ms[i] = math.NaN()
		if ms := (slo.Limit{Figure: figure}).Column(l.Figures).Number(&l.Figures); ms != nil {
			m.ms[i] = math.Ceil(*ms*1000-1e-6) / 1000 // up, so that no figure slips under a limit
		}
	}
	return m
}

// short drops digits that no page shows.
func short(value *float64) float64 {
	if value == nil {
		return 0
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(*value, 'g', 7, 64), 64)
	return rounded
}

func (r Result) levelsWith(names []string) (levels []Level) {
	for _, m := range r.levels {
		m.MS = map[string]float64{}
		for _, name := range names {
			if ms := m.ms[slices.Index(figures, name)]; !math.IsNaN(ms) {
				m.MS[name] = ms
			}
		}
		levels = append(levels, m.Level)
	}
	return levels
}
