package card

import (
	"cmp"
	"fmt"

	"infercard/internal/results"
)

// A Score is a stored score, with how much of its task it covers.
type Score struct {
	results.Score
	IsPartial    bool `json:"partial" doc:"The score covers less than the whole task."`
	IsIncomplete bool `json:"incomplete" doc:"Some question that was to be asked has no verdict."`
}

// MarshalJSON writes every column.
func (s Score) MarshalJSON() ([]byte, error) { return results.MarshalRow(s), nil }

// Label is the task's name for readers.
func (s Score) Label() string { return cmp.Or(s.TaskLabel, s.Task) }

// Coverage says how many questions the score rests on: "1,319" or "10 of 1,319 (partial)".
func (s Score) Coverage() string {
	switch {
	case s.N == nil:
		return Dash
	case s.IsIncomplete:
		return fmt.Sprintf("%s of %s (incomplete)", count(*s.N), count(*cmp.Or(s.NTotal, s.NPlanned)))
	case s.IsPartial:
		return fmt.Sprintf("%s of %s (partial)", count(*s.N), count(*s.NTotal))
	}
	return count(*s.N)
}

// Accuracy is the table of whole-task scores.
func (c Card) Accuracy() Table {
	t := Table{Columns: append(columns[Score]("task_label", "metric", "score", "stderr"),
		results.Column{Label: "Questions", Type: results.TypeInt, Doc: "Questions graded."})}
	noted := map[string]bool{}
	for _, s := range c.Scores {
		if s.Subject != "" {
			continue
		}
		t.Rows = append(t.Rows, Row{Cells: []Cell{
			{Text: s.Label()}, {Text: s.Metric}, {Text: Text(t.Columns[2], &s)}, {Text: Text(t.Columns[3], &s)}, {Text: s.Coverage()},
		}})
		if losses := s.losses(); losses != "" && !noted[s.Task] {
			t.Footnotes, noted[s.Task] = append(t.Footnotes, Footnote{Text: s.Label() + ": " + losses + "."}), true
		}
	}
	return t
}

// losses lists the questions that were lost other than by a wrong answer.
func (s Score) losses() string {
	part := func(n *int, what string) string {
		if orZero(n) == 0 {
			return ""
		}
		return count(*n) + " " + what
	}
	return join(", ", part(s.NoAnswer, "with no answer found"), part(s.CutOff, "cut off at the token limit"),
		part(s.OnlyThinking, "with only thinking"), part(s.Failed, "failed and left out"))
}
