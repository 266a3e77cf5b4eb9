// Package scorer grades a reply's final text against a question's key.
package scorer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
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
}

// NeedsGold is false where a row's other columns say what is right.
func (c Config) NeedsGold() bool { return !strings.EqualFold(c.Scorer, "ifeval") }

// Key is what a question's replies are graded against.
type Key struct {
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
	// Correct has one entry, or one for each instruction.
	Correct []bool
}

func verdict(extracted string, correct bool) Verdict {
	return Verdict{Extracted: extracted, Found: true, Correct: []bool{correct}}
}

func notFound() Verdict { return Verdict{Correct: []bool{false}} }

// A Grader grades replies to one question.
type Grader func(reply string) Verdict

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
	}
	return build(c)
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
