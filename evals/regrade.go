package evals

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/task"
)

// Moved returns the stored answers whose questions have since changed place, with
// their new positions. One whose question has gone gets -1, so that it takes no other's place.
func (s *QuestionSet) Moved(stored []results.Sample) (moved []results.Answer) {
	byID := s.byID()
	for _, sample := range stored {
		index := -1
		if q, ok := byID[sample.ID]; ok {
			index = q.Index
		}
		if sample.Task == s.Task.Name && sample.Index != index {
			sample.Index = index
			moved = append(moved, results.Answer{Sample: sample})
		}
	}
	return moved
}

// regrade gives a stored answer this build's verdicts. One without its reply stays as it is.
func (s *QuestionSet) regrade(q Question, old results.Answer, thinking *bool) results.Answer {
	// A request that got no reply has no finish reason, and any reply beside it is an earlier one.
	isUnanswered := old.Sample.FinishReason == "" && lacksReply(old.Sample)
	if old.Reply == nil || isUnanswered {
		return old
	}
	reply := llm.Reply{
		Content:          old.Reply.Response,
		Reasoning:        old.Reply.Reasoning,
		FinishReason:     old.Sample.FinishReason,
		ToolCalls:        old.Reply.ToolCalls,
		Tokens:           old.Sample.Tokens,
		InputTokens:      old.Sample.InputTokens,
		CachedTokens:     old.Sample.CachedTokens,
		CacheWriteTokens: old.Sample.CacheWriteTokens,
		OutputTokens:     old.Sample.OutputTokens,
	}
	sample := s.Grade(q, reply, results.OrZero(thinking), s.Task.Stop)
	sample.RunID = old.Sample.RunID
	sample.Asked = old.Sample.Asked
	sample.Sampling = old.Sample.Sampling
	sample.AnsweredBy = old.Sample.AnsweredBy
	sample.Seconds = old.Sample.Seconds
	return results.Answer{Sample: sample, Reply: old.Reply}
}

func lacksReply(sample results.Sample) bool {
	return sample.Outcome == results.RequestFailed || sample.Outcome == results.TooLong
}

// Regrade grades a run's stored replies to a task again.
func (s Source) Regrade(
	ctx context.Context, t *task.Task, run results.Run, old results.Score, stored task.AnswerFinder,
) (answers []results.Answer, scores []results.Score, err error) {
	set, err := s.Prepare(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	spec := set.ScoreSpec(nil, nil)
	// If only the answer key changed, or only the wording, the questions are still the same.
	otherQuestions := spec.Common.Data != old.Data && spec.Common.Prompt != old.Prompt
	if otherQuestions || len(old.Verdicts) != len(set.Questions) {
		const otherData = "%s was asked from other data than %s; give the data that it used with --datasets"
		return nil, nil, badinput.Errorf(otherData, old.Task, set.origin)
	}
	var samples []results.Sample
	counted := map[string]bool{}
	for _, q := range repeated(set.Questions, old.SampleCount()) {
		answer, found := stored(q.Key())
		failed := found && answer.Sample.Outcome == results.RequestFailed
		hasVerdict := old.Verdicts[q.Index] != '-'
		if !hasVerdict && !failed {
			continue
		}
		if answer.Reply == nil && !lacksReply(answer.Sample) {
			return nil, nil, fmt.Errorf("%s: its replies are not stored, so it cannot be regraded", old.Task)
		}
		answer = set.regrade(q, answer, run.Thinking)
		if answer.Sample.Outcome == results.RequestFailed && !failed {
			return nil, nil, errors.New(answer.Sample.Error)
		}
		answers = append(answers, answer)
		samples = append(samples, answer.Sample)
		if !counted[q.ID] {
			counted[q.ID] = true
			spec.Planned[q.Subject]++
		}
	}
	spec.Common.Samples = old.Samples
	spec.Common.Prompt = old.Prompt
	spec.Common.TookS = old.TookS
	spec.Common.Shots = old.Shots
	spec.Common.Sampling = old.Sampling
	spec.Common.PlannedSampling = old.PlannedSampling
	scores = summary.Scores(spec, samples)
	for i := range scores {
		if scores[i].Subject == "" {
			scores[i].NPlanned = old.NPlanned // it counts questions that were never reached
		}
	}
	return answers, scores, nil
}

// A Printf prints one line.
type Printf = func(format string, args ...any)

// RegradeRun updates the verdicts and scores of each task that it can, and says what became of each.
// It returns how many it regraded.
func RegradeRun(ctx context.Context, store *results.Store, find task.Finder, source Source, say Printf) (int, error) {
	regraded := 0
	for _, old := range slices.Clone(store.Scores) {
		if !old.Headline || old.Score == nil {
			continue
		}
		t := find(old.Task)
		if t == nil || len(store.Replies[old.Task]) == 0 {
			const needs = "Regrading needs its stored replies, and its task, from the plan or --task. " +
				"One that runs a program needs --task"
			say("%s: left as it is. %s", old.Task, needs)
			continue
		}
		stored := func(key string) (results.Answer, bool) { return store.Answer(old.Task, key) }
		answers, scores, err := source.Regrade(ctx, t, store.Run, old, stored)
		if err != nil {
			return regraded, err
		}
		if err := store.AddAnswers(answers...); err != nil {
			return regraded, err
		}
		store.SetScores(old.Task, scores)
		was := *old.Score * 100
		now := *scores[0].Score * 100
		say("%s: %s was %.1f%%, and is now %.1f%%", old.Task, scores[0].Metric, was, now)
		regraded++
	}
	return regraded, nil
}
