package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"infercard/evals"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// defaultConcurrency is for a server that does not say how many requests it runs at once.
const defaultConcurrency = 64

// sit asks what is missing of a task, and stores its scores however far that gets.
func (s *session) sit(ctx context.Context, exam *evals.QuestionSet) error {
	name := exam.Task.Name
	sitting := evals.Runner{
		Set: exam, Planned: exam.Sample(s.pair.Limit, s.pair.Seed), Store: s.store, Scrub: s.redact.Text,
		Model:       evals.Model{Sampling: s.pair.Sampling, Thinking: s.pair.Server.Thinking},
		Concurrency: cmp.Or(s.pair.Concurrency, s.identity.Slots, defaultConcurrency),
	}
	if err := s.store.AddAnswers(exam.Moved(s.store.Samples)...); err != nil {
		return fatal{err}
	}
	began, total := time.Now(), len(sitting.Planned)
	before := total - len(sitting.Missing())
	sitting.Progress = func(done int) {
		var left time.Duration
		if done > before {
			left = time.Since(began) * time.Duration(total-done) / time.Duration(done-before)
		}
		s.Progress.Status("%s: %d of %d questions%s", name, done, total, timeLeft(left))
	}
	err := s.surviving(ctx, func() error {
		sitting.Model.Client, sitting.Model.Dialect = s.client, s.dialect // a restart renews them
		return sitting.Run(ctx)
	})
	samples := sitting.Samples()
	if len(samples) == 0 {
		return err
	}
	scores := summary.Scores(exam.ScoreSpec(sitting.Planned, s.pair.Sampling), samples)
	if !slices.ContainsFunc(s.store.Scores, func(kept results.Score) bool { return outranks(kept, scores[0]) }) {
		s.store.SetScores(name, scores)
	}
	if err == nil {
		s.reportScore(scores[0], total-before)
	}
	return cmp.Or(s.save(), err)
}

// outranks keeps a quick sample from replacing a finished score of more questions.
func outranks(kept, fresh results.Score) bool {
	alike := kept.Task == fresh.Task && kept.TaskProtocol == fresh.TaskProtocol && kept.Sampling == fresh.Sampling
	return alike && kept.Headline && !kept.Incomplete() && kept.N != nil && *kept.N > *fresh.NPlanned
}

func (s *session) reportScore(score results.Score, asked int) {
	if asked == 0 {
		s.Progress.Line("%s: already answered", score.Task)
		return
	}
	s.Progress.Line("%s: %s %.1f%% on %d of %d questions", score.Task, score.Metric, 100**score.Score, *score.N, *score.NTotal)
}
