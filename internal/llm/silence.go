package llm

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

var errSilence = errors.New("silence")

// A silenceWatch cancels a request whose server has sent no event for too long.
type silenceWatch struct {
	began     time.Time
	lastEvent atomic.Int64 // as a time.Duration since began
}

// watch runs until ctx ends. Its timer is not reset for each event, which would cost time.
// It fires when the limit could have passed, and is then set again for what is left.
func (w *silenceWatch) watch(ctx context.Context, limit time.Duration, cancel context.CancelCauseFunc) {
	began := time.Now() // the timer keeps this copy, since it may fire after the next request has begun
	w.began = began
	w.lastEvent.Store(0)

	var timer atomic.Pointer[time.Timer]
	var check func()
	check = func() {
		silentFor := time.Since(began) - time.Duration(w.lastEvent.Load())
		if silentFor >= limit {
			cancel(errSilence)
		} else if ctx.Err() == nil {
			timer.Store(time.AfterFunc(limit-silentFor, check))
		}
	}
	check()
	context.AfterFunc(ctx, func() {
		if running := timer.Load(); running != nil {
			running.Stop()
		}
	})
}

func (w *silenceWatch) heard(at time.Time) {
	w.lastEvent.Store(int64(at.Sub(w.began)))
}

// wasSilent reports whether a silenceWatch ended ctx.
func wasSilent(ctx context.Context) bool {
	return errors.Is(context.Cause(ctx), errSilence)
}

func silenceFailure(limit time.Duration) *Failure {
	return &Failure{Class: Timeout, Message: fmt.Sprintf("the server was silent for %v", limit)}
}
