package sim

import (
	"context"
	"time"
)

// An Engine decides when each token is due.
type Engine interface {
	// Write calls emit for each token at its time, until emit returns false or the context ends.
	Write(ctx context.Context, work Work, emit func(token int) bool) (finished bool)
	State() State
}

// Work is a request's lengths. Cached tokens of the Input need not be read.
type Work struct{ Input, Cached, Output int }

// State is what the metrics page tells of an engine. Preemptions and PromptTokens count from its start.
type State struct{ Running, Waiting, KVUsed, Preemptions, PromptTokens int }

// SleepUntil reports false if the context ends first. Deadlines are absolute, so lateness does not add up.
func SleepUntil(ctx context.Context, timer *time.Timer, due time.Time) bool {
	timer.Reset(time.Until(due))
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
