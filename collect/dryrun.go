package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"infercard/internal/hub"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/terminal"
)

// DryRun lists what each pair has left to do. It starts, downloads and writes nothing.
func DryRun(ctx context.Context, out io.Writer, pairs []plan.Pair, options Options) {
	offline := newPreflight(options, nil)
	offline.hub.Offline = true
	var text strings.Builder
	var total time.Duration
	var dollars float64
	running, unpriced := 0, 0
	for _, pair := range pairs {
		name := cmp.Or(pair.Name, pair.URL)
		if !pair.HasWork() {
			fmt.Fprintf(&text, "%s: skipped, %s\n\n", name, whySkipped(pair))
			continue
		}
		j := offline.jobAtHand(ctx, pair)
		earlier := guessHistory(j, options)
		took := estimate(j, earlier)
		if took == 0 {
			fmt.Fprintf(&text, "%s: finished\n%s\n", name, describeWork(pair))
			continue
		}
		fmt.Fprintf(&text, "%s: %s", name, roughTime(took))
		if earlier.continued != nil {
			text.WriteString(" left")
		}
		switch {
		case pair.TokenPrice.IsSet():
			cost := estimateBill(j, earlier)
			fmt.Fprintf(&text, ", %s by the token, %s", usd(cost), budgetRemark(cost, pair.Budget))
			dollars += cost
		case pair.Hardware.Price != nil:
			cost := *pair.Hardware.Price * took.Hours()
			fmt.Fprintf(&text, ", $%.2f", cost)
			dollars += cost
		default:
			unpriced++
		}
		fmt.Fprintf(&text, "\n%s\n", describeWork(pair))
		total += took
		running++
	}
	for _, mistake := range offline.mistakes {
		if !errors.Is(mistake, hub.ErrOffline) { // collect will download it
			fmt.Fprintf(&text, "To mend before measuring: %v\n\n", mistake)
		}
	}
	if running == 0 {
		fmt.Fprintln(out, terminal.CleanLines(text.String()+"Nothing is left to measure."))
		return
	}
	fmt.Fprintf(&text, "%s, %s", count(running, "pair"), roughTime(total))
	if unpriced < running {
		fmt.Fprintf(&text, " and $%.2f", dollars)
	}
	if unpriced > 0 {
		fmt.Fprintf(&text, " (%d with no price)", unpriced)
	}
	text.WriteString(". These are guesses for a mid-sized model on a data-centre GPU, for the work that is left.")
	fmt.Fprintln(out, terminal.CleanLines(text.String()))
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

// jobAtHand leaves out what cannot be read, as a plan is often tried before its data is in place.
func (f *preflight) jobAtHand(ctx context.Context, pair plan.Pair) job {
	j := job{pair: pair, planDigest: planDigest(pair)}
	_, err := headersOf(pair, f.options.Getenv)
	f.note(errors.Join(err, prefixed(pair.Name, checkBudget(pair))))
	j.pair.Profiles = f.loadProfiles(pair.Profiles)
	for _, task := range pair.Tasks {
		set := f.prepareTask(ctx, task, pair.Datasets)
		if set != nil {
			j.questionSets = append(j.questionSets, set)
		}
	}
	return j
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
		text += fmt.Sprintf("  tune:     %s, for %s\n", count(len(tuning.Candidates), "setting"), tuning.Goal)
	}
	if len(tasks) > 0 {
		text += "  tasks:    " + strings.Join(tasks, ", ") + "\n"
	}
	return text
}
