package judge

import (
	"strings"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// manyUnanswered is the share with no answer found above which a score says more of format than of skill.
const manyUnanswered = 0.2

// NoToolCalled is the doubt whose remedy depends on the engine.
const NoToolCalled = "no reply called a tool"

// A ScoreDoubt is a sign that a score measures the server's setup, and not the model.
// What goes wherever the score does, and a card adds More.
type ScoreDoubt struct{ What, More string }

// Doubts lists those of the score.
func (s Score) Doubts() (doubts []ScoreDoubt) {
	add := func(what, more string) { doubts = append(doubts, ScoreDoubt{What: what, More: more}) }
	if s.Called != nil && *s.Called == 0 {
		add(NoToolCalled, ", so the model cannot, or the server does not parse its calls")
	}
	if s.TooLong != nil {
		add(figure.Count(*s.TooLong)+" too long for the server's context", ", and counted as not right")
	}
	if s.PromptCut != nil {
		add("the server cut "+figure.Plural(*s.PromptCut, "prompt")+" short", ", counted as not right")
	}
	if n := results.OrZero(s.OnlyThinking); n > 0 {
		add(figure.Count(n)+" finished with only thinking", ", which may be a fault of the server's reasoning parser")
	}
	unanswered := float64(results.OrZero(s.NoAnswer))
	graded := float64(results.OrZero(s.N) * s.SampleCount())
	if graded > 0 && unanswered > manyUnanswered*graded {
		share := figure.Format("share", unanswered/graded)
		add("no answer was found in "+share+" of replies", ", so the score may reflect their format")
	}
	return doubts
}

// DoubtsInBrief is empty for a score that has none.
func (s Score) DoubtsInBrief() string {
	var texts []string
	for _, doubt := range s.Doubts() {
		texts = append(texts, doubt.What)
	}
	return strings.Join(texts, ", ")
}
