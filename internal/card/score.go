package card

import (
	"cmp"
	"fmt"
	"slices"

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

// HeadlineScores lists each task's main score, where it has one.
func (c Card) HeadlineScores() []Score {
	return slices.DeleteFunc(slices.Clone(c.Scores), func(s Score) bool { return !s.Headline || s.Subject != "" || s.Score.Score == nil })
}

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

// manyUnanswered is the share with no answer found above which a score says more of format than of skill.
const manyUnanswered = 0.2

// Accuracy is the table of whole-task scores. What concerns a task's replies stands on its first row.
func (c Card) Accuracy() Table {
	t := Table{Columns: append(columns[Score]("task_label", "metric", "score", "stderr"),
		results.Column{Label: "Questions", Type: results.TypeInt, Doc: "Questions graded."},
		results.Column{Label: "Cut off", Type: results.TypeFloat, Doc: "The share of replies that reached the token limit."},
		results.Column{Label: "No answer", Type: results.TypeFloat, Doc: "The share of replies that finished with no answer that the headline metric could find."},
		results.ColumnNamed[Score]("output_tokens_mean"),
		results.Column{Label: "Thinking", Type: results.TypeString, Doc: "The mode that was asked for, and the share of replies that held thinking. Thinking is never graded."})}
	seen := map[string]bool{}
	for _, s := range c.Scores {
		if s.Subject != "" {
			continue
		}
		texts := []string{s.Label(), s.Metric, Text(t.Columns[2], &s), Text(t.Columns[3], &s), s.Coverage(), "", "", "", ""}
		if !seen[s.Task] {
			copy(texts[5:], []string{s.shareOf(s.CutOff), s.shareOf(s.NoAnswer), Text(t.Columns[7], &s), s.thinking(c.Run.Thinking)})
			if doubts := s.doubts(); doubts != "" {
				t.Footnotes = append(t.Footnotes, Footnote{Text: s.Label() + ": " + doubts + "."})
			}
		}
		t.Rows, seen[s.Task] = append(t.Rows, rowOf(texts...)), true
	}
	return t
}

// Subjects is the table of headline scores by subject.
func (c Card) Subjects() Table {
	t := Table{Columns: append(columns[Score]("task_label", "subject", "score", "stderr"),
		results.Column{Label: "Questions", Type: results.TypeInt, Doc: "Questions graded."})}
	for _, s := range c.Scores {
		if s.Subject != "" {
			t.Rows = append(t.Rows, rowOf(s.Label(), s.Subject, Text(t.Columns[2], &s), Text(t.Columns[3], &s), s.Coverage()))
		}
	}
	return t
}

func rowOf(texts ...string) (row Row) {
	for _, text := range texts {
		row.Cells = append(row.Cells, Cell{Text: text})
	}
	return row
}

func (s Score) shareOf(n *int) string {
	if n == nil || results.OrZero(s.N) == 0 {
		return Dash
	}
	return Format("share", float64(*n)/float64(*s.N))
}

func (s Score) thinking(asked *bool) string {
	mode, seen := "default", "none seen"
	if asked != nil {
		mode = map[bool]string{true: "on", false: "off"}[*asked]
	}
	switch {
	case s.Thought == nil && asked == nil:
		return Dash
	case s.Thought == nil:
		return mode
	case *s.Thought > 0:
		seen = "in " + s.shareOf(s.Thought)
	}
	return mode + ", " + seen
}

// doubts lists what makes the score say less than it seems to.
func (s Score) doubts() string {
	var failed, silent, unread string
	if n := results.OrZero(s.Failed); n > 0 {
		failed = count(n) + " failed and left out"
	}
	if n := results.OrZero(s.OnlyThinking); n > 0 {
		silent = count(n) + " finished with only thinking, which may be a fault of the server's reasoning parser"
	}
	if float64(results.OrZero(s.NoAnswer)) > manyUnanswered*float64(results.OrZero(s.N)) {
		unread = "no answer was found in " + s.shareOf(s.NoAnswer) + " of replies, so the score may reflect their format"
	}
	return Join("; ", failed, silent, unread)
}
