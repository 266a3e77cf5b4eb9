package check

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"infercard/internal/hub"
	"infercard/internal/results"
	"infercard/internal/task"
)

// checkReplies grades each task's stored replies again, or says why it cannot.
func (r *Report) checkReplies(ctx context.Context, stored results.Stored, raw results.Raw, graders Graders) {
	for _, score := range stored.Scores {
		if !score.Headline {
			continue
		}
		t := graders.Find(score.Task)
		switch {
		case len(raw.Replies[score.Task]) == 0:
			// checkFiles reports a file that is listed and missing.
			if _, listed := stored.Run.Checksums[repliesFile(score.Task)]; !listed {
				r.unverified("the grading of %s, whose replies are not kept", score.Task)
			}
		case score.IsBy("command") || t != nil && t.RunsProgram():
			r.unverified("the grading of %s, which is by a program; check runs none", score.Task)
		case t == nil:
			r.unverified("the grading of %s, which is neither built in nor in the plan", score.Task)
		default:
			saved := savedTask{run: stored.Run, headline: score, answers: savedAnswers(score, raw)}
			if err := r.regrade(ctx, t, graders, saved); err != nil {
				if errors.Is(err, hub.ErrOffline) {
					err = errors.New("its dataset is not in the cache; give --download, or --datasets DIR")
				}
				r.unverified("the grading of %s: %v", score.Task, err)
			}
		}
	}
}

// A savedTask is what a run holds of one task.
type savedTask struct {
	run      results.Run
	headline results.Score
	answers  map[string]results.Answer // by their keys
}

func (s savedTask) answer(key string) (results.Answer, bool) {
	answer, found := s.answers[key]
	return answer, found
}

// savedAnswers joins each sample that a score rests on to its reply.
func savedAnswers(headline results.Score, raw results.Raw) map[string]results.Answer {
	answers := map[string]results.Answer{}
	for _, sample := range scoredSamples(headline, raw.Samples) {
		answers[sample.Key()] = results.Answer{Sample: sample}
	}
	for _, reply := range raw.Replies[headline.Task] {
		if answer, ok := answers[reply.Key()]; ok {
			answer.Reply = &reply
			answers[reply.Key()] = answer
		}
	}
	return answers
}

// regrade reports each question whose reply now gets another grade. An error means that it could not tell.
func (r *Report) regrade(ctx context.Context, t *task.Task, graders Graders, saved savedTask) error {
	regraded, scores, err := graders.Regrade(ctx, t, saved.run, saved.headline, saved.answer)
	if err != nil {
		return err
	}
	if was, now := saved.headline.ScorerVersion, scores[0].ScorerVersion; was != now {
		return fmt.Errorf("it is of scorer version %d, where this build has %d", was, now)
	}
	if scores[0].Data != saved.headline.Data || scores[0].Scorer != saved.headline.Scorer {
		return errors.New("the answer key or scorer at hand is not the one that it used")
	}
	readOtherwise := 0
	for _, answer := range regraded {
		before := saved.answers[answer.Sample.Key()].Sample
		after := answer.Sample
		switch {
		case sameGrade(before, after):
		case saved.headline.ScorerRevision != scores[0].ScorerRevision:
			readOtherwise++
		default:
			place := fmt.Sprintf("%s: %s question %s", results.SamplesFile, saved.headline.Task, before.ID)
			r.problem("%s is stored as %s, and its reply grades as %s", place, gradeText(before), gradeText(after))
		}
	}
	r.Regraded += len(regraded) - readOtherwise
	if readOtherwise > 0 {
		const otherRevision = "another release graded it, and this one differs on %d of %d replies; " +
			"infercard score %s regrades it"
		return fmt.Errorf(otherRevision, readOtherwise, len(regraded), saved.run.RunID)
	}
	return nil
}

func sameGrade(a, b results.Sample) bool {
	if a.Outcome != b.Outcome {
		return false
	}
	return a.Outcome == results.RequestFailed || reflect.DeepEqual(a.Metrics, b.Metrics)
}

func gradeText(sample results.Sample) string {
	return fmt.Sprintf("%s %v", sample.Outcome, sample.Metrics)
}
