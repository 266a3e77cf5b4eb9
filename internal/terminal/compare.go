package terminal

import (
	"fmt"
	"io"

	"infercard/internal/compare"
)

// Comparison prints one run against another.
func Comparison(w io.Writer, c compare.Comparison) error {
	var out page
	out.line("A: " + c.A)
	out.line("B: " + c.B)
	out.line("")
	if c.Gate != nil {
		out.line(c.Gate.Answer())
		out.table(c.Gate.Table())
		out.line("")
	}
	out.verdicts(c.Verdicts)
	out.notes(c.Warnings)
	if len(c.Profiles) == 1 {
		out.notes(c.Profiles[0].Doubts)
	}
	if len(c.Settings) == 0 {
		out.heading("No recorded setting differs.")
	}
	out.titled("Settings that differ", c.SettingsTable())
	for _, pair := range c.Profiles {
		out.heading(pair.Title())
		out.lineIfAny("", pair.Capacities)
		if len(c.Profiles) > 1 {
			out.verdicts(pair.Verdicts)
			out.notes(pair.Doubts)
		}
		out.notes(pair.Warnings)
		if len(pair.Levels) > 0 {
			out.table(pair.Table())
		}
	}
	out.titled("Accuracy", c.AccuracyTable())
	out.titled("Drift", c.DriftTable())
	_, err := io.WriteString(w, out.String())
	return err
}

func (p *page) verdicts(verdicts []compare.Verdict) {
	for _, v := range verdicts {
		p.line(fmt.Sprintf("%-10s%s", v.Topic, v.Text))
	}
}

// SideBySide prints more than two runs, with the answers first.
func SideBySide(w io.Writer, s compare.SideBySide) error {
	var out page
	for _, answer := range s.Answers() {
		out.line(answer)
	}
	out.line("")
	for _, run := range s.Runs {
		out.line(run.Letter + ": " + run.ID)
	}
	out.notes(s.Warnings)
	for _, t := range s.Tables() {
		out.titled(t.Title, t.Table)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
