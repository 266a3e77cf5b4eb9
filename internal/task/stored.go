package task

import (
	"slices"

	"infercard/internal/results"
)

// Stored is what one run holds of a task.
type Stored struct {
	// Headline is zero where the task has no score yet.
	Headline results.Score
	Answers  []results.Answer
}

// IsFinished is true of a finished sample too.
func (t Stored) IsFinished() bool { return t.Headline.Headline && !t.Headline.Incomplete() }

// Scored returns the verdicts that the score rests on, by their keys. With no score, that is all of them.
func (t Stored) Scored() map[string]results.Sample {
	marks := t.Headline.Verdicts
	scored := map[string]results.Sample{}
	for _, answer := range t.Answers {
		sample := answer.Sample
		isMarked := 0 <= sample.Index && sample.Index < len(marks) && marks[sample.Index] != '-'
		counts := isMarked && sample.Attempt < t.Headline.SampleCount() || marks == ""
		if counts && sample.Outcome != results.RequestFailed {
			scored[sample.Key()] = sample
		}
	}
	return scored
}

// ByPosition groups the answers that the score rests on by their question's place in the task.
func (t Stored) ByPosition() map[int][]results.Answer {
	scored := t.Scored()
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

// An AnswerFinder returns the answer that is stored under a key.
type AnswerFinder = func(key string) (results.Answer, bool)
