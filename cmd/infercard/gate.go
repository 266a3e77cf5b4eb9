package main

import (
	"cmp"
	"errors"
	"slices"

	"infercard/internal/badinput"
	"infercard/internal/compare"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// gate is compare with --fail-if-worse.
func (a app) gate(f compareFlags, nameA, nameB string) error {
	tolerance, errShare := parseTolerance(f.tolerance)
	storedA, errA := f.readRun(nameA)
	storedB, errB := f.readRun(nameB)
	if err := errors.Join(errShare, errA, errB); err != nil {
		return err
	}
	if storedA.Run.RunID == storedB.Run.RunID {
		return badinput.Errorf("A and B are both %s; measure a new run with collect --fresh", storedA.Run.RunID)
	}
	if results.NamesLatest(nameB) {
		if err := refuseOutdated(storedB); err != nil {
			return err
		}
	}
	first, errA := f.cardOf(storedA)
	second, errB := f.cardOf(storedB)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	before := first.Judged
	gate := compare.NewGate(before, second.Judged, tolerance)
	remedy := "Measure both runs by one plan."
	if results.NamesPrevious(nameA) {
		baseline, err := f.baselineUpTo(storedA, tolerance)
		if err != nil {
			return err
		}
		before = baseline.Last
		gate = baseline.Gate(second.Judged)
		remedy = "Mend that or, if the change is meant, run: infercard edit " + storedB.Run.RunID + " --accept REASON"
	}
	comparison := compare.Runs(compare.NewRun(before), compare.NewRun(second.Judged))
	comparison.Gate = &gate
	if before.Run.RunID != storedA.Run.RunID {
		const passedOver = "A is the last run that passed. If B is as it should be, accept it with edit --accept."
		comparison.Warnings = append(comparison.Warnings, passedOver)
	}
	if err := a.printComparison(f, comparison); err != nil {
		return err
	}
	switch gate.Outcome {
	case compare.GateWorse:
		return errWorse
	case compare.GateMissing:
		return badinput.Errorf("%s %s", gate.Answer(), remedy)
	}
	return nil
}

// refuseOutdated keeps an old run from standing in for one that a later collect did not store.
func refuseOutdated(latest results.Stored) error {
	at, err := results.AttemptAfter(latest)
	if at == "" {
		return err
	}
	const outdated = "B cannot be judged: the collect of %s failed or is still running, and %s is older; " +
		"measure again with collect --fresh"
	return badinput.Errorf(outdated, at, latest.Run.RunID)
}

// baselineUpTo gates each run in turn, from the newest that was accepted, or else the first.
func (p *project) baselineUpTo(previous results.Stored, tolerance float64) (baseline compare.Baseline, err error) {
	history, err := results.History(previous)
	if err != nil {
		return baseline, err
	}
	history = slices.DeleteFunc(history, func(s results.Stored) bool {
		isLater := results.NewestFirst(s, previous) < 0
		return isLater || s.Run.Retracted != "" || s.Run.Status != results.Complete || s.OnlyCalibrates()
	})
	if i := slices.IndexFunc(history, func(s results.Stored) bool { return s.Run.Accepted != "" }); i >= 0 {
		history = history[:i+1]
	}
	slices.Reverse(history)
	for i, entry := range history {
		run, err := p.judgedIn(entry.Dir)
		switch {
		case err != nil:
			return baseline, err
		case i == 0:
			baseline = compare.NewBaseline(run, tolerance)
		default:
			baseline.Add(run)
		}
	}
	return baseline, nil
}

func (p *project) judgedIn(dir string) (judge.Judged, error) {
	stored, err := results.Read(dir)
	if err != nil {
		return judge.Judged{}, err
	}
	c, err := p.cardOf(stored)
	return c.Judged, err
}

func (f collectFlags) storesRuns() bool { return !f.list && !f.dryRun && !f.smoke }

// beginAttempts leaves a trace for each pair, by its name, that tells the gate if no run comes of it.
func (f collectFlags) beginAttempts(folder string, pairs []plan.Pair) (map[string]results.Attempt, error) {
	attempts := map[string]results.Attempt{}
	for _, pair := range pairs {
		if !f.storesRuns() || !pair.HasWork() {
			continue
		}
		attempt, err := results.BeginAttempt(folder, pair.Name, pair.URL, f.fresh)
		if err != nil {
			return nil, err
		}
		attempts[pair.Name] = attempt
	}
	return attempts, nil
}

// noteRefusal leaves a trace of a collect that did not get as far as knowing its pairs. The plan may be nil.
func (f collectFlags) noteRefusal(p *plan.Plan) error {
	if !f.storesRuns() {
		return nil
	}
	_, err := results.BeginAttempt(f.resultsDir(cmp.Or(p, &plan.Plan{})), "", "", true)
	return err
}
