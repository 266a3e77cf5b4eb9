package task

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

// A Metric is one way to grade replies. Its JSON is hashed into stored scores, so a new field must be omitempty.
type Metric struct {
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
	// Command is the user's program, which runs in the task's folder.
	Command []string `toml:"command" json:",omitempty"`
	// Script is a digest of the files that the command names, since another script is another scorer.
	Script string `toml:"-" json:",omitempty"`
}

// A Step is one way to find an answer. It sets exactly one field.
type Step struct {
	// First and Last take that match of a pattern: its first group that is not empty, or else all of it.
	First string `toml:"first"`
	Last  string `toml:"last"`
	// OptionText takes the letter of the option whose text comes last in the reply.
	OptionText bool `toml:"option_text"`
}

// The scorers that a task treats in a way of their own.
const (
	Pattern    = "pattern"
	IFEval     = "ifeval"
	BFCL       = "bfcl"
	ToolCall   = "tool_call"
	ToolSchema = "tool_schema"
	Command    = "command"
)

// Scorers lists those that a metric may name. A test holds evals to it.
var Scorers = []string{
	"choice", "exact", "math", "maths", "number",
	Pattern, IFEval, BFCL, ToolCall, ToolSchema, Command, results.NeedleScorer, results.DriftScorer,
}

// Is reports whether the metric has one of these scorers.
func (m Metric) Is(kinds ...string) bool { return slices.Contains(kinds, strings.ToLower(m.Scorer)) }

// NeedsGold is false where a row's other columns say what is right.
func (m Metric) NeedsGold() bool { return !m.Is(IFEval, ToolSchema, Command, results.DriftScorer) }

func (m Metric) check() error {
	hasPatternSettings := len(m.Find) > 0 || len(m.Ignore) > 0 || m.IgnoreCase
	hasIFEvalSettings := m.Loose || m.EachInstruction
	switch {
	case !m.Is(Scorers...):
		return fmt.Errorf("unknown scorer %q; %s", m.Scorer, badinput.Suggest(m.Scorer, Scorers))
	case !m.Is(Pattern) && hasPatternSettings:
		return errors.New(`find, ignore and ignore_case belong to scorer = "pattern"`)
	case !m.Is(IFEval) && hasIFEvalSettings:
		return errors.New(`loose and each_instruction belong to scorer = "ifeval"`)
	case !m.Is(Command) && len(m.Command) > 0:
		return errors.New(`command belongs to scorer = "command"`)
	case m.Is(Command) && len(m.Command) == 0:
		return errors.New(`needs its program, such as command = ["python3", "judge.py"]`)
	case m.Is(Pattern) && len(m.Find) == 0:
		return errors.New(`scorer "pattern" needs find, such as find = [{ last = 'Answer: (\w+)' }]`)
	}
	return m.checkPatterns()
}

func (m Metric) checkPatterns() error {
	for _, step := range m.Find {
		hasOnePattern := (step.First != "") != (step.Last != "") && !step.OptionText
		if !hasOnePattern && step != (Step{OptionText: true}) {
			return errors.New("each step of find needs one of first, last and option_text")
		}
		if _, err := regexp.Compile(step.First + step.Last); err != nil {
			return fmt.Errorf("find: %w", err)
		}
	}
	for _, pattern := range m.Ignore {
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf("ignore: %w", err)
		}
	}
	return nil
}
