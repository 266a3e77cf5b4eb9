package collect

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"infercard/internal/plan"
	"infercard/internal/results"
)

func sameServer(a, b results.Run) bool {
	return a.Key() == b.Key() && a.EngineVersion == b.EngineVersion && a.Source == b.Source
}

// openStore continues the pair's newest run if it is of this server, and else starts the run described.
func openStore(described results.Run, pair plan.Pair, options Options) (*results.Store, error) {
	newest, dir, err := newestRun(described, pair, options)
	if err != nil {
		return nil, err
	}
	// With --url, only an unfinished run is continued.
	finishedByURL := pair.Name == "" && newest.Status == results.Complete
	mayContinue := dir != "" && !options.Fresh && !finishedByURL
	if mayContinue && continues(described, newest, pair, options.Progress) {
		return continueRun(dir, described, options.Progress)
	}
	if mayContinue {
		options.Progress.Line("The setup differs from that of %s, so this is a new run", newest.RunID)
	}
	described.GitCommit = gitCommit(options.PlanPath)
	return results.Create(options.Results, described, time.Now())
}

// continueRun opens a stored run, and brings up to date what may change between collects.
func continueRun(dir string, described results.Run, progress Progress) (*results.Store, error) {
	store, err := results.Open(dir)
	if errors.Is(err, results.ErrLocked) && described.Pair == "" {
		return nil, fmt.Errorf("%w; if this is another server, name it with --hardware", err)
	}
	if err != nil {
		return nil, err
	}
	run := &store.Run
	progress.Line("Continuing %s", run.RunID)
	run.Status = described.Status
	run.Error = ""
	run.SLO = described.SLO
	run.Publish = described.Publish
	run.PlanDigest = described.PlanDigest
	if described.PricePerHour != nil {
		run.PricePerHour = described.PricePerHour
		run.PriceDate = described.PriceDate
		run.Spot = described.Spot
	}
	return store, nil
}

// newestRun returns an empty dir where the pair has no run.
func newestRun(described results.Run, pair plan.Pair, options Options) (newest results.Run, dir string, err error) {
	dirs, err := results.Dirs(options.Results)
	for _, candidate := range dirs {
		run, err := results.ReadRun(candidate)
		if err != nil {
			options.Progress.Line("Passing over a run: %v", err)
			continue
		}
		if isOfPair(run, described, pair) && run.StartedAt >= newest.StartedAt {
			newest, dir = run, candidate
		}
	}
	return newest, dir, err
}

// isOfPair knows a plan's pair by its name, and a server given by --url by its setup and its profiles.
func isOfPair(run, described results.Run, pair plan.Pair) bool {
	if run.Pair != pair.Name || run.Source == results.Imported {
		return false
	}
	if pair.Name != "" {
		return true
	}
	return sameServer(run, described) && wouldFinish(pair, run)
}

// wouldFinish reports whether the pair has all the profiles that a run has left.
func wouldFinish(pair plan.Pair, run results.Run) bool {
	for _, note := range run.Profiles {
		isPlanned := slices.ContainsFunc(pair.Profiles, func(p plan.Profile) bool {
			return p.Name == note.Name && p.Note().Protocol == note.Protocol
		})
		if note.Status == results.Unfinished && !isPlanned {
			return false
		}
	}
	return true
}
