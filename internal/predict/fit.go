package predict

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/optimize"
)

// A sample is a measured level, as a fit sees it.
type sample struct {
	Workload
	// group is equal for the levels of one profile.
	group         int
	profile, load string
	readings      []reading
	// columns names all of its figures.
	columns []string
	// startIsOpen and sizeIsOpen are set where the source does not say how users started, or how much they sent.
	startIsOpen, sizeIsOpen bool
}

// A reading is a measured figure.
type reading struct {
	gauge
	value float64
}

// A candidate is all that a fit chooses.
type candidate struct {
	Engine
	// rounds is how many requests each user sent where that is not recorded, or 0 for a steady start.
	rounds float64
}

func (c candidate) workloadOf(s sample) Workload {
	w := s.Workload
	w.Burst = w.Burst || s.startIsOpen && c.rounds > 0
	if s.sizeIsOpen {
		w.BurstSize = c.rounds * w.Load.Amount
	}
	return w
}

// A knob is a constant that a fit turns smoothly.
type knob struct {
	of func(*Engine) *float64
	// isTime is true where figures grow in a line with it.
	isTime bool
	// spread is how far, as a logarithm, it is expected to lie from its first guess.
	spread float64
}

var timeKnobs = []knob{
	{func(e *Engine) *float64 { return &e.Floor }, true, 1.5},
	{func(e *Engine) *float64 { return &e.PerToken }, true, 2},
	{func(e *Engine) *float64 { return &e.PerKVToken }, true, 2},
	{func(e *Engine) *float64 { return &e.PerReply }, true, 1.5},
	{func(e *Engine) *float64 { return &e.Experts }, true, 2},
	{func(e *Engine) *float64 { return &e.PerPrompt }, true, 1.5},
	{func(e *Engine) *float64 { return &e.Attention }, true, 1},
	{func(e *Engine) *float64 { return &e.Delay }, true, 1.5},
	{func(e *Engine) *float64 { return &e.Lag }, true, 1},
}

var (
	cacheKnob = knob{func(e *Engine) *float64 { return &e.KVTokens }, false, 0.5}
	slotsKnob = knob{func(e *Engine) *float64 { return &e.Slots }, false, 0.5}
)

// A fitter holds the levels, and the best candidate so far.
type fitter struct {
	samples []sample
	// rows has every reading of every sample.
	rows  []row
	knobs []knob
	guess Engine
	best  candidate
	// errors has, for each row, the logarithm of the best candidate's figure over the measured one.
	// Throughput is turned over, so that every figure is a time.
	errors []float64
	// slopes are those of the last candidate that was refined.
	slopes [][]float64
	// scales has, for each family, the error as a logarithm beyond which a figure counts for less and less.
	scales [families]float64
}

type row struct {
	sample int
	reading
}

// errorsOf has one for each row.
func (f *fitter) errorsOf(c candidate) []float64 {
	errors := make([][]float64, len(f.samples))
	var serving sync.WaitGroup
	for i, s := range f.samples {
		serving.Go(func() {
			o := outcomeOf(c.Engine, c.workloadOf(s), requestsToFit)
			for _, r := range s.readings {
				errors[i] = append(errors[i], r.errorOf(&o))
			}
		})
	}
	serving.Wait()
	return slices.Concat(errors...)
}

// worstError stands for that of a figure which the model did not give at all.
const worstError = 5

func (r reading) errorOf(o *outcome) float64 {
	modelled := r.of(o)
	if modelled <= 0 {
		return worstError
	}
	if r.family == throughputs {
		return math.Log(r.value / modelled)
	}
	return math.Log(modelled / r.value)
}

// lossOf grows ever more slowly with an error, so that a few odd levels cannot drag the fit. It also gives its slope.
func lossOf(err, scale float64) (loss, slope float64) {
	z := err / scale
	root := math.Sqrt(1 + z*z)
	// Up to the reach it is nearly the error's size, and beyond it the logarithm.
	const reach = 6
	return reach * math.Log1p((root-1)/reach), z / root / scale / (1 + (root-1)/reach)
}

func (f *fitter) loss(c candidate, errors []float64) (total float64) {
	for i, r := range f.rows {
		loss, _ := lossOf(errors[i], f.scales[r.family])
		total += loss
	}
	for k := range f.knobs {
		away := f.away(c.Engine, k)
		total += away * away / 2
	}
	return total
}

// away is how far a knob lies from its first guess, in spreads.
func (f *fitter) away(e Engine, k int) float64 {
	return math.Log(*f.knobs[k].of(&e) / *f.knobs[k].of(&f.guess)) / f.knobs[k].spread
}

// try keeps a candidate that is better by a margin.
func (f *fitter) try(c candidate, margin float64) bool {
	errors := f.errorsOf(c)
	isBetter := f.errors == nil || f.loss(c, errors) < f.loss(f.best, f.errors)-margin
	if isBetter {
		f.best, f.errors = c, errors
	}
	return isBetter
}

// findSlopes gives, for each row and knob, the share by which the figure grows with the knob.
func (f *fitter) findSlopes() [][]float64 {
	slopes := make([][]float64, len(f.rows))
	for _, k := range f.knobs {
		nudged := f.best
		nudge := f.nudgeFor(k)
		*k.of(&nudged.Engine) *= 1 + nudge
		for i, err := range f.errorsOf(nudged) {
			slope := (err - f.errors[i]) / math.Log1p(nudge)
			if k.isTime {
				slope = math.Expm1(err-f.errors[i]) / nudge
			}
			slopes[i] = append(slopes[i], slope)
		}
	}
	return slopes
}

// nudgeFor is large for the lesser times, whose effect would else be lost among the model's own jitter.
func (f *fitter) nudgeFor(k knob) float64 {
	const small, large = 0.08, 0.4
	essential := []*float64{&f.best.Floor, &f.best.PerToken, &f.best.PerKVToken}
	if !k.isTime || slices.Contains(essential, k.of(&f.best.Engine)) {
		return small
	}
	return large
}

// moved is a row's error once the knobs are turned by these logarithms. It fills in how that changes with each.
func (f *fitter) moved(err float64, slopes, turns, factors, change []float64) float64 {
	growth, shift := 1.0, 0.0
	for k, knob := range f.knobs {
		if knob.isTime {
			growth += slopes[k] * (factors[k] - 1)
		} else {
			shift += slopes[k] * turns[k]
		}
	}
	const leastGrowth = 0.05
	for k, knob := range f.knobs {
		change[k] = slopes[k]
		if knob.isTime {
			change[k] *= factors[k] / max(growth, leastGrowth)
		}
	}
	if growth < leastGrowth {
		return err + shift + math.Log(leastGrowth) + growth/leastGrowth - 1
	}
	return err + shift + math.Log(growth)
}

func factorsOf(turns []float64) []float64 {
	factors := make([]float64, len(turns))
	for k, turn := range turns {
		factors[k] = math.Exp(turn)
	}
	return factors
}

// bestTurns finds how to turn the knobs if the slopes held. It leaves out one group's rows, or none for -1.
func (f *fitter) bestTurns(errors []float64, leftOut int, caution float64) (turns []float64, loss float64) {
	change := make([]float64, len(f.knobs))
	lossAt := func(gradient, turns []float64) (total float64) {
		for k, knob := range f.knobs {
			away := f.away(f.best.Engine, k) + turns[k]/knob.spread
			total += away*away/2 + caution*turns[k]*turns[k]/2
			gradient[k] = away/knob.spread + caution*turns[k]
		}
		factors := factorsOf(turns)
		for i, r := range f.rows {
			if f.samples[r.sample].group == leftOut {
				continue
			}
			loss, slope := lossOf(f.moved(errors[i], f.slopes[i], turns, factors, change), f.scales[r.family])
			total += loss
			for k := range gradient {
				gradient[k] += slope * change[k]
			}
		}
		return total
	}
	problem := optimize.Problem{
		Func: func(turns []float64) float64 { return lossAt(make([]float64, len(turns)), turns) },
		Grad: func(gradient, turns []float64) { lossAt(gradient, turns) },
	}
	turns = make([]float64, len(f.knobs))
	settings := &optimize.Settings{MajorIterations: 40, GradientThreshold: 0.01}
	// A search that stalls still holds the best point that it found.
	result, _ := optimize.Minimize(problem, turns, settings, &optimize.BFGS{})
	if result == nil {
		return turns, math.Inf(1)
	}
	return result.X, result.F
}

// refine turns the knobs once, more cautiously until that helps.
func (f *fitter) refine() {
	f.slopes = f.findSlopes()
	for _, caution := range []float64{0.5, 20, 400} {
		turns, _ := f.bestTurns(f.errors, -1, caution)
		if f.try(f.turned(f.best, turns), 0) {
			return
		}
	}
}

func (f *fitter) turned(c candidate, turns []float64) candidate {
	for k, turn := range turns {
		*f.knobs[k].of(&c.Engine) *= math.Exp(turn)
	}
	return c
}

// tryRefined keeps the best of some candidates, if it is better by a margin. Each is judged as it would be with the
// knobs turned to suit it, as they have been to suit the best so far.
func (f *fitter) tryRefined(candidates []candidate, margin float64) bool {
	const caution = 0.5
	_, least := f.bestTurns(f.errors, -1, caution)
	least -= margin
	var chosen *candidate
	var chosenErrors []float64
	for _, c := range candidates {
		errors := f.errorsOf(c)
		if _, loss := f.bestTurns(errors, -1, caution); loss < least {
			least, chosen, chosenErrors = loss, &c, errors
		}
	}
	if chosen != nil {
		f.best, f.errors = *chosen, chosenErrors
	}
	return chosen != nil
}
