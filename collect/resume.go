package collect

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"infercard/collect/internal/resume"
	"infercard/internal/results"
)

// openStore continues the run that the job's history names, and else starts the run described.
func openStore(live resume.Server, j job, options Options) (*results.Store, resume.History, error) {
	stored := storedRuns(j, options)
	described := live.Run
	h, err := j.History(stored, live, options.Progress.Line)
	if err != nil {
		return nil, h, err
	}
	switch {
	case h.Continued != nil:
		store, err := continueRun(h.Continued.Dir, described, options.Progress)
		return store, h, err
	case len(h.Spared) > 0:
		for _, kept := range h.Spared {
			const isKept = "%s holds %s under other settings, and is kept"
			options.Progress.Line(isKept, kept.Run.RunID, kept.ReplacedBy(j.Job))
		}
	case len(stored) > 0 && j.Pair.Name != "":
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
	if run.Key() == described.Key() { // so that a forecast knows this launch for the run's
		run.LaunchCommand = described.LaunchCommand
	}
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

func storedRuns(j job, options Options) []results.Stored {
	if options.Fresh {
		return nil
	}
	runs := resume.Runs(options.Results, j.Pair, options.Progress.Line)
	return slices.DeleteFunc(runs, func(s results.Stored) bool { return s.Run.StartedAt < options.Since })
}
