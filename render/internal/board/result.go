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

// adjustableLimits lists the limits that a reader can set on any board, besides its own.
func adjustableLimits(endpoint string) []string {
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
	// LeftOut is the percentage of requests that did not fit. Servers that left out more did other work.
	LeftOut float64 `json:"left_out"`
}

// A Result is one run's levels of one workload.
type Result struct {
	Workload
	Name, Anchor, Status string
	Limits               slo.SLO
	levels               []compactLevel
	extent               extent
}

// A compactLevel keeps every latency figure in little memory, until a board's limits are known.
type compactLevel struct {
	LevelDigest
	latencies []float64 // in the order of latencyFigures, with NaN where one is missing
}

var latencyFigures = slo.Figures()

// A Digest is the little of a card that boards need, so that a large site fits in memory.
type Digest struct {
	// Card has its run and its scores, and no profiles.
	card.Card
	Results []Result
	// Setup is the setup's key.
	Setup string
	// weights is equal for setups that should give the same answers.
	weights string
}

func (r *Digest) isSimulated() bool { return r.Run.Source == results.Simulated }

func (r *Digest) isImported() bool { return r.Run.Source == results.Imported }

// NewDigest reduces a card. anchor names a profile's place on the card's page.
func NewDigest(c card.Card, anchor func(card.Profile) string) *Digest {
	weights := results.Setup{
		Model:      c.Run.Model,
		Revision:   c.Run.Revision,
		Precision:  c.Run.Precision,
		Thinking:   c.Run.Thinking,
		PathDigest: c.Run.PathDigest,
		Labels:     c.Run.Labels, // they may be all that tells two checkpoints apart
	}
	r := &Digest{Card: card.Card{Run: c.Run}, Setup: c.Run.Key(), weights: weights.Key()}
	for _, score := range c.HeadlineScores() {
		score.Verdicts = ""
		score.RightCounts = ""
		r.Scores = append(r.Scores, score)
	}
	for _, p := range c.Profiles {
		for _, series := range p.Series() {
			batch := results.OrZero(series[0].Batch)
			workload := Workload{Protocol: p.Protocol, Batch: batch, Simulated: r.isSimulated()}
			workload.LeftOut = math.Ceil(1000*results.OrZero(series[0].LeftOutShare)) / 10
			result := Result{Workload: workload, Name: p.Name, Anchor: anchor(p), Status: p.Status, Limits: p.Limits}
			result.extent = extentOf(series)
			for _, level := range series {
				compact := compactLevel{LevelDigest: digestLevel(level), latencies: latenciesOf(level.Figures)}
				result.levels = append(result.levels, compact)
			}
			r.Results = append(r.Results, result)
		}
	}
	return r
}

// digestLevel leaves MS for levelsWith to fill.
func digestLevel(l card.Level) LevelDigest {
	spread, wasRepeated := l.Spread["output_tok_s"]
	if l.IsEmbedding() {
		spread, wasRepeated = l.Spread["input_tok_s"]
	}
	isFewSamples := func(code string) bool { return code == card.FewSamplesCode }
	digest := LevelDigest{
		Load:        sevenDigits(cmp.Or(l.Rate, l.Speed)),
		FailsAnySLO: slo.FailsAnySLO(l.Figures),
		OffLength:   slo.OffLength(l.Level),
		Requests:    results.OrZero(l.Requests),
		Lossy:       slo.LostTooMany(l.Figures),
		TokS:        sevenDigits(l.Throughput()),
		RequestS:    sevenDigits(l.RequestS),
		InFlight:    sevenDigits(l.InFlightMean),
		Speed:       sevenDigits(l.TokSUser),
		PerJoule:    sevenDigits(l.TokensPerJoule),
		Warnings:    slices.DeleteFunc(slices.Clone(l.Warnings), isFewSamples),
	}
	for i, tokens := range l.Tokens() {
		digest.Tokens[i] = sevenDigits(&tokens)
	}
	if l.Users != nil {
		digest.Load = float64(*l.Users)
	}
	if l.IsPaused() {
		digest.People = digest.Load
	} else if l.Users != nil {
		digest.InFlight = digest.Load
	}
	if l.CachedShare != nil {
		digest.Cached = new(math.Round(1000**l.CachedShare) / 10)
	}
	if digest.RequestS == 0 {
		digest.RequestS = requestRateFrom(digest.TokS, l)
	}
	if wasRepeated {
		digest.Spread = []float64{sevenDigits(&spread[0]), sevenDigits(&spread[1])}
	}
	if l.Stopped != "" { // a few seconds' figures rank nothing
		digest.Stopped = true
		digest.TokS = 0
		digest.Speed = 0
	}
	return digest
}

// requestRateFrom works out requests a second from throughput. It is 0 unless outputs had a fixed length.
func requestRateFrom(tokS float64, l card.Level) float64 {
	asked, err := strconv.Atoi(l.Output)
	if err != nil {
		return 0
	}
	outputTokens := float64(asked)
	if l.OutputTokensMean != nil {
		outputTokens = *l.OutputTokensMean
	}
	return sevenDigits(new(divideOrZero(tokS, outputTokens)))
}

func latenciesOf(f results.Figures) []float64 {
	latencies := make([]float64, len(latencyFigures))
	for i, figure := range latencyFigures {
		latencies[i] = math.NaN()
		limit := slo.Limit{Figure: figure}
		if ms := limit.Value(f); ms != nil {
			latencies[i] = roundUpToMicrosecond(*ms)
		}
	}
	return latencies
}

// roundUpToMicrosecond never rounds down, so that no figure slips under a limit.
func roundUpToMicrosecond(ms float64) float64 {
	const floatError = 1e-6 // keeps a whole number of microseconds as it is
	return math.Ceil(ms*1000-floatError) / 1000
}

// sevenDigits drops the digits that no page shows. A missing figure is 0.
func sevenDigits(value *float64) float64 {
	if value == nil {
		return 0
	}
	text := strconv.FormatFloat(*value, 'g', 7, 64)
	rounded, _ := strconv.ParseFloat(text, 64)
	return rounded
}

// levelsWith gives the result's levels, with only these latency figures.
func (r Result) levelsWith(figures []string) (levels []LevelDigest) {
	for _, compact := range r.levels {
		level := compact.LevelDigest
		level.MS = map[string]float64{}
		for _, figure := range figures {
			ms := compact.latencies[slices.Index(latencyFigures, figure)]
			if !math.IsNaN(ms) {
				level.MS[figure] = ms
			}
		}
		levels = append(levels, level)
	}
	return levels
}
