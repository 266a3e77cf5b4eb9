package collect

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"infercard/collect/internal/load"
	"infercard/collect/internal/tune"
	"infercard/internal/card"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// trialsFolder, under the results, is passed over by every command, as its name starts with a dot.
const trialsFolder = ".trials"

// tuningJobs are a plan's Tuning after preflight.
type tuningJobs struct {
	goal       string
	defaults   job
	candidates []job
}

// A tuner runs the trials that package tune asks for.
type tuner struct {
	tuningJobs
	host    *host
	options Options
}

// run measures the defaults as any pair, then the trials, and then a winner as any pair.
func (t tuner) run(ctx context.Context) Outcome {
	outcome := Outcome{Pair: t.defaults.pair}
	defaults := t.measureDefaults(ctx)
	report := tune.Tuning{ByUsers: t.goal == plan.GoalUsers, Candidates: len(t.candidates)}.Run(
		defaults, func(trial tune.Trial) tune.Result { return t.try(ctx, trial) })
	outcome.Tuned = t.describe(report)
	switch {
	case report.Winner != tune.Defaults:
		winner := t.candidates[report.Winner]
		outcome.Pair = winner.pair
		outcome.Dir, outcome.Err = t.runJob(ctx, winner, t.options)
	case defaults.Score == 0:
		outcome.Err = errors.New("no setting has a load within the SLO; loosen it, or sweep others")
	}
	return outcome
}

func (t tuner) runJob(ctx context.Context, j job, options Options) (dir string, err error) {
	dir, err = runJob(ctx, j, t.host, options)
	if err != nil {
		err = redactedError{err, t.host.redactorFor(j.pair)}
	}
	return dir, err
}

// measureDefaults needs no server where the pair's own run has the tuned profile already.
func (t tuner) measureDefaults(ctx context.Context) tune.Result {
	options := t.options
	options.Fresh = false // the pair's own run has just been made
	profile := t.defaults.pair.Profiles[0]
	runs := storedRuns(t.defaults, options)
	if len(runs) > 0 {
		stored, err := results.Read(runs[0].Dir)
		_, more := search{profile: profile, stored: stored.Levels}.next()
		if err == nil && !more {
			return t.resultIn(stored.Dir, nil)
		}
	}
	return t.resultIn(t.runJob(ctx, t.defaults, options))
}

func (t tuner) jobOf(candidate int) job {
	if candidate == tune.Defaults {
		return t.defaults
	}
	return t.candidates[candidate]
}

func (t tuner) try(ctx context.Context, trial tune.Trial) tune.Result {
	if ctx.Err() != nil {
		return tune.Result{}
	}
	j := t.jobOf(trial.Candidate)
	t.options.Progress.Line("Tuning: %s, %s", j.pair.Name, trial.Stage())
	j.pair.Name += fmt.Sprintf(" #%d", trial.Round)
	j.pair.Profiles = slices.Clone(j.pair.Profiles[:1])
	j.pair.Profiles[0].Repeats = 0
	j.pair.AfterSave = nil
	j.questionSets = nil
	j.trial = &trial.Trial
	options := t.options
	options.Results = filepath.Join(options.Results, trialsFolder)
	result := t.resultIn(t.runJob(ctx, j, options))
	if result.Problem != "" && ctx.Err() == nil {
		t.options.Progress.Line("%s", result.Problem)
	}
	return result
}

// resultIn reads how the tuned profile did in a run.
func (t tuner) resultIn(dir string, failure error) tune.Result {
	if failure != nil && dir == "" {
		return tune.Result{Problem: "did not start: " + failure.Error()}
	}
	stored, err := results.Read(dir)
	if err := errors.Join(failure, err); err != nil {
		return tune.Result{Problem: "failed: " + err.Error()}
	}
	planned := t.defaults.pair.Profiles[0]
	for _, p := range card.New(stored, card.Terms{SLO: planned.Limits()}).Profiles {
		if level := p.AtCapacity(); level != nil && p.Name == planned.Name && p.Protocol == planned.Note().Protocol {
			return tune.ResultAt(t.goal == plan.GoalUsers, p.Bracket().Max, load.Throughput(level.Level))
		}
	}
	return tune.Result{}
}

func (t tuner) describe(report tune.Report) *card.Tuned {
	base := t.defaults.pair
	winner := t.jobOf(report.Winner).pair
	nameOf := func(candidate int) string {
		if candidate == tune.Defaults {
			return card.DefaultsName
		}
		return strings.TrimPrefix(t.candidates[candidate].pair.Name, base.Name+"+")
	}
	profile := base.Profiles[0]
	tuned := &card.Tuned{
		Pair:    base.Name,
		Goal:    t.goal,
		Profile: profile.Name,
		Kind:    card.LoadKindOf(profile.Note().Protocol),
		Winner:  nameOf(report.Winner),
		Gain:    report.Gain,
		Command: launchCommand(winner.Server, t.host.redactorFor(winner)),
	}
	for _, row := range report.Ranking {
		tuned.Rows = append(tuned.Rows, card.TunedRow{
			Setting:    nameOf(row.Candidate),
			Load:       row.Load,
			Throughput: row.Throughput,
			Cost:       card.CostPerMTok(base.Hardware.Price, &row.Throughput),
			Remark:     row.Remark,
		})
	}
	return tuned
}
