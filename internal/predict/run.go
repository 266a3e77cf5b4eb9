package predict

import (
	"errors"

	"infercard/internal/judge"
)

// Fit fits the model to a run's levels. Its error says why the run cannot be trusted to predict, and what to measure.
func Fit(run judge.Judged) (*Model, error) {
	samples := samplesOf(run)
	if len(samples) < 4 {
		return nil, errors.New("too few levels")
	}
	return newModel(samples, knownOf(run.Run)), nil
}

// Engine gives the fitted constants.
func (m *Model) Engine() Engine { return m.best.Engine }
