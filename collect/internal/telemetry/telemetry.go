// Package telemetry reads the GPUs and the server through a level.
package telemetry

import (
	"context"
	"slices"
	"sync"
	"time"

	"infercard/internal/results"
)

const interval = 500 * time.Millisecond

// A Source takes one reading. Its rows are of one moment, and none is a missing sample.
type Source func(context.Context) []results.Telemetry

func unlessEmpty(row results.Telemetry) []results.Telemetry {
	if row == (results.Telemetry{}) {
		return nil
	}
	return []results.Telemetry{row}
}

// A Recording is a level's readings so far.
type Recording struct {
	origin  time.Time
	sources []Source
	cancel  context.CancelFunc
	polling sync.WaitGroup

	mu   sync.Mutex
	rows []results.Telemetry
}

// Record reads each source now, and then on a schedule of its own, so that a slow one delays no other.
func Record(ctx context.Context, origin time.Time, sources ...Source) *Recording {
	r := &Recording{origin: origin, sources: sources}
	r.readAll(ctx)
	ctx, r.cancel = context.WithCancel(ctx)
	for _, source := range sources {
		r.polling.Go(func() {
			ticker := time.NewTicker(interval)
			defer ticker.Stop()
			for {
				select {
				case <-ticker.C:
					r.read(ctx, source)
				case <-ctx.Done():
					return
				}
			}
		})
	}
	return r
}

func (r *Recording) read(ctx context.Context, source Source) {
	rows := source(ctx)
	if ctx.Err() != nil { // the level's end cut the reading short
		return
	}
	at := int(time.Since(r.origin).Microseconds())
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, row := range rows {
		row.AtUS = at
		r.rows = append(r.rows, row)
	}
}

func (r *Recording) readAll(ctx context.Context) {
	var reading sync.WaitGroup
	for _, source := range r.sources {
		reading.Go(func() { r.read(ctx, source) })
	}
	reading.Wait()
}

// Stop takes a last reading, so that the readings span the whole level, and returns them in order.
func (r *Recording) Stop(ctx context.Context) []results.Telemetry {
	r.cancel()
	r.polling.Wait()
	r.readAll(ctx)
	slices.SortStableFunc(r.rows, func(a, b results.Telemetry) int { return a.AtUS - b.AtUS })
	return r.rows
}
