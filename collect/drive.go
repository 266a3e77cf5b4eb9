package collect

import (
	"cmp"
	"context"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/telemetry"
	"infercard/internal/results"
)

const statusInterval = 500 * time.Millisecond

// drive runs a level while it watches the server, and abandons it if the server dies.
func (s *session) drive(ctx context.Context, title string, level load.Level) (results.Measurement, error) {
	loading, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	failures := make(chan struct{}, 1)
	level.Client, level.OnFailure = s.client, func() {
		select {
		case failures <- struct{}{}:
		default:
		}
	}
	origin := time.Now()
	recording := telemetry.Record(ctx, origin, s.telemetrySources(loading)...)
	run := load.NewRun(level, origin)
	measured, watched := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(watched)
		if s.watch(ctx, measured, failures, func() { s.showStatus(title, run.Status()) }) {
			abandon(errServerDied)
		}
	}()
	m, err := run.Measure(loading)
	close(measured)
	m.Telemetry = recording.Stop(ctx)
	<-watched
	return m, cmp.Or(err, context.Cause(loading))
}

// watch reports whether the server died before the level was over. It asks the server only after a failure.
func (s *session) watch(ctx context.Context, measured, failures <-chan struct{}, tick func()) (died bool) {
	ticker := time.NewTicker(statusInterval)
	defer ticker.Stop()
	diedOfFailure := func() bool {
		select {
		case <-failures:
			return s.dead(ctx)
		default:
			return false
		}
	}
	for {
		select {
		case <-s.exited():
			return true
		case <-measured:
			return diedOfFailure()
		case <-ticker.C:
			if tick(); diedOfFailure() {
				return true
			}
		}
	}
}
