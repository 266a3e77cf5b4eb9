package collect

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"infercard/collect/internal/spend"
	"infercard/internal/figure"
	"infercard/internal/plan"
	"infercard/internal/redact"
)

// DryRun says what each pair has left to do, whether it fits its GPUs, and what collect would refuse.
func DryRun(ctx context.Context, pairs []plan.Pair, options Options) string {
	var text strings.Builder
	for _, pair := range pairs {
		if !pair.HasWork() {
			fmt.Fprintf(&text, "%s: skipped, %s\n\n", cmp.Or(pair.Name, pair.URL), whySkipped(pair))
		}
	}
	forecasts, mistakes := Foresee(ctx, pairs, options)
	fitLines := describeFits(ctx, forecasts, options)
	var total time.Duration
	var dollars float64
	running, unpriced, unchecked := 0, 0, 0
	guesses := "These are guesses"
	for i, f := range forecasts {
		pair := f.Pair
		name := cmp.Or(pair.Name, pair.URL)
		if f.FinishedFor != "" {
			fmt.Fprintf(&text, "%s: %s\n%s\n", name, f.Standing(), describeWork(pair))
			if !f.Finished {
				unchecked++
			}
			continue
		}
		fmt.Fprintf(&text, "%s: %s", name, roughTime(f.Time))
		if f.Begun {
			text.WriteString(" left")
		}
		if f.FittedTo != "" {
			fmt.Fprintf(&text, " (from a fit to %s)", f.FittedTo)
			guesses = "Times without a fit are guesses"
		}
		switch {
		case pair.TokenPrice.IsSet():
			fmt.Fprintf(&text, ", %s by the token, %s", usd(f.Bill), budgetRemark(f.Bill, pair.Budget))
			if before := spend.Peek(accountPath(pair, options)); before > 0 && !pair.RenewsBudget {
				fmt.Fprintf(&text, "; earlier work spent up to %s of that", usd(before))
			}
			dollars += f.Bill
		case pair.Hardware.Price != nil:
			cost := *pair.Hardware.Price * f.Time.Hours()
			fmt.Fprintf(&text, ", $%.2f", cost)
			dollars += cost
		default:
			unpriced++
		}
		fmt.Fprintf(&text, "\n%s%s\n", describeWork(pair), fitLines[i])
		total += f.Time
		running++
	}
	for _, mistake := range mistakes {
		fmt.Fprintf(&text, "To mend before measuring: %v\n\n", mistake)
	}
	switch {
	case running == 0 && unchecked > 0:
		return text.String() + figure.Plural(unchecked, "pair") + " to check against the server."
	case running == 0:
		return text.String() + "Nothing is left to measure."
	}
	fmt.Fprintf(&text, "%s, %s", figure.Plural(running, "pair"), roughTime(total))
	if unpriced < running {
		fmt.Fprintf(&text, " and $%.2f", dollars)
	}
	if unpriced > 0 {
		fmt.Fprintf(&text, " (%d with no price)", unpriced)
	}
	return text.String() + ". " + guesses + " for a mid-sized model on a data-centre GPU, for the work that is left."
}

func budgetRemark(cost, budget float64) string {
	switch {
	case budget == 0:
		return "and it needs a budget"
	case cost > budget:
		return "so the budget of " + usd(budget) + " may stop it first"
	}
	return "against a budget of " + usd(budget)
}

func describeWork(pair plan.Pair) string {
	text := "  attach:   " + pair.URL + "\n"
	if pair.Server.Launched {
		text = "  launch:   " + launchCommand(pair.Server, redact.New("")) + "\n"
	}
	var profiles, tasks []string
	for _, profile := range pair.Profiles {
		profiles = append(profiles, profile.Name)
	}
	for _, task := range pair.Tasks {
		tasks = append(tasks, task.Name)
	}
	if len(profiles) > 0 {
		text += "  profiles: " + strings.Join(profiles, ", ") + "\n"
	}
	for _, tuning := range pair.Tunings {
		text += fmt.Sprintf("  tune:     %s, for %s\n", figure.Plural(len(tuning.Candidates), "setting"), tuning.Goal)
	}
	if len(tasks) > 0 {
		text += "  tasks:    " + strings.Join(tasks, ", ") + "\n"
	}
	return text
}
