package predict

import (
	"cmp"
	"math"
	"slices"
)

// value is the sample's first reading of a family, or 0. Times are in seconds.
func (s sample) value(of family) float64 {
	i := slices.IndexFunc(s.readings, func(r reading) bool { return r.family == of })
	switch {
	case i < 0:
		return 0
	case of == throughputs:
		return s.readings[i].value
	}
	return s.readings[i].value / 1000
}

// writing is about how many replies were being written at once, by Little's law.
func (s sample) writing() float64 {
	pace := s.value(paces)
	reply := pace * s.output.mean
	switch {
	case s.value(throughputs) > 0:
		return s.value(throughputs) * pace
	case s.Load.Kind.Open:
		return s.Load.Amount * reply
	}
	return s.Load.Amount * reply / (reply + s.value(waits) + s.pause)
}

// firstGuess gives each cost a part of the most that the levels allow it.
func firstGuess(samples []sample) (e Engine) {
	floor, perToken, perKVToken := math.Inf(1), math.Inf(1), math.Inf(1)
	for _, s := range samples {
		pace := s.value(paces)
		floor = min(floor, pace)
		replies := max(1, s.writing())
		perToken = min(perToken, pace/(replies+(replies-1)*(s.input.mean-s.shared)/s.output.mean))
		if wait := s.value(waits); wait > 0 && s.turns.mean == 0 {
			perToken = min(perToken, wait/max(1, s.input.mean-s.shared))
		}
		perKVToken = min(perKVToken, pace/(replies*s.meanContext()))
	}
	e = Engine{Floor: 0.9 * floor, PerToken: 0.6 * perToken, PerKVToken: 0.4 * perKVToken}
	e.Experts, e.PerPrompt, e.Delay = 0.05*floor, 0.2*floor, floor
	// Sampling and streaming a token cost the host about this much, however many GPUs share the computing.
	const hostPerReply = 20e-6
	e.PerReply = max(0.3*e.PerToken, min(hostPerReply, e.PerToken))
	// By their arithmetic, attention costs a token as much as the weights do from 25,000 to 50,000 tokens of context
	// in dense models. It runs at about half their efficiency, and in a wider number format.
	const evenContext = 16_384
	e.Attention = e.PerToken / evenContext
	e.Lag = 0.5
	e.Budget, e.Slots, e.KVTokens = 8192, math.Inf(1), math.Inf(1)
	return e
}

// queued lists the levels at which most of the wait was not for prompts to be read.
func queued(samples []sample) (found []sample) {
	for _, s := range samples {
		if s.Load.Kind.SetsInFlight && s.writing() < 0.85*s.Load.Amount-0.5 {
			found = append(found, s)
		}
	}
	return found
}

// limitsToTry gives a few values for a limit, from what the levels that queued had running.
func limitsToTry(samples []sample, of func(sample) float64) (limits []float64) {
	for _, s := range queued(samples) {
		limits = append(limits, of(s))
	}
	if len(limits) == 0 {
		return nil
	}
	slices.Sort(limits)
	var most float64
	for _, s := range samples {
		most = max(most, of(s))
	}
	return slices.Compact([]float64{limits[len(limits)/2], most, 1.1 * most})
}

var (
	budgets    = []float64{512, 2048, 4096, 8192, 16_384, 32_768}
	burstSizes = []float64{0, 1, 2, 3, 5, 10, 20}
)

// worthALimit is the gain in loss that earns the model one more constant.
const worthALimit = 3

// choose tries other values of the constants that are not turned smoothly.
func (f *fitter) choose(known Engine) {
	tryEach := func(values []float64, margin float64, field func(*candidate) *float64) bool {
		var candidates []candidate
		for _, value := range values {
			c := f.best
			if *field(&c) != value {
				*field(&c) = value
				candidates = append(candidates, c)
			}
		}
		return len(candidates) > 0 && f.tryRefined(candidates, margin)
	}
	var limits []knob
	tryLimit := func(k knob, of func(sample) float64) {
		if !math.IsInf(*k.of(&f.best.Engine), 1) {
			return
		}
		if tryEach(limitsToTry(f.samples, of), worthALimit, func(c *candidate) *float64 { return k.of(&c.Engine) }) {
			*k.of(&f.guess) = *k.of(&f.best.Engine)
			limits = append(limits, k)
		}
	}
	tryLimit(cacheKnob, func(s sample) float64 {
		if f.best.Reserves {
			return s.writing() * (s.meanPrompt() + s.output.mean)
		}
		return s.writing() * s.meanContext()
	})
	tryLimit(slotsKnob, func(s sample) float64 { return math.Ceil(s.writing()) })

	sizes := burstSizes
	if slices.ContainsFunc(f.samples, func(s sample) bool { return s.sizeIsOpen && !s.startIsOpen }) {
		sizes = sizes[1:]
	}
	if slices.ContainsFunc(f.samples, func(s sample) bool { return s.sizeIsOpen }) {
		tryEach(sizes, 0, func(c *candidate) *float64 { return &c.rounds })
	}
	if known.Budget == 0 {
		tryEach(budgets, 0.5, func(c *candidate) *float64 { return &c.Budget })
	}
	f.knobs = slices.Concat(f.knobs, limits)
}

// fit starts from what is known of the engine's limits, where 0 is not known.
func fit(samples []sample, known Engine) *fitter {
	f := &fitter{samples: samples, knobs: timeKnobs, guess: firstGuess(samples)}
	for i, s := range samples {
		for _, r := range s.readings {
			f.rows = append(f.rows, row{sample: i, reading: r})
		}
	}
	f.guess.Budget = cmp.Or(known.Budget, f.guess.Budget)
	f.guess.Slots = cmp.Or(known.Slots, f.guess.Slots)
	f.guess.KVTokens = cmp.Or(known.KVTokens, f.guess.KVTokens)
	f.guess.Reserves = known.Reserves
	// Waits depend on choices that are yet to be made, so at first they count for little.
	f.scales = [families]float64{waits: 1, paces: 0.04, throughputs: 0.04}
	f.try(candidate{Engine: f.guess, rounds: 5}, 0)
	f.refine()
	f.scales[waits] = 0.15
	f.choose(known)
	f.refine()
	f.choose(known)
	f.refine()
	return f
}
