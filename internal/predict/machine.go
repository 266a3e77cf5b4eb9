package predict

import (
	"cmp"
	"math"
	"slices"

	"infercard/internal/results"
)

// A Machine is a fit, in terms that a reader can use.
type Machine struct {
	// StepFloorMS is the time of a step for one user with no context.
	StepFloorMS float64 `json:"step_floor_ms"`
	// PromptTokS is for a prompt of ExplainedPrompt tokens.
	PromptTokS float64 `json:"prompt_tok_s"`
	// ContextMS is what ExplainedContext tokens of running requests add to a step.
	ContextMS float64 `json:"context_ms"`
	Levels    int     `json:"levels"`
	// TTFTError and TPOTError are medians, as shares, on levels that a fit had left out.
	TTFTError *float64  `json:"ttft_error"`
	TPOTError *float64  `json:"tpot_error"`
	Outliers  []Outlier `json:"outliers"`
}

// The lengths that a Machine's figures are given for.
const (
	ExplainedPrompt  = 2048
	ExplainedContext = 100_000
)

// An Outlier is a measured figure that lies far from the model.
type Outlier struct {
	Profile  string  `json:"profile"`
	Load     string  `json:"load"`
	Column   string  `json:"figure"`
	Measured float64 `json:"measured"`
	Modelled float64 `json:"modelled"`
}

// Machine sums up the fit.
func (m *Model) Machine() Machine {
	e := m.best.Engine
	reading := e.stepTime(0, ExplainedPrompt, ExplainedPrompt*ExplainedPrompt/2)
	machine := Machine{
		StepFloorMS: 1000 * e.stepTime(1, 0, 0),
		PromptTokS:  ExplainedPrompt / reading,
		ContextMS:   1000 * e.PerKVToken * ExplainedContext,
		Levels:      len(m.samples),
		TPOTError:   &m.medianErrors[paces],
		Outliers:    m.outliers(),
	}
	if m.medianErrors[waits] > 0 {
		machine.TTFTError = &m.medianErrors[waits]
	}
	return machine
}

// farFactor is how many times off a figure of each family must be, at least, to be pointed out.
var farFactor = [families]float64{waits: 2, paces: 1.4, throughputs: 1.4}

// outliers has each far level's worst figure, the furthest first.
func (m *Model) outliers() []Outlier {
	farness := func(i int) float64 {
		return math.Abs(m.errors[i]) / math.Log(farFactor[m.rows[i].family]) / doubtAt(0, m.sensitivityOf(i))
	}
	var far []int
	for i := range m.rows {
		if farness(i) > 1 {
			far = append(far, i)
		}
	}
	slices.SortStableFunc(far, func(a, b int) int { return cmp.Compare(farness(b), farness(a)) })
	outliers := []Outlier{}
	isListed := map[int]bool{}
	for _, i := range far {
		r := m.rows[i]
		if isListed[r.sample] {
			continue
		}
		isListed[r.sample] = true
		s := m.samples[r.sample]
		o := outcomeOf(m.best.Engine, m.best.workloadOf(s), requestsToFit)
		outliers = append(outliers, Outlier{s.profile, s.load, r.column, r.value, r.of(&o)})
	}
	return outliers
}

// Engine gives the fitted constants.
func (m *Model) Engine() Engine { return m.best.Engine }

// Run is the one that the model was fitted to.
func (m *Model) Run() results.Run { return m.run }
