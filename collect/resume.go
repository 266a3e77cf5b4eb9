package collect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"infercard/internal/results"
)

func sameServer(a, b results.Run) bool {
	if a.Slots == nil || b.Slots == nil { // older runs of SGLang did not learn them
		a.Slots = nil
		b.Slots = nil
	}
	return a.Key() == b.Key() && a.EngineVersion == b.EngineVersion && a.Source == b.Source
}

// openStore continues the run that the job's history names, and else starts the run described.
func openStore(described results.Run, j job, options Options) (*results.Store, history, error) {
	stored := storedRuns(j, options)
	ofServer := slices.DeleteFunc(slices.Clone(stored), func(s results.Stored) bool {
		return !continues(described, s.Run, j.pair, options.Progress)
	})
	runs, err := peekAt(ofServer, j, options.Progress)
	if err != nil {
		return nil, history{}, err
	}
	h := newHistory(j, runs)
	switch {
	case h.continued != nil:
		store, err := continueRun(h.continued.Dir, described, options.Progress)
		return store, h, err
	case len(h.spared) > 0:
		for _, kept := range h.spared {
			options.Progress.Line("%s holds %s under other settings, and is kept", kept.Run.RunID, kept.replacedBy(j))
		}
	case len(stored) > 0 && j.pair.Name != "":
		options.Progress.Line("The setup differs from that of %s, so this is a new run", stored[0].Run.RunID)
	}
	described.GitCommit = gitCommit(options.PlanPath)
	store, err := results.Create(options.Results, described, time.Now())
	return store, h, err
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
	run.TurnTo(described.PlanDigest)
	run.Status = described.Status
	run.Error = ""
	run.SLO = described.SLO
	run.Publish = described.Publish
	if described.PricePerHour != nil && !run.WasEdited("price_per_hour") {
		run.PricePerHour = described.PricePerHour
		run.PriceDate = described.PriceDate
		run.Spot = described.Spot
	}
	if described.TokenPrice.IsSet() && described.TokenPrice.Rates() != run.TokenPrice.Rates() {
		run.TokenPrice = described.TokenPrice
		run.PriceDate = described.PriceDate
	}
	return store, nil
}

// storedRuns lists the runs of the job's pair, newest first, with only their run.parquet read.
func storedRuns(j job, options Options) (runs []results.Stored) {
	if options.Fresh {
		return nil
	}
	dirs, _ := results.Dirs(options.Results) // a folder that cannot be read cannot be written either
	for _, dir := range slices.Backward(dirs) {
		run, err := results.ReadRun(dir)
		if err != nil {
			options.Progress.Line("Passing over a run: %v", err)
			continue
		}
		if run.Pair == j.pair.Name && run.Source != results.Imported && run.Retracted == "" {
			runs = append(runs, results.Stored{Dir: dir, Run: run})
		}
	}
	slices.SortStableFunc(runs, func(a, b results.Stored) int { return cmp.Compare(b.Run.StartedAt, a.Run.StartedAt) })
	return runs
}

// peekAt reads the runs of one server that may be built on. Only the newest must be readable.
func peekAt(stored []results.Stored, j job, progress Progress) (runs []earlierRun, err error) {
	for i, candidate := range stored {
		finishedByURL := j.pair.Name == "" && isFinished(candidate)
		if finishedByURL && candidate.Run.PlanDigest == j.planDigest {
			break // --url measures anew what it has finished, and older attempts are out of date
		}
		if finishedByURL {
			continue
		}
		snapshot, err := results.Peek(candidate.Dir)
		if err != nil && i == 0 {
			return nil, err
		}
		if err != nil {
			progress.Line("Passing over a run: %v", err)
			continue
		}
		runs = append(runs, earlierRun{snapshot})
	}
	return runs, nil
}

// isFinished looks at the scores too, since a load may have completed a run in which a task was left.
func isFinished(run results.Stored) bool {
	stored, _ := results.ReadRest(run.Dir, run.Run) // what cannot be read cannot be continued
	return run.Run.Status == results.Complete && !slices.ContainsFunc(stored.Scores, results.Score.Incomplete)
}
