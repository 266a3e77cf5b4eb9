// Package scorer grades a reply against a question's key.
package scorer

import (
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/results"
	"infercard/internal/task"
)

// Version names the rules that a task is scored by. Raise it when a scorer is meant to accept something else:
// scores of different versions never rank together, and private tasks are asked again.
func Version(t *task.Task) int {
	if t.HasScorer(task.ToolSchema) {
		return 2
	}
	return 1
}

// Revision rises whenever a reply could get another verdict by the same rules, as when a misreading is mended.
// Scores still rank together, and check does not hold their stored verdicts to another revision's.
const Revision = results.ScorerRevision

// Key is what a question's replies are graded against.
type Key struct {
	ID string
	// Tools is the JSON list that the question offers, as its file has it.
	Tools string
	// Gold is the right answer; for a question with options, its letter.
	Gold    string
	Options []string
	Row     dataset.Row

	instructions *instructions // shared by the question's IFEval metrics
}

// Verdict is one metric's reading of one reply.
type Verdict struct {
	Extracted string
	Found     bool
	// Correct has one entry, or one for each instruction, or none where the metric does not apply.
	Correct []bool
	// Why says what is wrong with the reply. It may be empty.
	Why string
	// Err is why the reply could not be graded.
	Err error
}

// A Reply is a model's final text, and its tool calls.
type Reply struct {
	Text  string
	Calls []results.ToolCall
}

func verdict(extracted string, correct bool) Verdict {
	return Verdict{Extracted: extracted, Found: true, Correct: []bool{correct}}
}

func notFound() Verdict { return Verdict{Correct: []bool{false}} }

// A Grader grades replies to one question.
type Grader func(Reply) Verdict

// A Scorer makes a question's Grader, or says why its key cannot be used.
type Scorer func(*Key) (Grader, error)

// New returns the scorer of one of the task's metrics, whose settings the task has checked.
func New(t *task.Task, metric task.Metric) Scorer {
	kinds := map[string]Scorer{
		"number": number,
		"choice": choice,
		"exact":  exact,
		"maths":  equivalent,
		"math":   equivalent,

		task.Pattern:    newPattern(metric),
		task.IFEval:     newIFEval(metric),
		task.BFCL:       berkeley,
		task.ToolCall:   sameCalls,
		task.ToolSchema: validCalls,
		task.Command:    program{words: metric.Command, dir: t.Dir}.scorer,

		results.NeedleScorer: holdsNumber,
		results.DriftScorer:  noVerdict,
	}
	return kinds[strings.ToLower(metric.Scorer)]
}

// noVerdict is for replies that are only recorded.
func noVerdict(*Key) (Grader, error) {
	return func(Reply) Verdict { return Verdict{Found: true, Correct: []bool{}} }, nil
}

// ends keeps the first and last 32 KiB of a runaway reply, where an answer would be, so that reading it stays quick.
func ends(reply string) string {
	const kept = 32 << 10
	if len(reply) <= 2*kept {
		return reply
	}
	return reply[:kept] + "\n" + reply[len(reply)-kept:]
}
