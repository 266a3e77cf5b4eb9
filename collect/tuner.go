package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"infercard/collect/internal/tune"
	"infercard/internal/compare"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// trialsFolder, under the results, is passed over by every command, as its name starts with a dot.
const trialsFolder = ".trials"

// tuningJobs are a plan's Tuning after preflight.
type tuningJobs struct {
	plan.Tuning
	defaults   job
	candidates []job
}

// Tuned is how a sweep with a goal ended. Its report names candidates by index, and the defaults by -1.
type Tuned struct {
	plan.Tuning
	tune.Report
	// Command launches the winner.
	Command string
}

// A tuner runs the trials that package tune asks for.
type tuner struct {
	tuningJobs
	host    *host
	options Options
	// version is the engine's, in the pair's own run.
	version string
	// work is a level of the defaults, which every trial must match. It is zero until they are measured.
	work judge.Level
	// measure does what a job lacks, and returns its run's folder. A forecast only looks that up.
	measure func(context.Context, job, *host, Options) (dir string, err error)
}

// run measures the defaults as any pair, then the trials, and then a winner as any pair.
func (t tuner) run(ctx context.Context) Outcome {
	outcome := Outcome{Pair: t.defaults.Pair}
	defaults, work := t.measureDefaults(ctx)
	if judge.SpeculatedOnRandomWords(work.Level) {
		const misleads = "the server speculates, and random words would pick the wrong setting; tune on the profile %s"
		outcome.Err = fmt.Errorf(misleads, results.Natural)
		return outcome
	}
	t.work = work
	report := tune.Tuning{ByUsers: t.Goal == plan.GoalUsers, Candidates: len(t.candidates)}.Run(
		defaults, func(trial tune.Trial) tune.Result { return t.try(ctx, trial) })
	winner := t.jobOf(report.Winner)
	command := launchCommand(winner.Pair.Server, t.host.redactorFor(winner.Pair))
	t.Defaults = t.defaults.Pair // a trace's kind of load is known only after preflight
	outcome.Tuned = &Tuned{Tuning: t.Tuning, Report: report, Command: command}
	switch {
	case report.Winner != tune.Defaults:
		outcome.Pair = winner.Pair
		outcome.Dir, outcome.Err = t.measure(ctx, winner, t.host, t.options)
	case defaults.Score == 0:
		outcome.Err = errors.New("no setting has a load within the SLO; loosen it, or sweep others")
	}
	return outcome
}

// measureDefaults needs no server where the pair's own run has the tuned profile already.
func (t tuner) measureDefaults(ctx context.Context) (result tune.Result, work judge.Level) {
	options := t.options
	options.Fresh = false // the pair's own run has just been made
	profile, err := t.profileOf(ctx, t.defaults, options)
	if err != nil {
		return tune.Result{Problem: err.Error()}, work
	}
	if level := workOf(profile); level != nil {
		work = *level
	}
	return t.resultAtCapacity(profile), work
}

// workOf is the level that shows what a server does for a request, or nil.
func workOf(p judge.Profile) *judge.Level {
	lightest := slices.IndexFunc(p.Levels, func(l judge.Level) bool { return l.Stopped == "" && !l.Failing() })
	if lightest < 0 {
		return nil
	}
	return cmp.Or(p.AtCapacity(), &p.Levels[lightest])
}

// profileOf starts a server only for a job that has work left.
func (t tuner) profileOf(ctx context.Context, j job, options Options) (judge.Profile, error) {
	if dir := t.finishedRun(ctx, j, options); dir != "" {
		return t.profileIn(dir, nil)
	}
	return t.profileIn(t.measure(ctx, j, t.host, options))
}

// finishedRun is the folder of a run that leaves nothing of the job, on the engine version of the pair's own run.
func (t tuner) finishedRun(ctx context.Context, j job, options Options) string {
	found := forecaster{host: t.host, options: options}.lookUp(ctx, j)
	if !found.left.IsNothing() || found.server.EngineVersion != t.version {
		return ""
	}
	return found.dir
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
	t.options.Progress.Line("Tuning: %s, %s", j.Pair.Name, trial.Stage())
	j.Pair.Name += fmt.Sprintf(" #%d", trial.Round)
	j.Pair.Profiles = slices.Clone(j.Pair.Profiles[:1])
	j.Pair.Profiles[0].Repeats = 0
	j.Pair.AfterSave = nil
	j.Pair.Tasks = nil
	j.QuestionSets = nil
	j.Trial = &trial.Trial
	options := t.options
	options.Results = filepath.Join(options.Results, trialsFolder)
	result := t.resultOfTrial(t.profileOf(ctx, j, options))
	if result.Problem != "" && ctx.Err() == nil {
		t.options.Progress.Line("%s", result.Problem)
	}
	return result
}

// resultOfTrial gives no score to a setting that is faster by doing other work than the defaults.
func (t tuner) resultOfTrial(profile judge.Profile, err error) tune.Result {
	if err != nil {
		return tune.Result{Problem: err.Error()}
	}
	if level := workOf(profile); level != nil {
		if lack := compare.WorkLacking(t.work, *level); lack != "" {
			return tune.Result{Problem: "did other work than the defaults, for want of " + lack}
		}
	}
	return t.resultAtCapacity(profile)
}

func (t tuner) resultAtCapacity(profile judge.Profile) tune.Result {
	level := profile.AtCapacity()
	if level == nil {
		return tune.Result{}
	}
	result := tune.ResultAt(t.Goal == plan.GoalUsers, profile.Best.Capacity.Max, results.OrZero(level.Throughput()))
	result.Cost = level.Cost()
	// Shorter replies let a server hold more load. That is no gain, even where chance could explain them.
	written, _ := level.FreeReplies()
	usual, _ := t.work.FreeReplies()
	if t.Goal == plan.GoalUsers && written > 0 && written < usual {
		result.Score *= written / usual
	}
	return result
}

// profileIn reads the tuned profile of a run. It is zero where the run lacks it.
func (t tuner) profileIn(dir string, failure error) (tuned judge.Profile, err error) {
	if failure != nil && dir == "" {
		return tuned, fmt.Errorf("did not start: %w", failure)
	}
	stored, err := results.Read(dir)
	if err := errors.Join(failure, err); err != nil {
		return tuned, fmt.Errorf("failed: %w", err)
	}
	planned := t.defaults.Pair.Profiles[0]
	terms := judge.Terms{Price: t.defaults.Pair.Hardware.Price}
	terms.ProfileSLO = map[string]slo.SLO{planned.Name: planned.Limits()}
	for _, p := range judge.New(stored, terms).Profiles {
		if p.Name == planned.Name && p.Protocol == planned.Note().Protocol && tuned.AtCapacity() == nil {
			tuned = p
		}
	}
	return tuned, nil
}
