package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/results"
	"infercard/internal/stats"
)

// FewQuestions is the number below which a score, or finding no difference, says next to nothing.
const FewQuestions = 100

// A Score is a stored score, with how much of its task it covers.
type Score struct {
	results.Score
	IsPartial    bool `json:"partial" doc:"The score covers less than the whole task."`
	IsIncomplete bool `json:"incomplete" doc:"Some question that was to be asked has no verdict."`

	Low  *float64 `json:"low_95" unit:"share" doc:"The low end of the score's 95% interval: Wilson's or, with several samples, Student's over questions."`
	High *float64 `json:"high_95" unit:"share" doc:"Its high end."`
	USD  *float64 `json:"usd" label:"Cost" unit:"USD" doc:"What the task's replies cost: their tokens on an API, or their time on a machine."`
}

// NewScore adds the interval.
func NewScore(stored results.Score) Score {
	s := Score{Score: stored, IsPartial: stored.Partial(), IsIncomplete: stored.Incomplete()}
	questions := results.OrZero(s.N)
	if s.AppliesTo != nil {
		questions = *s.AppliesTo / s.SampleCount()
	}
	if stored.Score == nil || s.Stderr == nil || questions < 2 {
		return s
	}
	low, high := stats.Wilson(*stored.Score, questions)
	if s.SampleCount() > 1 && !s.IsUnanimous() {
		reach := stats.Student95(questions-1) * *s.Stderr
		low = max(0, *stored.Score-reach)
		high = min(1, *stored.Score+reach)
	}
	s.Low = &low
	s.High = &high
	return s
}

// MetricText adds how many samples the score is the mean of.
func (s Score) MetricText() string {
	if s.SampleCount() == 1 {
		return s.Metric
	}
	return fmt.Sprintf("%s, avg@%d", s.Metric, s.SampleCount())
}

// MarshalJSON writes every column.
func (s Score) MarshalJSON() ([]byte, error) { return results.MarshalRow(s), nil }

// HeadlineScores lists each task's main score, where it has one.
func (j Judged) HeadlineScores() []Score {
	return slices.DeleteFunc(slices.Clone(j.Scores), func(s Score) bool {
		isMain := s.Headline && s.Subject == ""
		return !isMain || s.Score.Score == nil
	})
}

// Label is the task's name for readers.
func (s Score) Label() string { return cmp.Or(s.TaskLabel, s.Task) }

// IsUnanimous is true where every answer was right, or none. The formula then gives a standard error of 0.
func (s Score) IsUnanimous() bool { return s.Stderr != nil && *s.Stderr == 0 }

// Margin is the ± that a reader sees, or nil. It is the standard error, unless that would claim certainty:
// then it is the width of Wilson's interval at one standard error.
func (s Score) Margin() *float64 {
	if !s.IsUnanimous() {
		return s.Stderr
	}
	questions := cmp.Or(s.AppliesTo, s.N)
	if questions == nil {
		return nil
	}
	return new(1 / float64(*questions+1))
}

// MarginText prints the margin in percent, with no sign, and never as 0.0.
func (s Score) MarginText() string {
	return strings.TrimSuffix(figure.OrDash("share", s.Margin()), "%")
}

// Coverage says how many questions the score rests on: "1,319" or "10 of 1,319 (partial)".
func (s Score) Coverage() string {
	switch {
	case s.N == nil:
		return figure.Dash
	case s.AppliesTo != nil && s.Called != nil:
		return figure.Count(*s.AppliesTo) + " with a call"
	case s.IsIncomplete:
		total := cmp.Or(s.NTotal, s.NPlanned)
		return fmt.Sprintf("%s of %s (incomplete)", figure.Count(*s.N), figure.Count(*total))
	case s.IsPartial:
		return fmt.Sprintf("%s of %s (partial)", figure.Count(*s.N), figure.Count(*s.NTotal))
	}
	return figure.Count(*s.N)
}

// Whole is false for a score that may not be ranked with others.
func (s Score) Whole() bool { return !s.IsPartial && !s.IsIncomplete }

// RankScores returns the indexes of headline scores from best to worst, and each one's place.
// Scores within one another's margins are tied.
func RankScores(scores []Score) (order []int, places []Place) {
	estimates := make([]estimate, len(scores))
	for i, s := range scores {
		share := *s.Score.Score
		margin := results.OrZero(s.Margin())
		estimates[i] = estimate{rankable: s.Whole(), value: share, low: share - margin, high: share + margin}
	}
	return rankEstimates(estimates)
}
