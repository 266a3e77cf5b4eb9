package compare

import (
	"fmt"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// Answer gives the outcome in a sentence.
func (g Gate) Answer() string {
	if g.Accepted != "" {
		return "B passes, as it was accepted: " + g.Accepted
	}
	tolerance := figure.Trimmed(100*g.Tolerance, 2) + "%"
	var named []string
	for _, check := range g.Checks {
		if check.Outcome == g.Outcome {
			named = append(named, check.Subject+": "+check.Figure)
		}
	}
	switch g.Outcome {
	case GateWorse:
		return fmt.Sprintf("B is worse by more than %s and the noise, in %s.", tolerance, figure.Join("; ", named...))
	case GateMissing:
		return "B cannot be judged, for want of " + figure.Join("; ", named...) + "."
	}
	return fmt.Sprintf("B passes: nothing is worse by more than both %s and the noise.", tolerance)
}

// Table lists the checks.
func (g Gate) Table() figure.Table {
	names := figure.Headings(results.TypeString, "Of", "Figure")
	figures := figure.Headings(results.TypeFloat, "A", "B", "Change", "Noise")
	t := figure.Table{Columns: slices.Concat(names, figures, figure.Headings(results.TypeString, "Outcome"))}
	for _, c := range g.Checks {
		change := figure.Dash
		if c.Change != nil {
			change = fmt.Sprintf("%+.1f%%", 100**c.Change)
		}
		a, b := figure.OrDash(c.unit, c.A), figure.OrDash(c.unit, c.B)
		row := figure.RowOf(c.Subject, c.Figure, a, b, change, figure.OrDash("share", c.Noise), c.Outcome)
		if c.Noise == nil && !c.isExact && c.Outcome != GateMissing {
			row.Marks = t.Mark("The noise is not known, so the tolerance alone decides. Measure with --repeats 3.")
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
