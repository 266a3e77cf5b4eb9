package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	return slices.DeleteFunc(slices.Clone(c.Scores), func(s Score) bool {
		isMain := s.Headline && s.Subject == ""
		return !isMain || s.Score.Score == nil
	})
}

// Label is the task's name for readers.
func (s Score) Label() string { return cmp.Or(s.TaskLabel, s.Task) }

// isUnanimous is true where every answer was right, or none. The formula then gives a standard error of 0.
func (s Score) isUnanimous() bool { return s.Stderr != nil && *s.Stderr == 0 }

// Margin is the ± that a reader sees, or nil. It is the standard error, unless that would claim certainty:
// then it is the width of Wilson's interval at one standard error.
func (s Score) Margin() *float64 {
	if !s.isUnanimous() {
		return s.Stderr
	}
	if s.N == nil {
		return nil
	}
	return new(1 / float64(*s.N+1))
}

// MarginText prints the margin in percent, with no sign, and never as 0.0.
func (s Score) MarginText() string { return strings.TrimSuffix(s.marginCell(), "%") }

func (s Score) marginCell() string {
	margin := s.Margin()
	if margin == nil {
		return Dash
	}
	return Format("share", *margin)
}

// Coverage says how many questions the score rests on: "1,319" or "10 of 1,319 (partial)".
func (s Score) Coverage() string {
	switch {
	case s.N == nil:
		return Dash
	case s.IsIncomplete:
		total := cmp.Or(s.NTotal, s.NPlanned)
		return fmt.Sprintf("%s of %s (incomplete)", count(*s.N), count(*total))
	case s.IsPartial:
		return fmt.Sprintf("%s of %s (partial)", count(*s.N), count(*s.NTotal))
	}
	return count(*s.N)
}

// manyUnanswered is the share with no answer found above which a score says more of format than of skill.
const manyUnanswered = 0.2

// These columns of the accuracy tables are not stored, but worked out from those that are.
var (
	questionsColumn = results.Column{
		Label: "Questions",
		Type:  results.TypeInt,
		Doc:   "Questions graded.",
	}
	cutOffColumn = results.Column{
		Label: "Cut off",
		Type:  results.TypeFloat,
		Doc:   "The share of replies that reached the token limit.",
	}
	noAnswerColumn = results.Column{
		Label: "No answer",
		Type:  results.TypeFloat,
		Doc:   "The share of replies that finished with no answer that the headline metric could find.",
	}
	thinkingColumn = results.Column{
		Label: "Thinking",
		Type:  results.TypeString,
		Doc:   "The mode that was asked for, and the share of replies that held thinking. Thinking is never graded.",
	}
)

// Accuracy is the table of whole-task scores. What concerns a task's replies stands on its first row.
func (c Card) Accuracy() Table {
	scoreColumns := append(columns[Score]("task_label", "metric", "score", "stderr"), questionsColumn)
	lengthColumn := results.ColumnNamed[Score]("output_tokens_mean")
	replyColumns := []results.Column{cutOffColumn, noAnswerColumn, lengthColumn, thinkingColumn}
	t := Table{Columns: slices.Concat(scoreColumns, replyColumns)}

	seen := map[string]bool{}
	for _, s := range c.Scores {
		if s.Subject != "" {
			continue
		}
		scoreTexts := []string{s.Label(), s.Metric, s.columnText("score"), s.marginCell(), s.Coverage()}
		replyTexts := make([]string, len(replyColumns))
		if !seen[s.Task] {
			seen[s.Task] = true
			replyTexts = []string{
				s.shareOf(s.CutOff),
				s.shareOf(s.NoAnswer),
				Text(lengthColumn, &s),
				s.thinking(c.Run.Thinking),
			}
			if caveats := s.caveats(); caveats != "" {
				t.Footnotes = append(t.Footnotes, Footnote{Text: s.Label() + ": " + caveats + "."})
			}
		}
		texts := slices.Concat(scoreTexts, replyTexts)
		t.Rows = append(t.Rows, rowOf(texts...))
	}
	return t
}

// Subjects is the table of headline scores by subject.
func (c Card) Subjects() Table {
	t := Table{Columns: append(columns[Score]("task_label", "subject", "score", "stderr"), questionsColumn)}
	for _, s := range c.Scores {
		if s.Subject != "" {
			row := rowOf(s.Label(), s.Subject, s.columnText("score"), s.marginCell(), s.Coverage())
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func (s Score) columnText(name string) string { return Text(results.ColumnNamed[Score](name), &s) }

// shareOf prints a count as a share of the graded questions.
func (s Score) shareOf(n *int) string {
	if n == nil || results.OrZero(s.N) == 0 {
		return Dash
	}
	return Format("share", float64(*n)/float64(*s.N))
}

// thinking gives the mode that was asked for, and how many replies held thinking.
func (s Score) thinking(asked *bool) string {
	mode := cmp.Or(strings.ToLower(onOff(asked)), "default")
	switch {
	case s.Thought == nil && asked == nil:
		return Dash
	case s.Thought == nil:
		return mode
	case *s.Thought > 0:
		return mode + ", in " + s.shareOf(s.Thought)
	}
	return mode + ", none seen"
}

// caveats lists what makes the score say less than it seems to.
func (s Score) caveats() string {
	var caveats []string
	if n := results.OrZero(s.Failed); n > 0 {
		caveats = append(caveats, count(n)+" failed and left out")
	}
	if n := results.OrZero(s.OnlyThinking); n > 0 {
		const caveat = "%s finished with only thinking, which may be a fault of the server's reasoning parser"
		caveats = append(caveats, fmt.Sprintf(caveat, count(n)))
	}
	unanswered := float64(results.OrZero(s.NoAnswer))
	graded := float64(results.OrZero(s.N))
	if unanswered > manyUnanswered*graded {
		const caveat = "no answer was found in %s of replies, so the score may reflect their format"
		caveats = append(caveats, fmt.Sprintf(caveat, s.shareOf(s.NoAnswer)))
	}
	if s.isUnanimous() && s.N != nil {
		caveats = append(caveats, "every verdict is the same, which leaves no standard error, so ± is 1/(n+1)")
	}
	if caveat := s.samplingCaveat(); caveat != "" {
		caveats = append(caveats, caveat)
	}
	return strings.Join(caveats, "; ")
}
