package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"infercard/evals"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// defaultConcurrency is for a server that does not say how many requests it runs at once.
const defaultConcurrency = 64

// A taskRunner scores a pair's accuracy tasks.
type taskRunner struct {
	pair     plan.Pair
	server   *server
	run      *openRun
	progress Progress
}

// model is the server as a task asks it.
func (s *server) model() evals.Model {
	return evals.Model{
		Client:   s.client,
		Dialect:  s.dialect,
		Sampling: s.pair.Sampling,
		Thinking: s.pair.Server.Thinking,
	}
}

// measure asks what is missing of a task, and stores its scores however far that gets.
func (t taskRunner) measure(ctx context.Context, set *evals.QuestionSet) error {
	store := t.run.store
	runner := evals.Runner{
		Set:         set,
		Planned:     set.Sample(t.pair.Limit, t.pair.Seed),
		Model:       t.server.model(),
		Store:       store,
		Concurrency: cmp.Or(t.pair.Concurrency, t.server.identity.Slots, defaultConcurrency),
		Scrub:       t.run.redactor.Text,
		HideKeys:    t.run.redactor.Keys,
	}
	if err := store.AddAnswers(set.Moved(store.Samples)...); err != nil {
		return fatalError{err}
	}
	missing := len(runner.Missing())
	runner.Progress = t.questionCounter(set.Task.Name, len(runner.Planned), missing)
	failure := t.server.retryIfDied(ctx, func() error {
		runner.Model = t.server.model() // a restart renews it
		return runner.Run(ctx)
	})

	samples := runner.Samples()
	if len(samples) == 0 {
		return failure
	}
	scores := summary.Scores(set.ScoreSpec(runner.Planned, t.pair.Sampling), samples)
	headline := scores[0]
	isOutranked := slices.ContainsFunc(store.Scores, func(kept results.Score) bool { return outranks(kept, headline) })
	if !isOutranked {
		store.SetScores(set.Task.Name, scores)
	}
	if failure == nil {
		t.reportScore(headline, missing)
	}
	if err := t.run.save(); err != nil {
		return err
	}
	return failure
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

// outranks keeps a quick sample from replacing a finished score of more questions.
func outranks(kept, fresh results.Score) bool {
	alike := kept.Task == fresh.Task && kept.TaskProtocol == fresh.TaskProtocol && kept.Sampling == fresh.Sampling
	finished := kept.Headline && !kept.Incomplete()
	return alike && finished && results.OrZero(kept.N) > *fresh.NPlanned
}

func (t taskRunner) reportScore(score results.Score, asked int) {
	if asked == 0 {
		t.progress.Line("%s: already answered", score.Task)
		return
	}
	percent := *score.Score * 100
	t.progress.Line("%s: %s %.1f%% on %d of %d questions", score.Task, score.Metric, percent, *score.N, *score.NTotal)
}
