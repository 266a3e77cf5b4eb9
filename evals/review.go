package evals

import (
	"context"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/task"
)

// A Side is one run's work on a task.
type Side struct {
	Letter string
	task.Stored
}

// A Reviewer finds the text of stored questions.
type Reviewer struct {
	Find   task.Finder
	Source Source
}

// Review lists the questions at these positions in the task. The sides are of the same questions.
func (r Reviewer) Review(ctx context.Context, positions []int, sides ...Side) (list []task.Reviewed) {
	if len(positions) == 0 {
		return nil
	}
	set := r.questionsOf(ctx, sides[0].Headline)
	var answersAt []map[int][]results.Answer
	for _, side := range sides {
		answersAt = append(answersAt, side.ByPosition())
	}
	for _, position := range positions {
		reviewed := task.Reviewed{Task: sides[0].Headline.Task}
		for i, side := range sides {
			for _, answer := range answersAt[i][position] {
				reviewed.ID = answer.Sample.ID
				reviewed.Replies = append(reviewed.Replies, set.reviewReply(side.Letter, answer))
			}
		}
		if set != nil {
			q := set.Questions[position]
			reviewed.Question = q.Messages[len(q.Messages)-1].Content
			reviewed.Gold = q.key.Gold
		}
		list = append(list, reviewed)
	}
	return list
}

// questionsOf is nil, and says why, where the questions may not or cannot be shown.
func (r Reviewer) questionsOf(ctx context.Context, score results.Score) *QuestionSet {
	t := r.Find(score.Task)
	switch {
	case t == nil:
		r.Source.Note("%s: no plan names it; to see its questions, give its file with --task", score.Task)
		return nil
	case t.Dataset.Private:
		r.Source.Note("%s: is private, so only ids are shown", score.Task)
		return nil
	}
	set, err := r.Source.Prepare(ctx, t)
	if err != nil {
		r.Source.Note("%s: its questions are not shown: %v", score.Task, err)
		return nil
	}
	if set.ScoreSpec(nil, nil).Common.Data != score.Data || len(set.Questions) != len(score.Verdicts) {
		r.Source.Note("%s: its questions are not shown, as its data has changed since the run", score.Task)
		return nil
	}
	return set
}

// reviewReply may be called on nil.
func (s *QuestionSet) reviewReply(letter string, answer results.Answer) task.ReviewedReply {
	sample := answer.Sample
	reviewed := task.ReviewedReply{Run: letter, Sample: sample.Attempt, Outcome: sample.Outcome, Why: sample.Why}
	if answer.Reply == nil || lacksReply(sample) {
		return reviewed
	}
	reviewed.Extracted = sample.Extracted
	reviewed.Response = answer.Reply.Response
	reviewed.ToolCalls = answer.Reply.ToolCalls
	if s != nil && sample.Why == "" && s.Task.HasScorer(task.IFEval) { // older runs stored no reason
		reply := llm.Reply{Content: answer.Reply.Response}
		reviewed.Why = s.Grade(s.Questions[sample.Index], reply, false, s.Task.Stop).Why
	}
	return reviewed
}
