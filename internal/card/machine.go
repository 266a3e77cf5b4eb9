package card

import (
	"fmt"

	"infercard/internal/figure"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// WithMachine fits the model to the run, which takes a moment. A run that it does not fit is left unexplained.
func (c Card) WithMachine() Card {
	if model, err := predict.Fit(c.Judged); err == nil {
		c.Machine = new(model.Machine())
	}
	return c
}

// MachineLines explain the fit. There are none without one.
func (c Card) MachineLines() []string {
	m := c.Machine
	if m == nil {
		return nil
	}
	const (
		speeds = "A step, which writes a token for each user, takes at least %s. " +
			"Prompts are read at about %s tokens a second."
		context = "Every %s tokens of context in flight add %s to a step."
		checked = "This is a model fitted to %s. On those that a fit left out, its median error was %s."
	)
	errors := []string{figure.Percent(*m.TPOTError) + " for TPOT", ""}
	if m.TTFTError != nil {
		errors[1] = figure.Percent(*m.TTFTError) + " for TTFT"
	}
	return []string{
		fmt.Sprintf(speeds, figure.Duration(m.StepFloorMS), figure.Fixed(figure.Digits(m.PromptTokS, 2), 0)),
		fmt.Sprintf(context, figure.Count(predict.ExplainedContext), figure.Duration(m.ContextMS)),
		fmt.Sprintf(checked, figure.Plural(m.Levels, "level"), figure.Join(" and ", errors...)),
	}
}

// outliersShown keeps the card short. Its JSON has them all.
const outliersShown = 4

// OutlierLines point out the measured levels that lie furthest from the model.
func (c Card) OutlierLines() (lines []string) {
	if c.Machine == nil || c.Run.Source == results.Predicted {
		return nil
	}
	outliers := c.Machine.Outliers
	for _, o := range outliers[:min(len(outliers), outliersShown)] {
		column := results.ColumnNamed[results.Figures](o.Column)
		measured, modelled := figure.Format(column.Unit, o.Measured), figure.Format(column.Unit, o.Modelled)
		const far = "%s at %s is far from the model: %s was %s, where the other levels suggest %s."
		lines = append(lines, fmt.Sprintf(far, o.Profile, o.Load, column.Label, measured, modelled))
	}
	if more := len(outliers) - outliersShown; more > 0 {
		lines = append(lines, "The card's JSON lists "+figure.Plural(more, "more such level")+".")
	}
	return lines
}
