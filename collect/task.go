package collect

import (
	"cmp"
	"context"
	"time"

	"infercard/collect/internal/resume"
	"infercard/evals"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/task"
)

// defaultConcurrency is for a server that does not say how many requests it runs at once.
const defaultConcurrency = 64

// maxConcurrency caps the slots that a task fills unasked: SGLang has thousands, far more than its cache holds.
const maxConcurrency = 256

// A taskRunner scores a pair's accuracy tasks.
type taskRunner struct {
	pair     plan.Pair
	earlier  resume.History
	server   *server
	run      *openRun
	progress Progress
}

// model is the server as a task asks it.
func (s *server) model(task *task.Task) evals.Model {
	return evals.Model{
		Client:   s.client,
		Dialect:  s.dialect,
		Sampling: task.SamplingUnder(s.pair.StatedSampling),
		Thinking: s.pair.Server.Thinking,
		Answerer: &s.answerer,
	}
}

func (t taskRunner) concurrency(task *task.Task) int {
	slots := cmp.Or(min(t.server.identity.Slots, maxConcurrency), defaultConcurrency)
	if task.Concurrency > 0 {
		slots = min(slots, task.Concurrency)
	}
	return cmp.Or(t.pair.Concurrency, slots)
}

// measure asks what is missing of a task, and stores its scores however far that gets.
func (t taskRunner) measure(ctx context.Context, set *evals.QuestionSet) error {
	store := t.run.store
	if !set.Task.IsPublicIn(t.pair.Dir) {
		if err := store.KeepFromGit(set.Task.Name); err != nil {
			return fatalError{err}
		}
	}
	runner := resume.PlannedTask(t.pair, set, store.Run)
	runner.Model = t.server.model(set.Task)
	if t.pair.Samples > 1 && runner.Model.Sampling.IsGreedy() && set.Task.SampleCount(1) == 1 {
		const copies = "%s: samples at temperature 0 are all but copies; set one, such as --temperature 0.6"
		t.progress.Line(copies, set.Task.Name)
	}
	runner.Store = store
	runner.Concurrency = t.concurrency(set.Task)
	runner.Scrub = t.run.redactor.Text
	runner.HideKeys = t.run.redactor.Keys
	if t.earlier.Continued != nil {
		runner.Planned = runner.AtLeast(t.earlier.Continued.Task(set.Task.Name))
	}
	tookBefore, isTimed := timeSoFar(resume.HeadlineOf(store.Scores, set.Task.Name), runner)
	for _, other := range t.earlier.Spared {
		reusable := runner.Reusable(other.Task(set.Task.Name), runner.Missing())
		isTimed = isTimed && len(reusable) == 0
		if err := store.AddAnswers(reusable...); err != nil {
			return fatalError{err}
		}
	}
	if err := store.AddAnswers(set.Moved(store.Samples)...); err != nil {
		return fatalError{err}
	}
	missing := len(runner.Missing())
	runner.Progress = t.questionCounter(set.Task.Name, len(runner.Planned), missing)
	began := time.Now()
	failure := t.server.retryIfDied(ctx, func() error {
		runner.Model = t.server.model(set.Task) // a restart renews it
		return runner.Run(ctx)
	})

	samples := runner.Samples()
	if len(samples) == 0 {
		return failure
	}
	spec := set.ScoreSpec(runner.Planned, runner.Model.Sampling)
	if isTimed {
		spec.Common.TookS = &tookBefore
	}
	if isTimed && missing > 0 {
		spec.Common.TookS = new(tookBefore + time.Since(began).Seconds())
	}
	scores := summary.Scores(spec, samples)
	evals.NoteSampling(scores, samples)
	store.SetScores(set.Task.Name, scores)
	if failure == nil {
		t.reportScore(scores[0], missing)
	}
	if err := t.run.save(); err != nil {
		return err
	}
	return failure
}

// timeSoFar is how long the stored answers took. It is not known if their score does not cover just those.
func timeSoFar(score results.Score, runner evals.Runner) (seconds float64, isKnown bool) {
	if runner.Set.Task.RunsProgram() { // its time is not the server's
		return 0, false
	}
	answered := len(runner.Planned) - len(runner.Missing())
	if answered == 0 {
		return 0, true
	}
	return results.OrZero(score.TookS), score.TookS != nil && answered == results.OrZero(score.N)*score.SampleCount()
}

// questionCounter returns a function that shows how many questions are done, and the time left.
func (t taskRunner) questionCounter(task string, total, missing int) func(done int) {
	began := time.Now()
	doneBefore := total - missing
	return func(done int) {
		var left time.Duration
		if asked := done - doneBefore; asked > 0 {
			left = time.Since(began) * time.Duration(total-done) / time.Duration(asked)
		}
		t.progress.Status("%s: %d of %d questions%s", task, done, total, timeLeft(left))
	}
}

func (t taskRunner) reportScore(score results.Score, asked int) {
	if asked == 0 {
		const answered = "%s: already answered, in a run begun %s; --fresh asks again"
		t.progress.Line(answered, score.Task, ago(t.run.store.Run.StartedAt))
		return
	}
	if score.Score == nil {
		t.progress.Line("%s: recorded %d prompts, to compare with another run's", score.Task, *score.N)
		return
	}
	percent := *score.Score * 100
	t.progress.Line("%s: %s %.1f%% on %d of %d questions", score.Task, score.Metric, percent, *score.N, *score.NTotal)
}
