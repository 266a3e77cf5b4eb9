package evals

import (
	"context"
	"slices"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// A Reviewed is a question with what one or two runs made of it. Of a private task it holds no text.
type Reviewed struct {
	Task     string          `json:"task"`
	ID       string          `json:"id"`
	Question string          `json:"question"`
	Gold     string          `json:"gold"`
	Replies  []ReviewedReply `json:"replies"`
}

// A ReviewedReply is one sample. Run is A or B in a comparison, and else empty.
type ReviewedReply struct {
	Run       string             `json:"run"`
	Sample    int                `json:"sample"`
	Outcome   string             `json:"outcome"`
	Extracted string             `json:"extracted"`
	Why       string             `json:"why"`
	Response  string             `json:"response"`
	ToolCalls []results.ToolCall `json:"tool_calls"`
}

// MarshalJSON writes every key.
func (r Reviewed) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

// MarshalJSON writes every key.
func (r ReviewedReply) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

// A Side is one run's work on a task.
type Side struct {
	Letter string
	StoredTask
}

// A Reviewer finds the text of stored questions.
type Reviewer struct {
	Find   TaskFinder
	Source Source
}

// Review lists the questions at these positions in the task. The sides are of the same questions.
func (r Reviewer) Review(ctx context.Context, positions []int, sides ...Side) (list []Reviewed) {
	if len(positions) == 0 {
		return nil
	}
	set := r.questionsOf(ctx, sides[0].Headline)
	var answersAt []map[int][]results.Answer
	for _, side := range sides {
		answersAt = append(answersAt, side.byPosition())
	}
	for _, position := range positions {
		reviewed := Reviewed{Task: sides[0].Headline.Task}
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
	task := r.Find(score.Task)
	switch {
	case task == nil:
		r.Source.Note("%s: no plan names it; to see its questions, give its file with --task", score.Task)
		return nil
	case task.Dataset.Private:
		r.Source.Note("%s: is private, so only ids are shown", score.Task)
		return nil
	}
	set, err := task.Prepare(ctx, r.Source)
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

func (t StoredTask) byPosition() map[int][]results.Answer {
	scored := t.scored()
	answersAt := map[int][]results.Answer{}
	for _, answer := range t.Answers {
		if _, counts := scored[answer.Sample.Key()]; counts {
			answersAt[answer.Sample.Index] = append(answersAt[answer.Sample.Index], answer)
		}
	}
	for _, answers := range answersAt {
		slices.SortFunc(answers, func(a, b results.Answer) int { return a.Sample.Attempt - b.Sample.Attempt })
	}
	return answersAt
}

// reviewReply may be called on nil.
func (s *QuestionSet) reviewReply(letter string, answer results.Answer) ReviewedReply {
	sample := answer.Sample
	reviewed := ReviewedReply{Run: letter, Sample: sample.Attempt, Outcome: sample.Outcome, Why: sample.Why}
	if answer.Reply == nil || lacksReply(sample) {
		return reviewed
	}
	reviewed.Extracted = sample.Extracted
	reviewed.Response = answer.Reply.Response
	reviewed.ToolCalls = answer.Reply.ToolCalls
	if s != nil && sample.Why == "" && s.Task.hasScorer("ifeval") { // older runs stored no reason
		reply := llm.Reply{Content: answer.Reply.Response}
		reviewed.Why = s.Grade(s.Questions[sample.Index], reply, false, s.Task.Stop).Why
	}
	return reviewed
}
