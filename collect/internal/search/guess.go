package search

import (
	"slices"
	"time"

	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// A Guess is where a search starts. It only saves time: every verdict comes from a measurement.
type Guess struct {
	Load        float64
	RequestTime time.Duration
}

// GuessFrom asks the model that is fitted to the run's other levels. It is zero where that cannot be trusted.
func (p Profile) GuessFrom(run results.Stored) Guess {
	if !p.IsQuick() || p.Trial != nil || len(p.Given()) > 0 || len(p.covered(0)) > 0 {
		return Guess{}
	}
	model, err := predict.Fit(judge.New(run, judge.Terms{}))
	if err != nil {
		return Guess{}
	}
	question := predict.Question{Search: true, Limits: p.Limits()}
	question.Protocol = p.Note().Protocol
	answer, err := model.Answer(question)
	if err != nil {
		return Guess{}
	}
	for _, level := range slices.Backward(answer.Levels) {
		if Verdict(level.Level, p.Limits()) == judge.Pass {
			// A step above the guess, a fail is quick, and the next level is then the answer.
			above := Search{Precision: p.precision(), Kind: p.LoadKind()}.stepUp(level.Load().Amount)
			return Guess{Load: above, RequestTime: time.Duration(*level.E2E.P50 * float64(time.Millisecond))}
		}
	}
	return Guess{}
}
