package terminal

import (
	"io"

	"infercard/internal/card"
)

// Comparison prints one run against another.
func Comparison(w io.Writer, c card.Comparison) error {
	var out page
	out.line("A: " + c.A)
	out.line("B: " + c.B)
	out.notes(c.Warnings)
	if len(c.Settings) == 0 {
		out.heading("No recorded setting differs.")
	}
	out.titled("Settings that differ", c.SettingsTable())
	for _, pair := range c.Profiles {
		out.heading(pair.B + " in B, as a multiple of " + pair.A + " in A")
		out.notes(pair.Warnings)
		if len(pair.Levels) > 0 {
			out.table(pair.Table())
		}
	}
	out.titled("Accuracy", c.AccuracyTable())
	_, err := io.WriteString(w, out.String())
	return err
}
