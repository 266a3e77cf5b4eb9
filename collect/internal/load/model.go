// Package load decides when requests are sent, and records what becomes of them.
//
// A Model (closed.go, burst.go, people.go, open.go, timed.go) sends one level's requests, and the
// Recorder keeps their rows.
package load

import (
	"context"
	"time"

	"infercard/internal/llm"
)

// A Model decides when a level's requests are sent, and when its window opens.
type Model interface {
	// Drive returns once the level is over, or ctx has ended, and nothing is in flight.
	Drive(ctx context.Context, r *Recorder)
	// TimeLeft is a guess for a progress line, or 0 where there is none. It may be called during Drive.
	TimeLeft(r *Recorder) time.Duration
}

// A Step is one request, ready to send, and the prompt that it was written from.
type Step struct {
	Request llm.Request
	Prompt  llm.Prompt
	// Class is empty unless the level is of a mix.
	Class string
	// OnPrivateFailure, if set, is told of a failure in full. Its row then does not quote the server.
	OnPrivateFailure func(*llm.Failure)
}

// A Script builds a level's next request. It is called outside the timed path, by many users at once.
type Script func() Step

// A Writer turns a prompt into a step, for a model that makes its own prompts.
type Writer func(llm.Prompt) Step

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
