package telemetry

import (
	"context"
	"sync"
	"time"

	"infercard/collect/internal/gpu"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
)

const (
	// pageTimeout makes a slow metrics page a missing sample.
	pageTimeout = 3 * time.Second
	lagInterval = 20 * time.Millisecond
)

// NVML reads this machine's GPUs.
func NVML(gpus gpu.Set) Source {
	return func(context.Context) []results.Telemetry {
		r := gpus.Read()
		row := results.Telemetry{
			EnergyJ:      r.EnergyJ,
			Watts:        r.Watts,
			GPUUtil:      r.Utilisation,
			GPUMemoryMiB: r.MemoryUsedMiB,
		}
		if r.Throttled != nil {
			row.Throttled = oneOrZero(*r.Throttled)
		}
		return unlessEmpty(row)
	}
}

// oneOrZero is how a telemetry row stores a yes or a no.
func oneOrZero(yes bool) *int {
	if yes {
		return new(1)
	}
	return new(0)
}

// readPage fetches a Prometheus page under a client's address.
func readPage(ctx context.Context, client *llm.Client, path string) (engine.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	text, err := client.Get(ctx, path)
	if err != nil {
		return nil, err
	}
	return engine.ParsePage(text)
}

// ClientLag measures how late this process wakes from a short sleep, until ctx ends.
// Chunks wait for it just as long, and that wait lands in every figure.
func ClientLag(ctx context.Context) Source {
	var mu sync.Mutex
	var late time.Duration
	var wakes int
	go func() {
		timer := time.NewTimer(0)
		defer timer.Stop()
		for {
			due := time.Now().Add(lagInterval)
			timer.Reset(lagInterval)
			select {
			case <-timer.C:
			case <-ctx.Done():
				return
			}
			mu.Lock()
			late += time.Since(due)
			wakes++
			mu.Unlock()
		}
	}()
	return func(context.Context) []results.Telemetry {
		var row results.Telemetry
		mu.Lock()
		defer mu.Unlock()
		if wakes > 0 {
			row.ClientLagMS = new(late.Seconds() * 1000 / float64(wakes))
			late = 0
			wakes = 0
		}
		return unlessEmpty(row)
	}
}
