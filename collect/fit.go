package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"infercard/collect/internal/gpu"
	"infercard/internal/dataset"
	"infercard/internal/engine"
	"infercard/internal/fits"
	"infercard/internal/hub"
	"infercard/internal/plan"
)

// A fitter tells a dry run whether pairs fit their GPUs.
type fitter struct {
	host *host
	hub  hub.Hub
	// readers holds a function for each checkpoint, which reads it once however many pairs share it.
	readers sync.Map
}

// describeFits gives each forecast's lines. It asks about all at once, so that a silent Hub costs one wait.
func describeFits(ctx context.Context, forecasts []Forecast, options Options) []string {
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	f := fitter{host: openHost(options), hub: hub.FromEnv(options.Getenv, options.Cache)}
	defer f.host.close()
	texts := make([]string, len(forecasts))
	var all sync.WaitGroup
	for i, forecast := range forecasts {
		spec := forecast.Pair.Server
		isSimulated := spec.Engine != nil && spec.Engine.Simulated
		if spec.Launched && !isSimulated && forecast.FinishedFor == "" {
			all.Go(func() { texts[i] = f.describe(ctx, forecast.Pair) })
		}
	}
	all.Wait()
	return texts
}

func (f *fitter) describe(ctx context.Context, pair plan.Pair) string {
	estimate, err := f.estimate(ctx, pair)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the Hub gave no answer in %v", glanceTimeout)
	}
	if err != nil {
		return fmt.Sprintf("  fits:     not known: %v\n", err)
	}
	answer, figures := estimate.Lines()
	return "  fits:     " + answer + "\n            " + figures + "\n"
}

func (f *fitter) estimate(ctx context.Context, pair plan.Pair) (fits.Estimate, error) {
	launch, revision, err := pair.Server.MemoryLaunch(f.host.getenv)
	if err != nil {
		return fits.Estimate{}, err
	}
	read := sync.OnceValues(func() (fits.Checkpoint, error) { return f.read(ctx, pair, revision) })
	shared, _ := f.readers.LoadOrStore([...]string{pair.Server.Repo, pair.Server.File, revision}, read)
	checkpoint, err := shared.(func() (fits.Checkpoint, error))()
	if err != nil {
		return fits.Estimate{}, err
	}
	least, most := gpu.MemoryGiB(pair.Hardware.GPU, pair.Hardware.Name, f.wholeGPUs(pair.Hardware))
	return fits.Of(checkpoint, launch, fits.Memory{Least: least, Most: most})
}

// wholeGPUs are those that the hardware would get here. The driver does not give a partition's memory.
func (f *fitter) wholeGPUs(hardware plan.Hardware) gpu.Set {
	if f.host.gpus == nil || strings.Contains(f.host.getenv("CUDA_VISIBLE_DEVICES"), "MIG-") {
		return nil
	}
	if len(hardware.Devices) == 0 {
		return f.host.gpus.Visible
	}
	picked, _ := f.host.gpus.Pick(hardware.Devices) // preflight tells of those that are not here
	return picked
}

// read looks in a folder of the plan's, or else in the cache, or else on the Hub.
func (f *fitter) read(ctx context.Context, pair plan.Pair, revision string) (fits.Checkpoint, error) {
	repo := pair.Server.Repo
	folder := dataset.Resolve(pair.Dir, cmp.Or(pair.Server.File, repo))
	info, err := os.Stat(folder)
	switch {
	case err == nil && info.IsDir():
		return readFolder(folder)
	case err == nil:
		return fits.Checkpoint{}, errors.New("weights in a single file, such as GGUF, are not covered")
	case pair.Server.File != "" || !hub.IsRepo(repo):
		return fits.Checkpoint{}, errors.New("the weights are not on this machine, nor named as OWNER/NAME")
	}
	if cached, err := readFolder(f.hub.Snapshot(repo, revision)); err == nil {
		return cached, nil
	}
	sizes, err := f.hub.ModelSizes(ctx, repo, revision)
	if err != nil {
		return fits.Checkpoint{}, err
	}
	read := func(name string) ([]byte, error) { return f.hub.ModelFile(ctx, repo, revision, name) }
	return engine.ReadCheckpoint(sizes, read)
}

func readFolder(folder string) (fits.Checkpoint, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fits.Checkpoint{}, err
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil { // the cache holds links
			sizes[entry.Name()] = info.Size()
		}
	}
	read := func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) }
	return engine.ReadCheckpoint(sizes, read)
}
