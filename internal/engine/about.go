package engine

import (
	"infercard/internal/diagnose"
	"infercard/internal/results"
)

// About gives what a card may say of a run's engine.
func About(run results.Run) diagnose.Engine {
	e, err := Named(run.Engine)
	if err != nil {
		return diagnose.Engine{Label: run.Engine}
	}
	return diagnose.Engine{Label: e.Label, Advice: e.AdviceFor(run.Settings)}
}
