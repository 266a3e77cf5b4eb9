package card

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"infercard/internal/drift"
	"infercard/internal/results"
)

// theme/static/drift.js repeats the words of a comparison.

// DriftKey is equal for runs whose greedy replies are to the same prompts. It is empty for a run with none.
func (c Card) DriftKey() string {
	i := slices.IndexFunc(c.Scores, func(s Score) bool { return s.IsBy(results.DriftScorer) })
	if i < 0 || len(c.Greedy) == 0 {
		return ""
	}
	return c.Scores[i].Prompt
}

// DriftNote is empty for a run with no greedy replies.
func (c Card) DriftNote() string {
	floor := drift.Floor(c.Greedy)
	if floor == nil {
		return ""
	}
	const note = "Greedy replies to %d prompts are recorded, to compare with another run's. " +
		"Asked twice, this deployment disagrees with itself on %s."
	return fmt.Sprintf(note, len(c.Greedy), disagreementText(*floor))
}

// percentText rounds a half up, as JavaScript does.
func percentText(share float64) string {
	return new(big.Rat).SetFloat64(100*share).FloatString(1) + "%"
}

func klText(kl float64) string { return strconv.FormatFloat(kl, 'f', 4, 64) }

func disagreementText(d drift.Distance) string {
	if d.KL == nil {
		return percentText(d.Disagreement.Value) + " of characters"
	}
	return fmt.Sprintf("%s of tokens (KL %s)", percentText(d.Disagreement.Value), klText(d.KL.Value))
}

func (c *Comparison) compareDrift(a, b Card) {
	switch {
	case a.DriftKey() == "" || b.DriftKey() == "":
	case a.DriftKey() != b.DriftKey():
		c.warnOnce("Drift is not compared, as the runs differ in its prompts.")
	default:
		c.Drift = drift.Compare(a.Greedy, b.Greedy)
	}
}

func driftVerdict(d drift.Comparison) Verdict {
	opening := "The same, within the noise:"
	switch {
	case d.OtherTemplate:
		opening = "The chat templates or tokenizers differ, as the same prompts have other lengths. Mend that first:"
	case d.Differs:
		opening = "B differs from A:"
	}
	const figures = "%s they disagree on %s, and A with itself on %s."
	text := fmt.Sprintf(figures, opening, disagreementText(d.Distance), disagreementText(d.FloorA))
	return Verdict{Topic: "Drift", Text: text}
}

// DriftTable sets the distance beside each run's noise floor.
func (c Comparison) DriftTable() (t Table) {
	if c.Drift == nil {
		return t
	}
	t.Columns = append(headings(results.TypeString, "Replies"), headings(results.TypeFloat, "Disagreement", "KL")...)
	add := func(name string, d drift.Distance) {
		kl := Dash
		if d.KL != nil {
			kl = estimateText(*d.KL, klText)
		}
		t.Rows = append(t.Rows, rowOf(name, estimateText(d.Disagreement, percentText), kl))
	}
	add("B against A", c.Drift.Distance)
	add("A against itself (the noise floor)", c.Drift.FloorA)
	add("B against itself", c.Drift.FloorB)
	t.Footnotes = []Footnote{{Text: fmt.Sprintf("Over %d prompts, with 95%% intervals.", c.Drift.Prompts)}}
	return t
}

func estimateText(e drift.Estimate, text func(float64) string) string {
	return fmt.Sprintf("%s (%s to %s)", text(e.Value), text(e.Low), text(e.High))
}
