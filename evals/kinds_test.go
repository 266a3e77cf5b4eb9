package evals

import (
	"testing"

	"infercard/evals/internal/scorer"
	"infercard/internal/task"
)

func TestAllThatATaskMayNameIsThere(t *testing.T) {
	for _, name := range task.Scorers {
		if scorer.New(&task.Task{}, task.Metric{Scorer: name}) == nil {
			t.Errorf("there is no scorer %s", name)
		}
	}
	for _, name := range task.Generators {
		if generators[name] == nil {
			t.Errorf("there is no generator %s", name)
		}
	}
}
