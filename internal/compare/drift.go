package compare

import (
	"fmt"

	"infercard/internal/drift"
	"infercard/internal/figure"
	"infercard/internal/results"
)

func (c *Comparison) compareDrift(a, b Run) {
	switch {
	case a.Drift == "" || b.Drift == "":
	case a.Drift != b.Drift:
		c.warnOnce("Drift is not compared, as the runs differ in its prompts.")
	default:
		c.Drift = drift.Compare(a.Greedy, b.Greedy)
	}
}

func driftVerdict(d drift.Comparison) Verdict {
	opening := "driftSame"
	switch {
	case d.OtherTemplate:
		opening = "otherTemplate"
	case d.Differs:
		opening = "driftDiffers"
	}
	return Verdict{Topic: "Drift", Text: say("drift", say(opening), d.Distance.InWords(), d.FloorA.InWords())}
}

// DriftTable sets the distance beside each run's noise floor.
func (c Comparison) DriftTable() (t figure.Table) {
	if c.Drift == nil {
		return t
	}
	figures := figure.Headings(results.TypeFloat, "Disagreement", "KL")
	t.Columns = append(figure.Headings(results.TypeString, "Replies"), figures...)
	add := func(name string, d drift.Distance) {
		kl := figure.Dash
		if d.KL != nil {
			kl = estimateText(*d.KL, drift.KLText)
		}
		t.Rows = append(t.Rows, figure.RowOf(name, estimateText(d.Disagreement, figure.Percent), kl))
	}
	add(say("driftAcross"), c.Drift.Distance)
	add(say("driftFloorA"), c.Drift.FloorA)
	add(say("driftFloorB"), c.Drift.FloorB)
	t.Footnotes = []figure.Footnote{{Text: fmt.Sprintf("Over %d prompts, with 95%% intervals.", c.Drift.Prompts)}}
	return t
}

func estimateText(e drift.Estimate, text func(float64) string) string {
	return fmt.Sprintf("%s (%s to %s)", text(e.Value), text(e.Low), text(e.High))
}
