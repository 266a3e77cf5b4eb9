package collect

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"infercard/collect/internal/resume"
	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/engine"
	"infercard/internal/hub"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/task"
)

// A job is a pair that has passed preflight, with all that was fetched for it.
type job struct {
	resume.Job
	tunings []tuningJobs
}

// preflight finds every mistake that can be found without a server, fetches the datasets, and pins revisions.
type preflight struct {
	options Options
	host    *host
	hub     hub.Hub
	// offline is for a forecast. It downloads nothing, and the pairs may be meant for other machines.
	offline bool
	// questionSets lets pairs share a task's questions.
	questionSets map[taskSource]*evals.QuestionSet
	mistakes     []error
	warned       map[string]bool
}

type taskSource struct {
	task     *task.Task
	datasets string
}

func newPreflight(options Options, here *host) *preflight {
	models := hub.FromEnv(options.Getenv, options.Cache)
	models.Log = options.Progress
	return &preflight{
		options:      options,
		host:         here,
		hub:          models,
		warned:       map[string]bool{},
		questionSets: map[taskSource]*evals.QuestionSet{},
	}
}

// check returns the pairs that are to run. It notes all of their mistakes.
func (f *preflight) check(ctx context.Context, pairs []plan.Pair) (jobs []job) {
	for _, pair := range pairs {
		if pair.HasWork() {
			jobs = append(jobs, f.checkPair(ctx, pair))
		} else if !f.offline {
			f.options.Progress.Line("Skipping %s: %s", pair.Name, whySkipped(pair))
		}
	}
	if f.options.Fresh && !f.options.Smoke {
		renewEachBudgetOnce(jobs)
	}
	return jobs
}

func whySkipped(pair plan.Pair) string {
	if pair.Skip != "" {
		return pair.Skip
	}
	return "it has no profile and no task"
}

// note keeps a mistake, once however many pairs share it.
func (f *preflight) note(err error) {
	isYetToDownload := f.offline && errors.Is(err, hub.ErrOffline)
	if err == nil || isYetToDownload {
		return
	}
	isSame := func(seen error) bool { return seen.Error() == err.Error() }
	if !slices.ContainsFunc(f.mistakes, isSame) {
		f.mistakes = append(f.mistakes, err)
	}
}

// noteOfMachine keeps a mistake that the machine which a pair is meant for may not have.
func (f *preflight) noteOfMachine(err error) {
	if f.offline {
		err = prefixed("if it is to run on this machine", err)
	}
	f.note(err)
}

func (f *preflight) checkPair(ctx context.Context, pair plan.Pair) job {
	var j job
	if pair.KeyEnv != "" && f.host.keyFor(pair) == "" {
		const unset = "the variable %s, which is to hold the server's key, is not set; export it"
		f.note(badinput.Errorf(unset, pair.KeyEnv))
	}
	f.note(prefixed(pair.Name, checkBudget(pair)))
	for _, changes := range pair.RequestChanges() {
		_, err := filledIn(changes.Headers, f.host.getenv)
		f.note(err)
	}
	if len(pair.Hardware.Devices) > 0 && len(pair.DCGM) == 0 {
		_, err := f.host.gpus.Pick(pair.Hardware.Devices)
		f.noteOfMachine(prefixed("devices", err))
	}
	if pair.Server.Launched {
		f.checkLaunch(ctx, &pair)
	}
	pair.Profiles = f.loadProfiles(ctx, pair)
	for _, profile := range pair.Profiles {
		if len(profile.Users) > 0 {
			f.noteOfMachine(checkDescriptors(profile, slices.Max(profile.Users)))
		}
	}
	if len(pair.AfterSave) > 0 {
		f.note(prefixed("after_save", findProgram(pair.Dir, pair.AfterSave[0])))
	}
	for _, task := range pair.Tasks {
		dir, programs := task.Programs()
		for _, program := range programs {
			f.note(prefixed(task.Name, findProgram(dir, program)))
		}
		if set := f.prepareTask(ctx, task, pair.Datasets); set != nil {
			j.QuestionSets = append(j.QuestionSets, set)
		}
	}
	for _, tuning := range pair.Tunings {
		jobs := tuningJobs{Tuning: tuning, defaults: f.checkPair(ctx, tuning.Defaults)}
		for _, candidate := range tuning.Candidates {
			jobs.candidates = append(jobs.candidates, f.checkPair(ctx, candidate))
		}
		j.tunings = append(j.tunings, jobs)
	}
	j.Pair = pair
	return j
}

// checkLaunch also fills in what it learns of the weights.
func (f *preflight) checkLaunch(ctx context.Context, pair *plan.Pair) {
	progress := f.options.Progress
	f.noteOfMachine(f.checkGPUs(pair.Hardware))
	f.noteOfMachine(findProgram(pair.Dir, pair.Server.Argv()[0]))
	if f.offline {
		f.noteOfMachine(prefixed(pair.Name, f.glanceAtWeights(ctx, pair)))
		return
	}
	f.note(prefixed(pair.Name, checkWeights(ctx, pair, f.hub, progress)))

	warning := cpuWarning(*pair, f.host.gpus != nil, usableCPUs(f.host.getenv))
	if warning != "" && !f.warned[warning] {
		f.warned[warning] = true
		progress.Line("%s", warning)
	}
}

func checkWeights(ctx context.Context, pair *plan.Pair, models hub.Hub, progress Progress) error {
	if err := pinRevision(ctx, pair, models, progress); err != nil {
		return err
	}
	return checkPrecision(ctx, pair, models, progress)
}

// glanceAtWeights waits only briefly for the Hub. It learns the revision only where there is a run to compare it with.
func (f *preflight) glanceAtWeights(ctx context.Context, pair *plan.Pair) error {
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	models := f.hub
	if len(resume.Runs(f.options.Results, *pair, silence{}.Line)) > 0 {
		models.Offline = hub.FromEnv(f.options.Getenv, f.options.Cache).Offline
	} else if pair.Server.File != "" {
		pair = new(*pair)
		pair.Server.Revision = "any" // spares reading the whole file
	}
	return checkWeights(ctx, pair, models, silence{})
}

func (f *preflight) checkGPUs(hardware plan.Hardware) error {
	if hardware.GPU == "" || f.host.gpus == nil {
		return nil
	}
	place := f.options.PlanPath + ": hardware." + hardware.Name
	return prefixed(place, f.host.gpus.Check(hardware.GPU, hardware.GPUs))
}

// loadProfiles reads the files that profiles name. Only then is a trace's kind of load known.
func (f *preflight) loadProfiles(ctx context.Context, pair plan.Pair) (loaded []plan.Profile) {
	for _, profile := range pair.Profiles {
		f.loadFiles(ctx, &profile, pair.Datasets)
		profile.Mix = slices.Clone(profile.Mix)
		for i := range profile.Mix {
			f.loadFiles(ctx, &profile.Mix[i].Profile, pair.Datasets)
		}
		loaded = append(loaded, profile)
	}
	return loaded
}

func (f *preflight) loadFiles(ctx context.Context, profile *plan.Profile, datasets string) {
	profile.Changes.Filled, _ = filledIn(profile.Changes.Headers, f.host.getenv) // checkPair names what is not set
	switch {
	case profile.Trace != nil:
		f.note(f.loadTrace(profile))
	case profile.Replay == nil:
	case profile.Replay.Natural:
		rowsOf := func(task string) ([]dataset.Row, error) { return f.source(datasets).Rows(ctx, task) }
		f.note(prefixed("profile "+profile.Name, profile.Replay.LoadNatural(rowsOf)))
	default:
		f.note(f.loadReplay(*profile))
	}
}

func (f *preflight) source(datasets string) evals.Source {
	progress := f.options.Progress
	return evals.Source{Hub: f.hub, Dir: datasets, Progress: DownloadProgress(progress), Note: progress.Line}
}

func (f *preflight) loadTrace(profile *plan.Profile) error {
	remark, err := profile.Trace.Load()
	if err != nil {
		return err
	}
	if remark != "" {
		f.options.Progress.Line("%s", remark)
	}
	return profile.SuitTrace()
}

func (f *preflight) loadReplay(profile plan.Profile) error {
	replay := profile.Replay
	remark, err := replay.Load()
	if remark != "" {
		f.options.Progress.Line("%s", remark)
	}
	if err == nil && replay.HasImages() && profile.Endpoint != llm.Chat {
		return badinput.Errorf("%s: has images, which need the chat endpoint", replay.File)
	}
	return err
}

// prepareTask returns nil where it has noted a mistake.
func (f *preflight) prepareTask(ctx context.Context, task *task.Task, datasets string) *evals.QuestionSet {
	key := taskSource{task: task, datasets: datasets}
	if set, tried := f.questionSets[key]; tried {
		return set
	}
	set, err := f.source(datasets).Prepare(ctx, task)
	f.note(err)
	f.questionSets[key] = set
	return set
}

func findProgram(planDir, program string) error {
	if program == engine.Self {
		return nil
	}
	if strings.ContainsRune(program, filepath.Separator) {
		program, _ = filepath.Abs(dataset.Resolve(planDir, program))
	}
	if _, err := exec.LookPath(program); err != nil {
		return badinput.Errorf("cannot run %s; install it and put it on PATH, or change the plan's command", program)
	}
	return nil
}
