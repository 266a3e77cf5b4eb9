package check

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"infercard/evals"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// scored returns the samples that a task's headline row says it rests on. Others may be left from an earlier sitting.
func scored(headline results.Score, samples []results.Sample) []results.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s results.Sample) bool {
		graded := s.Index >= 0 && s.Index < len(headline.Verdicts) && headline.Verdicts[s.Index] != '-'
		return s.Task != headline.Task || !graded && (s.Outcome != results.RequestFailed || !headline.Incomplete())
	})
}

func (r *Report) checkScores(scores []results.Score, samples []results.Sample) {
	for _, row := range scores {
		place := strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", results.ScoresFile, row.Task, row.Metric, row.Subject))
		i := slices.IndexFunc(scores, func(s results.Score) bool { return s.Task == row.Task && s.Headline })
		if i < 0 {
			r.problem("%s: its task has no headline row", place)
			continue
		}
		own := slices.DeleteFunc(scored(scores[i], samples), func(s results.Sample) bool { return row.Subject != "" && s.Subject != row.Subject })
		recomputed := summary.Score(row, row.Metric, own)
		if row.Subject == "" {
			recomputed.NTotal = new(len(scores[i].Verdicts))
			recomputed.Verdicts = summary.Verdicts(row.Metric, own, *recomputed.NTotal)
		}
		compare(r, place, row, recomputed)
		if row.Headline && row.Incomplete() {
			r.problem("%s: only %d of %d questions were answered; run the same collect again", place, *row.N, *row.NPlanned)
		}
		r.Scores++
	}
}

func (r *Report) checkReplies(ctx context.Context, stored results.Stored, raw results.Raw, graders Graders) {
	for _, score := range stored.Scores {
		if !score.Headline {
			continue
		}
		task := graders.Find(score.Task)
		switch {
		case score.ScorerVersion != evals.ScorerVersion:
			r.unverified("the grading of %s, which is of scorer version %d, where this build has %d", score.Task, score.ScorerVersion, evals.ScorerVersion)
		case len(raw.Replies[score.Task]) == 0:
			if _, listed := stored.Run.Checksums[results.RepliesFolder+"/"+score.Task+".parquet"]; !listed {
				r.unverified("the grading of %s, whose replies are not kept", score.Task)
			}
		case task == nil:
			r.unverified("the grading of %s, which is neither built in nor in the plan", score.Task)
		default:
			if err := r.regrade(ctx, task, graders.Source, stored.Run, score, raw); err != nil {
				r.unverified("the grading of %s: %v", score.Task, err)
			}
		}
	}
}

func (r *Report) regrade(ctx context.Context, task *evals.Task, source evals.Source, run results.Run, score results.Score, raw results.Raw) error {
	exam, err := task.Prepare(ctx, source)
	if err != nil {
		return err
	}
	answers := map[string]results.Answer{}
	for _, sample := range scored(score, raw.Samples) {
		answers[sample.ID] = results.Answer{Sample: sample}
	}
	for _, reply := range raw.Replies[score.Task] {
		if answer, ok := answers[reply.ID]; ok {
			answers[reply.ID] = results.Answer{Sample: answer.Sample, Reply: &reply}
		}
	}
	regraded, scores, err := exam.Regrade(run, score, func(id string) (results.Answer, bool) {
		answer, found := answers[id]
		return answer, found
	})
	if err != nil {
		return err
	}
	if scores[0].Data != score.Data || scores[0].Scorer != score.Scorer {
		return errors.New("the answer key or scorer at hand is not the one that it used")
	}
	for _, answer := range regraded {
		if old := answers[answer.Sample.ID].Sample; old.Outcome != answer.Sample.Outcome || old.Outcome != results.RequestFailed && !reflect.DeepEqual(old.Metrics, answer.Sample.Metrics) {
			r.problem("%s: %s question %s is stored as %s %v, and its reply grades as %s %v", results.SamplesFile, score.Task, old.ID, old.Outcome, old.Metrics, answer.Sample.Outcome, answer.Sample.Metrics)
		}
	}
	r.Regraded += len(regraded)
	return nil
}
