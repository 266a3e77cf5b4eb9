// Package terminal prints cards and progress as text.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"infercard/internal/card"
	"infercard/internal/figure"
)

// Card prints a run's card.
func Card(w io.Writer, c card.Card) error {
	var out page
	out.line(c.Title())
	out.line(c.Subtitle())
	out.notes(c.Notices())
	out.heading("Configuration")
	for _, fact := range c.Configuration() {
		out.line(fmt.Sprintf("  %-18s%s", fact.Label, fact.Value))
	}
	if c.Run.LaunchCommand != "" {
		out.heading("Launch command")
		out.line("  " + c.Run.LaunchCommand)
		out.lineIfAny("  ", c.LaunchNote())
	}
	for _, profile := range c.Explained {
		out.profile(profile)
	}
	if lines := c.MachineLines(); lines != nil {
		out.heading("How this machine works")
		for _, line := range lines {
			out.line("  " + line)
		}
		out.notes(c.OutlierLines())
	}
	out.scores(c)
	if c.HasCalibration() {
		out.heading("To predict a workload: infercard predict " + c.Run.RunID + " --profile chat-512-128")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Scores prints a card's accuracy alone.
func Scores(w io.Writer, c card.Card) error {
	var out page
	out.scores(c)
	_, err := io.WriteString(w, strings.TrimPrefix(out.String(), "\n"))
	return err
}

func (p *page) scores(c card.Card) {
	p.titled("Accuracy", c.Accuracy())
	p.titled("By subject", c.Subjects())
	needles := c.Needles()
	p.titled("Long context: "+needles.Answer, needles.Table)
	if note := c.DriftNote(); note != "" {
		p.heading("Drift: " + note)
	}
}

// page gathers text. All of it passes through line, which cleans it.
type page struct{ strings.Builder }

func (p *page) line(text string) { p.WriteString(strings.TrimRight(Clean(text), " ") + "\n") }

func (p *page) lineIfAny(opening, text string) {
	if text != "" {
		p.line(opening + text)
	}
}

func (p *page) heading(text string) {
	p.line("")
	p.line(text)
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.line("! " + note)
	}
}

// titled prints nothing for a table without rows.
func (p *page) titled(title string, t figure.Table) {
	if len(t.Rows) > 0 {
		p.heading(title)
		p.table(t)
	}
}

func (p *page) profile(profile card.Profile) {
	p.heading(profile.Name)
	for _, headline := range profile.Headlines() {
		p.line(headline.Label + ": " + headline.Value + " " + profile.Conditions())
	}
	p.lineIfAny("", profile.Answer.Limit)
	if cause := profile.Cause(); cause != nil {
		p.line("> " + cause.Code + ": " + cause.Text)
	}
	p.lineIfAny("", profile.Answer.Advice)
	p.notes(profile.Notes)
	if len(profile.Levels) > 0 {
		p.table(profile.Table())
	}
	p.titled("  "+card.IntervalsTitle, profile.Intervals())
	p.titled("  "+profile.ByTurnTitle(), profile.ByTurn())
	p.titled("  Telemetry", profile.Telemetry())
	if others := profile.OtherFindings(); len(others) > 0 {
		p.heading("  Other findings, which did not set the capacity")
		for _, finding := range others {
			p.line("  " + finding.Code + ": " + finding.Text)
		}
	}
}
