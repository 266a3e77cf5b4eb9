// Package card assembles what a reader sees of one run: its verdicts and findings, in words and tables. It is pure.
package card

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/diagnose"
	"infercard/internal/drift"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// A Card is a run, judged and explained.
type Card struct {
	judge.Judged
	// Explained has the profiles again, each with its notes and findings.
	Explained []Profile
	// Machine is nil unless a model was fitted to the run.
	Machine *predict.Machine
	engine  diagnose.Engine
}

// Of judges a run on the given terms, and explains it by what is known of its engine.
func Of(stored results.Stored, terms judge.Terms, engine diagnose.Engine) Card {
	c := Card{Judged: judge.New(stored, terms), engine: engine}
	for _, p := range c.Profiles {
		c.Explained = append(c.Explained, explain(p, c.Run, engine))
	}
	return c
}

// Heading is a card with no figures, which still names the run.
func Heading(run results.Run, engine diagnose.Engine) Card {
	return Card{Judged: judge.Judged{Run: run}, engine: engine}
}

// Heading drops the card's figures.
func (c Card) Heading() Card { return Heading(c.Run, c.engine) }

// MarshalJSON omits no key: unknown is null, and an empty list is [].
func (c Card) MarshalJSON() ([]byte, error) {
	type lists struct {
		Profiles []Profile        `json:"profiles"`
		Holds    *int             `json:"needle_holds_tokens"`
		Scores   []judge.Score    `json:"scores"`
		Machine  *predict.Machine `json:"machine"`
	}
	run := results.MarshalRow(c.Run)
	parts := lists{Profiles: c.Explained, Scores: c.Scores, Holds: c.Needles().Holds, Machine: c.Machine}
	rest := results.MarshalRow(parts)
	// The run goes in as the first key of that object.
	rest = bytes.TrimPrefix(rest, []byte("{"))
	return slices.Concat([]byte(`{"run":`), run, []byte(","), rest), nil
}

// Title names the model and its precision.
func (c Card) Title() string {
	return figure.Join(" · ", c.ModelName(), c.Precision())
}

// ModelName is the model's name without its owner.
func (c Card) ModelName() string { return cmp.Or(withoutOwner(c.Run.Model), "Unknown model") }

// Precision is as readers write it.
func (c Card) Precision() string { return strings.ToUpper(c.Run.Precision) }

// withoutOwner shortens "owner/name" to the name. It leaves a path, or any other text, as it is.
func withoutOwner(model string) string {
	owner, name, _ := strings.Cut(model, "/")
	if owner == "" || name == "" || strings.ContainsAny(name, "/<> ") {
		return model
	}
	return name
}

// Date is the day on which the run began.
func (c Card) Date() string {
	day, _, _ := strings.Cut(c.Run.StartedAt, "T")
	return day
}

// Subtitle names the hardware, the labels, the date and any flags.
func (c Card) Subtitle() string {
	parts := []string{c.Hardware(), c.Labels(), c.Date()}
	parts = append(parts, c.Flags()...)
	return figure.Join(" · ", parts...)
}

// DriftNote is empty for a run with no greedy replies.
func (c Card) DriftNote() string {
	floor := drift.Floor(c.Greedy)
	if floor == nil {
		return ""
	}
	const note = "Greedy replies to %d prompts are recorded, to compare with another run's. " +
		"Asked twice, this deployment disagrees with itself on %s."
	return fmt.Sprintf(note, len(c.Greedy), floor.InWords())
}
