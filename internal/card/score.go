package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// A Score is a stored score, with how much of its task it covers.
type Score struct {
	results.Score
	IsPartial    bool `json:"partial" doc:"The score covers less than the whole task."`
	IsIncomplete bool `json:"incomplete" doc:"Some question that was to be asked has no verdict."`

	Low  *float64 `json:"low_95" unit:"share" doc:"The low end of the score's 95% interval: Wilson's or, with several samples, Student's over questions."`
	High *float64 `json:"high_95" unit:"share" doc:"Its high end."`
	USD  *float64 `json:"usd" label:"Cost" unit:"USD" doc:"What the task's replies cost: their tokens on an API, or their time on a machine."`
}

func newScore(stored results.Score) Score {
	s := Score{Score: stored, IsPartial: stored.Partial(), IsIncomplete: stored.Incomplete()}
	questions := results.OrZero(s.N)
	if s.AppliesTo != nil {
		questions = *s.AppliesTo / s.SampleCount()
	}
	if stored.Score == nil || s.Stderr == nil || questions < 2 {
		return s
	}
	low, high := summary.Wilson(*stored.Score, questions)
	if s.SampleCount() > 1 && !s.isUnanimous() {
		reach := summary.Student95(questions-1) * *s.Stderr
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

// intervalText is for the scores whose standard error would mislead, as they rest on few questions.
func (s Score) intervalText() string {
	if s.Low == nil || *s.N >= fewQuestions {
		return Dash
	}
	return Format("share", *s.Low) + " to " + Format("share", *s.High)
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
	questions := cmp.Or(s.AppliesTo, s.N)
	if questions == nil {
		return nil
	}
	return new(1 / float64(*questions+1))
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
	case s.AppliesTo != nil && s.Called != nil:
		return count(*s.AppliesTo) + " with a call"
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
	intervalColumn = results.Column{
		Label: "95% interval",
		Type:  results.TypeFloat,
		Doc:   "Where the score on all such questions likely lies. It is shown for fewer than 100.",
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
	passColumn := results.ColumnNamed[Score]("pass_at_k")
	scoreColumns := columns[Score]("task_label", "metric", "score", "stderr")
	scoreColumns = append(scoreColumns, intervalColumn, passColumn, questionsColumn)
	lengthColumn := results.ColumnNamed[Score]("output_tokens_mean")
	costColumn := results.ColumnNamed[Score]("usd")
	replyColumns := []results.Column{cutOffColumn, noAnswerColumn, lengthColumn, costColumn, thinkingColumn}
	t := Table{Columns: slices.Concat(scoreColumns, replyColumns)}

	seen := map[string]bool{}
	for _, s := range c.Scores {
		if s.Subject != "" || s.IsBy(results.DriftScorer) {
			continue
		}
		scoreTexts := []string{s.Label(), s.MetricText(), s.columnText("score"), s.marginCell()}
		scoreTexts = append(scoreTexts, s.intervalText(), Text(passColumn, &s), s.Coverage())
		replyTexts := make([]string, len(replyColumns))
		if !seen[s.Task] {
			seen[s.Task] = true
			replyTexts = []string{
				s.shareOf(s.CutOff),
				s.shareOf(s.NoAnswer),
				Text(lengthColumn, &s),
				Text(costColumn, &s),
				s.thinking(c.Run.Thinking),
			}
			if caveats := s.caveats(c.Run.Engine); caveats != "" {
				t.Footnotes = append(t.Footnotes, Footnote{Text: s.Label() + ": " + caveats + "."})
			}
		}
		texts := slices.Concat(scoreTexts, replyTexts)
		t.Rows = append(t.Rows, rowOf(texts...))
	}
	t.dropIfEmpty(intervalColumn.Label)
	t.dropIfEmpty(passColumn.Label)
	t.dropIfEmpty(costColumn.Label)
	return t
}

// Subjects is the table of headline scores by subject.
func (c Card) Subjects() Table {
	t := Table{Columns: append(columns[Score]("task_label", "subject", "score", "stderr"), questionsColumn)}
	for _, s := range c.Scores {
		if s.Subject != "" && !s.IsBy(results.NeedleScorer) {
			row := rowOf(s.Label(), s.Subject, s.columnText("score"), s.marginCell(), s.Coverage())
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func (s Score) columnText(name string) string { return Text(results.ColumnNamed[Score](name), &s) }

// shareOf prints a count as a share of the replies.
func (s Score) shareOf(n *int) string {
	if n == nil || results.OrZero(s.N) == 0 {
		return Dash
	}
	return Format("share", float64(*n)/float64(*s.N*s.SampleCount()))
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

var toolParserFlags = map[string]string{
	"vllm":      "--enable-auto-tool-choice and --tool-call-parser",
	"sglang":    "--tool-call-parser",
	"llama.cpp": "--jinja, and that the chat template has tools",
	"trtllm":    "--tool_parser",
	"ollama":    "that the model's template has tools",
}

// caveats lists what makes the score say less than it seems to.
func (s Score) caveats(engine string) string {
	var caveats []string
	if s.Called != nil && *s.Called == 0 {
		remedy := cmp.Or(toolParserFlags[engine], "its tool parser (in vLLM and SGLang, --tool-call-parser)")
		const caveat = "no reply called a tool, so the model cannot, or the server does not parse its calls: check "
		caveats = append(caveats, caveat+remedy)
	}
	if s.TooLong != nil {
		caveats = append(caveats, count(*s.TooLong)+" too long for the server's context, and counted as not right")
	}
	if s.PromptCut != nil {
		caveats = append(caveats, "the server cut "+plural(*s.PromptCut, "prompt")+" short, counted as not right")
	}
	if s.SampleCount() > 1 && AskingOfScore(s.Score)["temperature"] == "0" {
		caveats = append(caveats, "its samples are at temperature 0, and so all but copies")
	}
	if n := results.OrZero(s.Failed); n > 0 {
		caveats = append(caveats, count(n)+" failed and left out")
	}
	if n := results.OrZero(s.OnlyThinking); n > 0 {
		const caveat = "%s finished with only thinking, which may be a fault of the server's reasoning parser"
		caveats = append(caveats, fmt.Sprintf(caveat, count(n)))
	}
	unanswered := float64(results.OrZero(s.NoAnswer))
	graded := float64(results.OrZero(s.N) * s.SampleCount())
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
