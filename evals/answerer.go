package evals

import (
	"errors"
	"fmt"
	"sync"

	"infercard/internal/results"
)

var errOtherModel = errors.New("the server has changed its model since this run began; " +
	"bring the first back and run the same command, or start anew with --fresh")

// An Answerer holds a run to the model that its first reply names. The server's list cannot
// stand in for that, since a reply may name the dated model behind an alias. It may be nil.
type Answerer struct {
	mu    sync.Mutex
	first string
}

// check refuses a reply from another model.
func (a *Answerer) check(got response) error {
	if !a.admits(got.answeredBy()) {
		return fmt.Errorf("a reply came from %.80q: %w", got.Model, errOtherModel)
	}
	return nil
}

// admits takes the digest of a reply's model. An empty one is of a reply that names none.
func (a *Answerer) admits(model string) bool {
	if a == nil || model == "" {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.first == "" {
		a.first = model
	}
	return model == a.first
}

// recall holds a resumed task to the model of its stored answers.
func (a *Answerer) recall(samples []results.Sample) error {
	for _, sample := range samples {
		if !a.admits(sample.AnsweredBy) {
			return errOtherModel
		}
	}
	return nil
}
