package predict

import (
	"math"
	"strings"

	"infercard/internal/results"
)

// Coverage is the share of true figures that the intervals aim to hold.
const Coverage = 0.9

// A Model is an engine, fitted to one run, and what is known of its errors.
type Model struct {
	*fitter
	// places has one for each sample.
	places []place
	// medianErrors are shares, and halfWidths logarithms. Both come from levels that a fit had left out.
	medianErrors, halfWidths [families]float64
	// mostHeld and mostRunning are the most tokens and requests that any measured level had in the engine.
	mostHeld, mostRunning float64
	// measured has the columns of which some level has a figure.
	measured map[string]bool
}

func newModel(samples []sample, known Engine) *Model {
	m := &Model{fitter: fit(samples, known)}
	for _, s := range samples {
		w := m.best.workloadOf(s)
		o := outcomeOf(m.best.Engine, w, requestsToFit)
		m.places = append(m.places, placeOf(w, &o))
		m.mostHeld = max(m.mostHeld, o.MostHeld)
		m.mostRunning = max(m.mostRunning, o.MostRunning)
	}
	m.checkOnLeftOut()
	return m
}

// A Prediction is of one level.
type Prediction struct {
	results.Figures
	// Low and High are the ends of each figure's interval.
	Low, High results.Figures
	// Beyond is true where the level needs more cache or slots than the run showed the server to have.
	Beyond bool
}

// predict serves the workload, and allows for the errors that the model made at the measured levels nearby.
func (m *Model) predict(w Workload) Prediction {
	e := m.best.Engine
	o := outcomeOf(e, w, requestsToPredict)
	expected, distance := m.nearby(placeOf(w, &o), m.errors, -1)
	figuresOf := func(o outcome) results.Figures {
		o = o.corrected(w, math.Exp(-expected[waits]), math.Exp(-expected[paces]))
		return o.figures(w)
	}
	p := Prediction{Figures: figuresOf(o)}
	const slowdown = 1.08
	slower := figuresOf(outcomeOf(e.Slowed(slowdown), w, requestsToPredict))
	worst := p.Figures
	if tight := m.tightest(); o.MostHeld > tight.KVTokens || o.MostRunning > tight.Slots {
		p.Beyond = tight != e
		worst = figuresOf(outcomeOf(tight, w, requestsToPredict))
	}
	p.Low, p.High = p.Figures, p.Figures
	for _, column := range predictedColumns {
		value := results.OrZero(column.Number(&p.Figures))
		if value == 0 {
			continue
		}
		sensitivity := math.Abs(math.Log(results.OrZero(column.Number(&slower))/value)) / math.Log(slowdown)
		factor := math.Exp(m.halfWidthOf(column.Name, p.Figures) * doubtAt(distance, sensitivity))
		ifTight := results.OrZero(column.Number(&worst))
		_ = column.Set(&p.Low, min(value/factor, ifTight)) // a number always fits
		_ = column.Set(&p.High, max(value*factor, ifTight))
	}
	return p
}

// tightest is the engine with, for each limit that is not known, little more than the run showed.
func (m *Model) tightest() Engine {
	const spare = 1.25
	e := m.best.Engine
	if math.IsInf(e.KVTokens, 1) {
		e.KVTokens = spare * m.mostHeld
	}
	if math.IsInf(e.Slots, 1) {
		e.Slots = math.Ceil(spare * m.mostRunning)
	}
	return e
}

// predictedColumns are the figures that have intervals.
var predictedColumns = func() (columns []results.Column) {
	for _, column := range results.Columns[results.Figures]() {
		delay, _, _ := strings.Cut(column.Name, "_")
		isDelay := delay == "ttft" || delay == "itl" || delay == "tpot" || delay == "e2e"
		if isDelay || column.Name == "output_tok_s" || column.Name == "input_tok_s" || column.Name == "request_s" {
			columns = append(columns, column)
		}
	}
	return columns
}()

// halfWidthOf is that of the figure's family. It is wider for one that the run never measured.
func (m *Model) halfWidthOf(column string, f results.Figures) float64 {
	delay, rank, _ := strings.Cut(column, "_")
	width := m.halfWidths[paces]
	switch {
	case delay == "ttft", delay == "itl" && rank != "p50_ms" && rank != "mean_ms": // long gaps are waits for prompts
		width = m.halfWidths[waits]
	case delay == "e2e":
		waiting := *f.TTFT.Mean / *f.E2E.Mean
		width = waiting*m.halfWidths[waits] + (1-waiting)*width
	case delay != "itl" && delay != "tpot" && m.medianErrors[throughputs] > 0:
		width = m.halfWidths[throughputs]
	}
	if m.measured != nil && !m.measured[column] {
		const unchecked = 1.5
		width *= unchecked
	}
	return width
}

// Predict gives the figures of a level, of which only the protocol and the load are read.
// It reports false for a workload that the model cannot serve.
func (m *Model) Predict(level results.Level) (Prediction, bool) {
	w, ok := WorkloadOf(level)
	if !ok {
		return Prediction{}, false
	}
	return m.predict(w), true
}
