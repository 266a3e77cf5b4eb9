// Package terminal prints cards and progress as text.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"infercard/internal/card"
)

// Card prints a run's card.
func Card(w io.Writer, c card.Card) error {
	var out page
	out.line(c.Title())
	out.line(c.Subtitle())
	for _, notice := range c.Notices() {
		out.line("! " + notice)
	}
	out.heading("Configuration")
	for _, fact := range c.Configuration() {
		out.line(fmt.Sprintf("  %-18s%s", fact.Label, fact.Value))
	}
	if c.Run.LaunchCommand != "" {
		out.heading("Launch command")
		out.line("  " + c.Run.LaunchCommand)
	}
	for _, profile := range c.Profiles {
		out.profile(profile)
	}
	out.scores(c)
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
	if accuracy := c.Accuracy(); len(accuracy.Rows) > 0 {
		p.heading("Accuracy")
		p.table(accuracy)
	}
	if subjects := c.Subjects(); len(subjects.Rows) > 0 {
		p.heading("By subject")
		p.table(subjects)
	}
}

// page gathers text. All of it passes through line, which cleans it.
type page struct{ strings.Builder }

func (p *page) line(text string) { p.WriteString(strings.TrimRight(Clean(text), " ") + "\n") }

func (p *page) heading(text string) {
	p.line("")
	p.line(text)
}

func (p *page) profile(profile card.Profile) {
	p.heading(profile.Name)
	if len(profile.Levels) > 0 {
		p.line("Max concurrent users: " + profile.Capacity() + " " + profile.Conditions())
	}
	for _, note := range profile.Notes {
		p.line("! " + note)
	}
	for _, finding := range profile.Findings {
		p.line("> " + finding.Code + ": " + finding.Text)
	}
	if len(profile.Levels) > 0 {
		p.table(profile.Table())
	}
}
