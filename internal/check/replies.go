package check

import (
	"cmp"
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
		saved := savedTask{run: stored.Run, headline: score, answers: savedAnswers(score, raw)}
		why, isUnverifiable := stored.Unverifiable[score.Task]
		switch {
		case isUnverifiable:
			r.unverified("the grading of %s, %s", score.Task, why)
		case saved.lostReplies() > 0:
			const message = "%s: lacks %d replies that were graded; restore the file, or leave it out"
			r.problem(message, repliesFile(score.Task), saved.lostReplies())
		case t == nil:
			r.unverified("the grading of %s, which is neither built in nor in the plan", score.Task)
		case t.RunsProgram():
			r.unverified("the grading of %s, which is by a program; check runs none", score.Task)
		default:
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

// lostReplies counts the verdicts that have no reply. One would keep the whole task from being regraded.
func (s savedTask) lostReplies() (lost int) {
	for _, answer := range s.answers {
		if answer.Reply == nil && expectsReply(answer.Sample) {
			lost++
		}
	}
	return lost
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
	was, now := saved.headline, scores[0]
	age := cmp.Or(now.ScorerVersion-was.ScorerVersion, now.ScorerRevision-was.ScorerRevision)
	if age < 0 {
		r.unknownRules(results.ScoresFile+": "+was.Task, was)
		return nil
	}
	if now.Data != was.Data || now.Scorer != was.Scorer {
		return errors.New("the answer key or scorer at hand is not the one that it used")
	}
	remedy := ""
	if age > 0 {
		remedy = fmt.Sprintf("; an earlier release graded it, and infercard score %s regrades it", saved.run.RunID)
	}
	readOtherwise := 0
	for _, answer := range regraded {
		before := saved.answers[answer.Sample.Key()].Sample
		after := answer.Sample
		switch {
		case sameGrade(before, after):
		case age > 0 && !flatters(before, after): // any run can claim to be old, so age excuses no gain
			readOtherwise++
		default:
			const message = "%s: %s question %s is stored as %s, and its reply grades as %s%s"
			r.problem(message, results.SamplesFile, was.Task, before.ID, gradeText(before), gradeText(after), remedy)
		}
	}
	r.Regraded += len(regraded) - readOtherwise
	if readOtherwise > 0 {
		return fmt.Errorf("this build differs on %d of %d replies%s", readOtherwise, len(regraded), remedy)
	}
	return nil
}

func (r *Report) unknownRules(place string, score results.Score) {
	const message = "%s: has scorer_version %d and scorer_revision %d, %s"
	r.problem(message, place, score.ScorerVersion, score.ScorerRevision, unknownVersion)
}

// flatters reports whether a stored grade can give a higher score, by any metric, than the grade of its reply.
func flatters(stored, regraded results.Sample) bool {
	if stored.Outcome == results.RequestFailed { // a score leaves it out
		return true
	}
	for metric, verdicts := range regraded.Metrics {
		if countOf(false, stored.Metrics[metric]) < countOf(false, verdicts) {
			return true
		}
	}
	for metric, verdicts := range stored.Metrics {
		if countOf(true, verdicts) > countOf(true, regraded.Metrics[metric]) {
			return true
		}
	}
	return false
}

func countOf(wanted bool, verdicts []bool) (count int) {
	for _, verdict := range verdicts {
		if verdict == wanted {
			count++
		}
	}
	return count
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
