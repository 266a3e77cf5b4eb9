package predict

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"infercard/internal/results"
)

// Coverage is the share of true figures that the intervals aim to hold.
const Coverage = 0.9

// A Model is an engine, fitted to one run, and what is known of its errors.
type Model struct {
	*fitter
	run results.Run
	// places has one for each sample.
	places []place
	// medianErrors are shares, and halfWidths logarithms. Both come from levels that a fit had left out.
	medianErrors, halfWidths [families]float64
	// mostHeld and mostRunning are the most tokens and requests that any measured level had in the engine.
	mostHeld, mostRunning float64
	// template is the tokens that every prompt found in the cache.
	template float64
	// measured has the columns of which some level has a figure.
	measured map[string]bool
}

func newModel(run results.Run, samples []sample) *Model {
	m := &Model{fitter: fit(samples, knownOf(run)), run: run, measured: map[string]bool{}, template: math.Inf(1)}
	for _, s := range samples {
		if s.turns.mean == 0 {
			m.template = min(m.template, max(0, s.cached-s.shared))
		}
		for _, column := range s.columns {
			m.measured[column] = true
		}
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
	results.Level
	// Low and High are the ends of each figure's interval.
	Low, High results.Figures
	// Unchecked names the figures that no level of the run has, so that their error is not known.
	Unchecked []string
	// Beyond is true where the level needs more cache or slots than the run showed the server to have.
	Beyond bool
}

// Intervals gives them by the figures' names.
func (p Prediction) Intervals() map[string][2]float64 {
	intervals := map[string][2]float64{}
	for _, column := range columnsOf(p.Figures) {
		if low := column.Number(&p.Low); low != nil {
			intervals[column.Name] = [2]float64{*low, *column.Number(&p.High)}
		}
	}
	return intervals
}

// predict serves the workload, and allows for the errors that the model made at the measured levels nearby.
func (m *Model) predict(w Workload, requests float64) Prediction {
	e := m.best.Engine
	o := outcomeOf(e, w, requests)
	expected, distance := m.nearby(placeOf(w, &o), m.errors, -1)
	figuresOf := func(o outcome) results.Figures {
		o = o.corrected(w, math.Exp(-expected[waits]), math.Exp(-expected[paces]))
		return o.figures(w)
	}
	var p Prediction
	p.Figures = figuresOf(o)
	const slowdown = 1.08
	slower := figuresOf(outcomeOf(e.Slowed(slowdown), w, requests))
	worst := p.Figures
	if tight := m.tightest(); o.MostHeld > tight.KVTokens || o.MostRunning > tight.Slots {
		p.Beyond = tight != e
		worst = figuresOf(outcomeOf(tight, w, requests))
	}
	p.Low, p.High = p.Figures, p.Figures
	p.Low.Classes, p.High.Classes = slices.Clone(p.Classes), slices.Clone(p.Classes)
	for _, column := range columnsOf(p.Figures) {
		value := results.OrZero(column.Number(&p.Figures))
		if value == 0 {
			continue
		}
		class, name := results.SplitClass(column.Name)
		own := p.Figures
		if class != "" {
			own = *p.OfClass(class)
		}
		if !m.measured[name] {
			p.Unchecked = append(p.Unchecked, column.Name)
		}
		sensitivity := math.Abs(math.Log(results.OrZero(column.Number(&slower))/value)) / math.Log(slowdown)
		factor := math.Exp(m.halfWidthOf(name, own) * doubtAt(distance, sensitivity))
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

// columnsOf adds those of each class of a mix.
func columnsOf(f results.Figures) []results.Column {
	columns := slices.Clip(predictedColumns)
	for _, class := range f.Classes {
		for _, column := range predictedColumns {
			columns = append(columns, results.ColumnNamed[results.Figures](results.InClass(class.Name, column.Name)))
		}
	}
	return columns
}

// halfWidthOf is that of the figure's family. It is wider for one that the run never measured.
func (m *Model) halfWidthOf(column string, f results.Figures) float64 {
	delay, rank, _ := strings.Cut(column, "_")
	// The floor of a step is well known, so the doubt grows with the share of a step that lies above it.
	const atTheFloor = 0.7
	aboveFloor := max(0, 1-1000*m.best.Floor/cmp.Or(results.OrZero(f.TPOT.Mean), math.Inf(1)))
	width := m.halfWidths[paces] * (atTheFloor + aboveFloor)
	switch {
	case delay == "ttft", delay == "itl" && rank != "p50_ms" && rank != "mean_ms": // long gaps are waits for prompts
		width = m.halfWidths[waits]
	case delay == "e2e":
		waiting := *f.TTFT.Mean / *f.E2E.Mean
		width = waiting*m.halfWidths[waits] + (1-waiting)*width
	case delay != "itl" && delay != "tpot" && m.medianErrors[throughputs] > 0:
		width = m.halfWidths[throughputs] * (1 + aboveFloor/2)
	}
	if !m.measured[column] {
		const unchecked = 1.5
		width *= unchecked
	}
	return width
}

// Predict gives the figures of a level, of which only the protocol and the load are read.
// It reports false for a workload that the model cannot serve.
func (m *Model) Predict(level results.Level) (Prediction, bool) {
	return m.predictLevel(level, requestsToPredict)
}

func (m *Model) predictLevel(level results.Level, requests float64) (Prediction, bool) {
	level.Figures = results.Figures{}
	w, ok := WorkloadOf(level)
	if !ok {
		return Prediction{}, false
	}
	if w.Burst {
		w.BurstSize = max(w.Load.Amount, cmp.Or(w.BurstSize, m.burstSize(w.Load)))
	}
	if !math.IsInf(m.template, 1) {
		w.cached = w.shared + m.template
		for i := range w.classes {
			w.classes[i].cached = w.classes[i].shared + m.template
		}
	}
	const mostTimes = 10
	p := m.predict(w, requests*min(1/slices.Min(w.shares()), mostTimes)) // the rarest class needs its tail too
	level.Figures = p.Figures
	p.Level = level
	return p, true
}

// burstSize is collect's, or else the one that suits a run whose own bursts are of an unknown size.
func (m *Model) burstSize(load results.Load) float64 {
	if m.best.rounds > 0 && slices.ContainsFunc(m.samples, func(s sample) bool { return s.sizeIsOpen }) {
		return m.best.rounds * load.Amount
	}
	return float64(results.DefaultBurst(int(load.Amount)))
}
