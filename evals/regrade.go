package evals

import (
	"context"
	"fmt"
	"slices"

	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// Moved returns the stored answers whose questions have since changed place, with
// their new positions. One whose question has gone gets -1, and so no other's place.
func (e *QuestionSet) Moved(stored []results.Sample) (moved []results.Answer) {
	byID := e.byID()
	for _, sample := range stored {
		index := -1
		if q, ok := byID[sample.ID]; ok {
			index = q.Index
		}
		if sample.Task == e.Task.Name && sample.Index != index {
			sample.Index = index
			moved = append(moved, results.Answer{Sample: sample})
		}
	}
	return moved
}

// regrade gives a stored answer today's verdicts. One without its reply stays as it is.
func (e *QuestionSet) regrade(q Question, old results.Answer, thinking *bool) results.Answer {
	if old.Reply == nil || old.Sample.Outcome == results.RequestFailed {
		return old
	}
	reply := llm.Reply{Content: old.Reply.Response, Reasoning: old.Reply.Reasoning, FinishReason: old.Sample.FinishReason, OutputTokens: old.Sample.OutputTokens}
	sample := e.Grade(q, reply, thinking != nil && *thinking, e.Task.Stop)
	sample.RunID, sample.Asked = old.Sample.RunID, old.Sample.Asked
	return results.Answer{Sample: sample, Reply: old.Reply}
}

// Regrade grades a stored task's replies again. old is its headline score, and
// stored finds an answer by its question's id.
func (e *QuestionSet) Regrade(run results.Run, old results.Score, stored func(id string) (results.Answer, bool)) (answers []results.Answer, scores []results.Score, err error) {
	paper := e.ScoreSpec(nil, nil)
	if paper.Common.Data != old.Data && paper.Common.Prompt != old.Prompt || len(old.Verdicts) != len(e.Questions) {
		return nil, nil, badinput.Errorf("%s was asked from other data than %s; give the data that it used with --datasets", old.Task, e.origin)
	}
	var samples []results.Sample
	for _, q := range e.Questions {
		answer, found := stored(q.ID)
		if old.Verdicts[q.Index] == '-' && (!found || answer.Sample.Outcome != results.RequestFailed) {
			continue
		}
		if !found || answer.Reply == nil && answer.Sample.Outcome != results.RequestFailed {
			return nil, nil, fmt.Errorf("%s: its replies are not stored, so it cannot be regraded", old.Task)
		}
		answer = e.regrade(q, answer, run.Thinking)
		answers, samples = append(answers, answer), append(samples, answer.Sample)
		paper.Planned[q.Subject]++
	}
	paper.Common.Prompt, paper.Common.Shots, paper.Common.Sampling = old.Prompt, old.Shots, old.Sampling
	scores = summary.Scores(paper, samples)
	for i := range scores {
		if scores[i].Subject == "" {
			scores[i].NPlanned = old.NPlanned // it counts questions that were never reached
		}
	}
	return answers, scores, nil
}

// A TaskFinder returns the task of a name, or nil.
type TaskFinder func(name string) *Task

// RegradeRun updates the verdicts and scores of each task that it can, and says what became of each.
func RegradeRun(ctx context.Context, store *results.Store, find TaskFinder, source Source, say func(string, ...any)) (regraded int, err error) {
	for _, old := range slices.Clone(store.Scores) {
		if !old.Headline || old.Score == nil {
			continue
		}
		task := find(old.Task)
		if task == nil || len(store.Replies[old.Task]) == 0 {
			say("%s: left as it is. Regrading needs its stored replies, and its task, from the plan or --task", old.Task)
			continue
		}
		exam, err := task.Prepare(ctx, source)
		if err != nil {
			return regraded, err
		}
		answers, scores, err := exam.Regrade(store.Run, old, func(id string) (results.Answer, bool) { return store.Answer(old.Task, id) })
		if err == nil {
			err = store.AddAnswers(answers...)
		}
		if err != nil {
			return regraded, err
		}
		store.SetScores(old.Task, scores)
		say("%s: %s was %.1f%%, and is now %.1f%%", old.Task, scores[0].Metric, 100**old.Score, 100**scores[0].Score)
		regraded++
	}
	return regraded, nil
}
