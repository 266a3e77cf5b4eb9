// Package collect runs the pairs of a plan, and stores what it measures.
//
// Run takes each pair through these parts, each of which is handed only what it uses:
// preflight, then a server (with its launcher and instruments), an openRun to store into,
// and a profileRunner or taskRunner for each profile and task.
package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"infercard/collect/internal/process"
	"infercard/collect/internal/telemetry"
	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// Options is what collect needs besides the pairs.
type Options struct {
	Results string
	// Fresh starts new runs, where existing ones could be continued.
	Fresh bool
	// Since, a time as a run stores it, passes over the runs that began before it.
	Since string
	// Smoke sends one request of each kind to each pair, and stores nothing.
	Smoke bool
	// PlanPath is empty where there is no plan.
	PlanPath string
	// Tool is this program's name and version.
	Tool string
	// Cache is the folder for datasets and for the records of launched servers.
	Cache    string
	Getenv   func(string) string
	Progress Progress
	// Dial and Lookup are nil outside tests.
	Dial   llm.DialFunc
	Lookup telemetry.LookupFunc
}

// An Outcome is how one pair ended.
type Outcome struct {
	Pair plan.Pair
	// Dir is the run's folder, or empty if nothing was stored.
	Dir string
	Err error
	// Tuned is set on the outcome that ends a tuning.
	Tuned *Tuned
}

// Run checks every pair, then measures each in turn and tells ended of it. One
// pair's failure does not stop the rest: the error is only for what stops all.
func Run(ctx context.Context, pairs []plan.Pair, options Options, ended func(Outcome)) error {
	here := openHost(options)
	defer here.close()
	if err := here.stopOrphans(); err != nil {
		return err
	}
	checks := newPreflight(options, here)
	jobs := checks.check(ctx, pairs)
	if err := errors.Join(checks.mistakes...); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if len(jobs) > 0 && !options.Smoke {
		if err := os.MkdirAll(options.Results, 0o755); err != nil {
			return badinput.Mark(err)
		}
	}
	for i, j := range jobs {
		place := fmt.Sprintf("Pair %d of %d", i+1, len(jobs))
		if options.Smoke && j.Pair.Name != "" {
			options.Progress.Line("%s: %s", place, j.Pair.Name)
		} else if len(jobs) > 1 {
			left := forecaster{host: here, options: options}.forecast(ctx, j)
			options.Progress.Line("%s: %s, %s", place, j.Pair.Name, roughTime(left.Time))
		}
		dir, err := runJob(ctx, j, here, options)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		ended(Outcome{Pair: j.Pair, Dir: dir, Err: err})
		if options.Smoke {
			continue
		}
		for _, tuning := range j.tunings {
			own, _ := results.ReadRun(dir) // with no run, no trial that has a version is reused unseen
			t := tuner{tuningJobs: tuning, host: here, options: options, version: own.EngineVersion, measure: runJob}
			outcome := t.run(ctx)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			ended(outcome)
		}
	}
	return nil
}

// runJob returns the run's folder, or "" if nothing was stored.
func runJob(ctx context.Context, j job, here *host, options Options) (dir string, err error) {
	if j.Pair.Name != "" {
		release, err := lockPair(here.stateDir, options.Results, j.Pair.Name)
		if err != nil {
			return "", err
		}
		defer release()
	}
	err = withinBudget(ctx, j.Pair, options, func(ctx context.Context, meter llm.Meter) (err error) {
		dir, err = connectAndMeasure(ctx, j, here, meter, options)
		return err
	})
	if err != nil {
		err = redactedError{err, here.redactorFor(j.Pair)}
	}
	return dir, err
}

func connectAndMeasure(ctx context.Context, j job, here *host, meter llm.Meter, options Options) (string, error) {
	s, err := connect(ctx, j.Pair, here, meter)
	if err != nil {
		return "", err
	}
	defer s.disconnect()
	if options.Smoke {
		return "", smoke(ctx, j, s, options.Progress)
	}

	if s.mayRunUpABill() {
		options.Progress.Line("%s", unboundedWarning)
	}
	description := s.describe()
	description.Tool = options.Tool
	store, earlier, err := openStore(asServer(description, j.Pair), j, options)
	if err != nil {
		return "", err
	}
	run := &openRun{store: store, hook: hookOf(j.Pair), redactor: s.redactor, progress: options.Progress}
	storedRows := run.rows()
	failure := measurePair(ctx, j, earlier, s, run, options.Progress)
	if options.PlanPath != "" && earlier.Continued != nil && run.rows() == storedRows {
		run.keepTermsOf(earlier.Continued.Run, s)
	}
	return run.close(ctx, failure)
}

// lockPair keeps two collects off one pair: they would load one GPU twice, and spoil each other's figures.
func lockPair(stateDir, resultsDir, name string) (release func(), err error) {
	folder, _ := filepath.Abs(resultsDir)
	release, err = process.Lock(stateDir, folder+"\x00"+name)
	if errors.Is(err, process.ErrBusy) {
		return nil, errors.New("another collect is running this pair; wait for it to end, or stop it")
	}
	return release, err
}
