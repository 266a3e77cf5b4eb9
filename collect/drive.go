package collect

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/telemetry"
	"infercard/internal/results"
)

const statusInterval = 500 * time.Millisecond

// driveLevel runs a load model while it reads the instruments and shows progress.
// It returns the level's row, still without figures, and its raw rows. It abandons the level if the server dies.
func driveLevel(
	ctx context.Context, s *server, model load.Model, rule load.Ending, row results.Level,
) (results.Measurement, error) {
	loading, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)

	watch := &deathWatch{server: s, levelOver: make(chan struct{})}
	origin := time.Now()
	readings := telemetry.Record(ctx, origin, s.instruments.sources(loading)...)
	recorder := load.NewRecorder(s.client, origin, watch.noteFailure)
	recorder.EndBy(rule)
	showStatus := func() {
		status := levelStatus(row, recorder.Status())
		s.host.progress.Status("%s%s", status, timeLeft(model.TimeLeft(recorder)))
	}

	var watching sync.WaitGroup
	watching.Go(func() {
		if watch.run(ctx, showStatus) {
			abandon(errServerDied)
		}
	})
	recorded, err := recorder.Measure(loading, model)
	close(watch.levelOver)
	gauges := readings.Stop(ctx)
	watching.Wait()
	if row.LoadKind() == results.PeopleLoad {
		gauges = withoutPriming(gauges, recorded.Requests)
	}

	row.StartedAt = origin.UTC().Format(results.TimeLayout)
	row.WindowStartUS = &recorded.WindowStartUS
	row.WindowEndUS = &recorded.WindowEndUS
	row.Stopped = recorded.Stopped
	if recorded.Shortened {
		row.Shortened = new(true)
	}
	if recorded.Undecided {
		row.Undecided = new(true)
	}
	m := results.Measurement{Level: row, Requests: recorded.Requests, Gaps: recorded.Gaps, Telemetry: gauges}
	return m, cmp.Or(err, context.Cause(loading))
}

// withoutPriming drops what the pages said before the first recorded request. The requests that
// filled the caches until then have no rows, so their tokens would look like another client's.
func withoutPriming(rows []results.Telemetry, requests results.Requests) []results.Telemetry {
	firstSent := math.MaxInt
	for request := range requests.All {
		firstSent = min(firstSent, request.SentUS)
	}
	return slices.DeleteFunc(rows, func(row results.Telemetry) bool {
		isOfAPage := row.Replica != nil || row.ServerGauges != results.ServerGauges{}
		return isOfAPage && row.AtUS < firstSent && requests.Len() > 0
	})
}

// A deathWatch finds out whether the server dies during a level.
// It asks the server only after a failure, so that a healthy level carries no extra requests.
type deathWatch struct {
	server     *server
	levelOver  chan struct{}
	newFailure atomic.Bool
}

func (w *deathWatch) noteFailure() { w.newFailure.Store(true) }

// run calls tick twice a second, until the server dies or the level is over.
func (w *deathWatch) run(ctx context.Context, tick func()) (died bool) {
	ticker := time.NewTicker(statusInterval)
	defer ticker.Stop()
	for {
		select {
		case <-w.server.exited():
			return true
		case <-w.levelOver:
			return w.failedByDeath(ctx)
		case <-ticker.C:
			tick()
			if w.failedByDeath(ctx) {
				return true
			}
		}
	}
}

func (w *deathWatch) failedByDeath(ctx context.Context) bool {
	failed := w.newFailure.Swap(false)
	return failed && w.server.isDead(ctx)
}
