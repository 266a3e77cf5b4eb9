package collect

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/terminal"
)

// DryRun lists what each pair would do, and starts nothing.
func DryRun(out io.Writer, pairs []plan.Pair) {
	var text strings.Builder
	var total time.Duration
	var dollars float64
	running, unpriced := 0, 0
	for _, pair := range pairs {
		name := cmp.Or(pair.Name, pair.URL)
		took := estimate(pair)
		if took == 0 {
			fmt.Fprintf(&text, "%s: skipped, %s\n\n", name, whySkipped(pair))
			continue
		}
		fmt.Fprintf(&text, "%s: %s", name, roughTime(took))
		if price := pair.Hardware.Price; price != nil {
			cost := *price * took.Hours()
			fmt.Fprintf(&text, ", $%.2f", cost)
			dollars += cost
		} else {
			unpriced++
		}
		fmt.Fprintf(&text, "\n%s\n", describeWork(pair))
		total += took
		running++
	}
	fmt.Fprintf(&text, "%s, %s", count(running, "pair"), roughTime(total))
	if unpriced < running {
		fmt.Fprintf(&text, " and $%.2f", dollars)
	}
	if unpriced > 0 {
		fmt.Fprintf(&text, " (%d with no price)", unpriced)
	}
	text.WriteString(". These are guesses for a mid-sized model on a data-centre GPU, starting from nothing.")
	fmt.Fprintln(out, terminal.CleanLines(text.String()))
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
	if len(tasks) > 0 {
		text += "  tasks:    " + strings.Join(tasks, ", ") + "\n"
	}
	return text
}
