// Package scorer grades a reply against a question's key.
package scorer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/results"
)

// Version names the scoring rules. Raise it when a scorer is meant to accept something else:
// scores of different versions never rank together, and private tasks are asked again.
const Version = 1

// Revision rises whenever a reply could get another verdict by the same rules, as when a misreading is mended.
// Scores still rank together, and check does not hold their stored verdicts to another revision's.
const Revision = 1

// Config is a metric as a task file gives it.
type Config struct {
	Name   string `toml:"name"`
	Scorer string `toml:"scorer"`
	// Find is tried in order until a step finds an answer.
	Find []Step `toml:"find"`
	// Ignore is deleted, in order, from the answer and the gold before they are compared.
	Ignore     []string `toml:"ignore"`
	IgnoreCase bool     `toml:"ignore_case"`
	// Loose and EachInstruction pick one of IFEval's four readings.
	Loose           bool `toml:"loose"`
	EachInstruction bool `toml:"each_instruction"`
	// Command is the user's program, which runs in Dir.
	Command []string `toml:"command" json:",omitempty"`
	// Script is a digest of the files that the command names, since another script is another scorer.
	Script string `toml:"-" json:",omitempty"`
	Dir    string `toml:"-" json:"-"`
}

// The scorers that a task treats in a way of their own.
const (
	BFCL       = "bfcl"
	ToolCall   = "tool_call"
	ToolSchema = "tool_schema"
	Command    = "command"
)

// Is reports whether the metric has one of these scorers.
func (c Config) Is(kinds ...string) bool { return slices.Contains(kinds, strings.ToLower(c.Scorer)) }

// NeedsGold is false where a row's other columns say what is right.
func (c Config) NeedsGold() bool { return !c.Is("ifeval", ToolSchema, Command, results.DriftScorer) }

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

var kinds = map[string]func(Config) (Scorer, error){
	"pattern": newPattern,
	"ifeval":  newIFEval,
	"number":  fixed(number),
	"choice":  fixed(choice),
	"exact":   fixed(exact),
	"maths":   fixed(equivalent),
	"math":    fixed(equivalent),

	BFCL:       fixed(berkeley),
	ToolCall:   fixed(sameCalls),
	ToolSchema: fixed(validCalls),
	Command:    newCommand,

	results.NeedleScorer: fixed(holdsNumber),
	results.DriftScorer:  fixed(noVerdict),
}

// fixed is for a scorer that has no settings.
func fixed(scorer Scorer) func(Config) (Scorer, error) {
	return func(Config) (Scorer, error) { return scorer, nil }
}

// New returns the scorer that a metric names.
func New(c Config) (Scorer, error) {
	kind := strings.ToLower(c.Scorer)
	build, ok := kinds[kind]
	hasPatternSettings := len(c.Find) > 0 || len(c.Ignore) > 0 || c.IgnoreCase
	hasIFEvalSettings := c.Loose || c.EachInstruction
	switch {
	case !ok:
		suggestion := badinput.Suggest(c.Scorer, slices.Collect(maps.Keys(kinds)))
		return nil, fmt.Errorf("unknown scorer %q; %s", c.Scorer, suggestion)
	case kind != "pattern" && hasPatternSettings:
		return nil, errors.New(`find, ignore and ignore_case belong to scorer = "pattern"`)
	case kind != "ifeval" && hasIFEvalSettings:
		return nil, errors.New(`loose and each_instruction belong to scorer = "ifeval"`)
	case kind != Command && len(c.Command) > 0:
		return nil, errors.New(`command belongs to scorer = "command"`)
	}
	return build(c)
}

// noVerdict is for replies that are only recorded.
func noVerdict(*Key) (Grader, error) {
	return func(Reply) Verdict { return Verdict{Found: true, Correct: []bool{}} }, nil
}

// Letter names the option with this index.
func Letter(index int) string { return string(rune('A' + index)) }

// ends keeps the first and last 32 KiB of a runaway reply, where an answer would be, so that reading it stays quick.
func ends(reply string) string {
	const kept = 32 << 10
	if len(reply) <= 2*kept {
		return reply
	}
	return reply[:kept] + "\n" + reply[len(reply)-kept:]
}
