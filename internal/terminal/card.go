// Package terminal prints cards and progress as text.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"infercard/internal/card"
	"infercard/internal/figure"
)

// A form lays out the parts of a card or a review, as plain text or as Markdown.
type form interface {
	title(text string)
	heading(text string)
	subheading(text string)
	line(text string)
	// answer is a line that may be stressed.
	answer(text string)
	// headline is a line whose figure may be stressed.
	headline(fact card.Fact, conditions string)
	finding(text string)
	items(lines ...string)
	notes(notes []string)
	facts(facts []card.Fact)
	command(text string)
	table(t figure.Table)
	// String gives all that has been laid out.
	String() string
}

// Card prints a run's card.
func Card(w io.Writer, c card.Card) error {
	var out page
	cardPrinter{&out}.card(c)
	_, err := io.WriteString(w, out.String())
	return err
}

// Scores prints a card's accuracy alone.
func Scores(w io.Writer, c card.Card) error {
	var out page
	cardPrinter{&out}.scores(c)
	_, err := io.WriteString(w, strings.TrimPrefix(out.String(), "\n"))
	return err
}

// A cardPrinter says what a card holds, in whichever form.
type cardPrinter struct{ form }

func (p cardPrinter) card(c card.Card) {
	p.title(c.Title())
	p.line(c.Subtitle())
	p.notes(c.Notices())
	p.heading("Configuration")
	p.facts(c.Configuration())
	if c.Run.LaunchCommand != "" {
		p.heading("Launch command")
		p.command(c.Run.LaunchCommand)
	}
	if note := c.LaunchNote(); note != "" {
		p.items(note)
	}
	for _, profile := range c.Explained {
		p.profile(profile)
	}
	if lines := c.MachineLines(); lines != nil {
		p.heading("How this machine works")
		p.items(lines...)
		p.notes(c.OutlierLines())
	}
	p.scores(c)
	if c.HasCalibration() {
		p.heading("To predict a workload: infercard predict " + c.Run.RunID + " --profile chat-512-128")
	}
}

func (p cardPrinter) scores(c card.Card) {
	p.tableUnder(p.heading, "Accuracy", c.Accuracy())
	p.tableUnder(p.heading, "By subject", c.Subjects())
	needles := c.Needles()
	p.tableUnder(p.heading, "Long context: "+needles.Answer, needles.Table)
	if note := c.DriftNote(); note != "" {
		p.heading("Drift: " + note)
	}
}

func (p cardPrinter) profile(profile card.Profile) {
	p.heading(profile.Name)
	for _, headline := range profile.Headlines() {
		p.headline(headline, profile.Conditions())
	}
	p.lineIfAny(profile.Answer.Limit)
	if cause := profile.Cause(); cause != nil {
		p.finding(cause.Code + ": " + cause.Text)
	}
	p.lineIfAny(profile.Answer.Advice)
	if profile.IsMix() {
		p.lineIfAny("The mix: " + profile.Workload())
	}
	p.notes(profile.Notes)
	if len(profile.Levels) > 0 {
		p.table(profile.Table())
	}
	p.tableUnder(p.subheading, card.ByClassTitle, profile.ByClass())
	p.tableUnder(p.subheading, card.IntervalsTitle, profile.Intervals())
	p.tableUnder(p.subheading, profile.ByTurnTitle(), profile.ByTurn())
	p.tableUnder(p.subheading, "Telemetry", profile.Telemetry())
	p.tableUnder(p.subheading, profile.ByReplicaTitle(), profile.ByReplica())
	var others []string
	for _, finding := range profile.OtherFindings() {
		others = append(others, finding.Code+": "+finding.Text)
	}
	if others != nil {
		p.subheading("Other findings, which did not set the capacity")
		p.items(others...)
	}
}

func (p cardPrinter) lineIfAny(text string) {
	if text != "" {
		p.line(text)
	}
}

// tableUnder prints nothing for a table without rows.
func (p cardPrinter) tableUnder(heading func(string), title string, t figure.Table) {
	if len(t.Rows) > 0 {
		heading(title)
		p.table(t)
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

func (p *page) title(text string) { p.line(text) }

func (p *page) answer(text string) { p.line(text) }

func (p *page) heading(text string) {
	p.line("")
	p.line(text)
}

func (p *page) subheading(text string) { p.heading("  " + text) }

func (p *page) headline(fact card.Fact, conditions string) {
	p.line(fact.Label + ": " + fact.Value + " " + conditions)
}

func (p *page) finding(text string) { p.line("> " + text) }

func (p *page) items(lines ...string) {
	for _, line := range lines {
		p.line("  " + line)
	}
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.line("! " + note)
	}
}

func (p *page) facts(facts []card.Fact) {
	for _, fact := range facts {
		p.line(fmt.Sprintf("  %-18s%s", fact.Label, fact.Value))
	}
}

func (p *page) command(text string) { p.items(text) }

func (p *page) titled(title string, t figure.Table) { cardPrinter{p}.tableUnder(p.heading, title, t) }
