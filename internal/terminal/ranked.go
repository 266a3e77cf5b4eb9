package terminal

import (
	"fmt"
	"io"

	"infercard/internal/card"
)

// Tuned prints a tuning's winner, its ranking, and the command that launches the winner.
func Tuned(w io.Writer, t card.Tuned) error {
	var out page
	out.heading(fmt.Sprintf("%s, tuned for %s on %s", t.Pair, t.Goal, t.Profile))
	out.line(t.Answer())
	out.table(t.Table())
	if t.Rows[0].Load > 0 {
		out.heading("Launch command")
		out.line("  " + t.Command)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Rankings prints several runs side by side, for each workload that they share.
func Rankings(w io.Writer, cards []card.Card) error {
	var out page
	for _, ranking := range card.Rankings(cards) {
		out.titled(ranking.Title, ranking.Table)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Table prints a table alone.
func Table(w io.Writer, t card.Table) error {
	var out page
	out.table(t)
	_, err := io.WriteString(w, out.String())
	return err
}
