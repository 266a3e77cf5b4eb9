package card

import (
	"cmp"
	"slices"
	"strings"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// intervalText is for the scores whose standard error would mislead, as they rest on few questions.
func (s score) intervalText() string {
	if s.Low == nil || *s.N >= judge.FewQuestions {
		return figure.Dash
	}
	return figure.Format("share", *s.Low) + " to " + figure.Format("share", *s.High)
}

// A score is a judged one, with its cells of the accuracy tables.
type score struct{ judge.Score }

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
func (c Card) Accuracy() figure.Table {
	passColumn := results.ColumnNamed[judge.Score]("pass_at_k")
	scoreColumns := results.ColumnsNamed[judge.Score]("task_label", "metric", "score", "stderr")
	scoreColumns = append(scoreColumns, intervalColumn, passColumn, questionsColumn)
	lengthColumn := results.ColumnNamed[judge.Score]("output_tokens_mean")
	costColumn := results.ColumnNamed[judge.Score]("usd")
	replyColumns := []results.Column{cutOffColumn, noAnswerColumn, lengthColumn, costColumn, thinkingColumn}
	t := figure.Table{Columns: slices.Concat(scoreColumns, replyColumns)}

	seen := map[string]bool{}
	for _, judged := range c.Scores {
		s := score{judged}
		if s.Subject != "" || s.IsBy(results.DriftScorer) {
			continue
		}
		scoreTexts := []string{s.Label(), s.MetricText(), s.columnText("score"), figure.OrDash("share", s.Margin())}
		scoreTexts = append(scoreTexts, s.intervalText(), figure.Text(passColumn, &s.Score), s.Coverage())
		replyTexts := make([]string, len(replyColumns))
		if !seen[s.Task] {
			seen[s.Task] = true
			replyTexts = []string{
				s.shareOf(s.CutOff),
				s.shareOf(s.NoAnswer),
				figure.Text(lengthColumn, &s.Score),
				figure.Text(costColumn, &s.Score),
				s.thinking(c.Run.Thinking),
			}
			if caveats := s.caveats(c.Run.Engine); caveats != "" {
				t.Footnotes = append(t.Footnotes, figure.Footnote{Text: s.Label() + ": " + caveats + "."})
			}
		}
		texts := slices.Concat(scoreTexts, replyTexts)
		t.Rows = append(t.Rows, figure.RowOf(texts...))
	}
	t.DropIfEmpty(intervalColumn.Label)
	t.DropIfEmpty(passColumn.Label)
	t.DropIfEmpty(costColumn.Label)
	return t
}

// Subjects is the table of headline scores by subject.
func (c Card) Subjects() figure.Table {
	stored := results.ColumnsNamed[judge.Score]("task_label", "subject", "score", "stderr")
	t := figure.Table{Columns: append(stored, questionsColumn)}
	for _, judged := range c.Scores {
		s := score{judged}
		if s.Subject != "" && !s.IsBy(results.NeedleScorer) {
			margin := figure.OrDash("share", s.Margin())
			row := figure.RowOf(s.Label(), s.Subject, s.columnText("score"), margin, s.Coverage())
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func (s score) columnText(name string) string {
	return figure.Text(results.ColumnNamed[judge.Score](name), &s.Score)
}

// shareOf prints a count as a share of the replies.
func (s score) shareOf(n *int) string {
	if n == nil || results.OrZero(s.N) == 0 {
		return figure.Dash
	}
	return figure.Format("share", float64(*n)/float64(*s.N*s.SampleCount()))
}

// thinking gives the mode that was asked for, and how many replies held thinking.
func (s score) thinking(asked *bool) string {
	mode := cmp.Or(strings.ToLower(onOff(asked)), "default")
	switch {
	case s.Thought == nil && asked == nil:
		return figure.Dash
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
func (s score) caveats(engine string) string {
	var caveats []string
	for _, doubt := range s.Doubts() {
		caveat := doubt.What + doubt.More
		if doubt.What == judge.NoToolCalled {
			remedy := cmp.Or(toolParserFlags[engine], "its tool parser (in vLLM and SGLang, --tool-call-parser)")
			caveat += ": check " + remedy
		}
		caveats = append(caveats, caveat)
	}
	if s.SampleCount() > 1 && s.Asking()["temperature"] == "0" {
		caveats = append(caveats, "its samples are at temperature 0, and so all but copies")
	}
	if n := results.OrZero(s.Failed); n > 0 {
		caveats = append(caveats, figure.Count(n)+" failed and left out")
	}
	if s.IsUnanimous() && s.N != nil {
		caveats = append(caveats, "every verdict is the same, which leaves no standard error, so ± is 1/(n+1)")
	}
	if caveat := s.samplingCaveat(); caveat != "" {
		caveats = append(caveats, caveat)
	}
	return strings.Join(caveats, "; ")
}
