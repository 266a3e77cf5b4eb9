package render

import (
	"cmp"
	"fmt"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/figure"
	"infercard/internal/results"
)

// nameInSentence tells a setup from the others of its model: "FP8 on 2× H100 (kv=fp8)".
func (s *site) nameInSentence(run *board.Digest, namesEngine bool) string {
	name := cmp.Or(figure.Join(" on ", run.Precision(), run.Hardware()), run.Run.Pair, "Its setup")
	if run.Run.TokenPrice.IsSet() {
		name += " API"
	}
	details := []string{run.Labels(), s.index.distinctions[run.Setup]}
	if namesEngine {
		details = append([]string{engineName(run.Run)}, details...)
	}
	if detail := figure.Join(", ", details...); detail != "" {
		return name + " (" + detail + ")"
	}
	return name
}

// engineName leaves out the version.
func engineName(run results.Run) string { return engine.Label(run.Engine) }

func caveatsOf(digest *board.Digest) (caveats []string) {
	run := digest.Run
	if digest.Unverified.Levels {
		caveats = append(caveats, "unverified, as its measuring rules are not known")
	}
	switch run.Source {
	case results.Imported:
		caveats = append(caveats, "measured by another tool")
	case results.Simulated:
		caveats = append(caveats, "simulated, and not real hardware")
	}
	if digest.IsContributed() {
		caveats = append(caveats, "measured by a contributor")
	}
	if run.TokenPrice.IsSet() {
		caveats = append(caveats, "an API, whose quota may be below your load")
	}
	if results.OrZero(run.Spot) {
		caveats = append(caveats, "the site's price is a spot price")
	}
	if digest.HasExamplePrice() {
		caveats = append(caveats, "the site's price is only an example")
	}
	return caveats
}

// rankedRowFor gives all of a board's row but its cells.
func (s *site) rankedRowFor(row board.Row) setupRow {
	shown := s.rowFor(row.Digest, anchorOf(row.Result))
	shown.Rank = row.Standing.Label()
	shown.Byline = bylineOf(row.Digest, row.Replications)
	shown.Flags = row.Flags()
	shown.Detail = figure.Join(" · ", shown.Detail, card.TokenPriceText(row.Run.TokenPrice))
	if row.Older > 0 {
		shown.Detail += fmt.Sprintf(" · %d older", row.Older)
	}
	return shown
}

func newScriptRow(row board.Row, shown setupRow) scriptRow {
	run := row.Run
	return scriptRow{
		Entry:     row.Entry,
		Title:     shown.Title,
		Detail:    shown.Detail,
		Flags:     shown.Flags,
		Model:     row.ModelName(),
		Caveats:   append(caveatsOf(row.Digest), row.Replications.Marks()...),
		Href:      shown.Href,
		Colour:    shown.Colour,
		PriceNote: priceKindAndDate(run),
		Scores:    map[string]cited{},
		Facets: map[string]string{
			"model":     modelName(run),
			"hardware":  hardwareName(run),
			"gpus":      figure.Brief(row.GPUs),
			"precision": cmp.Or(row.Precision(), figure.Dash),
			"engine":    cmp.Or(engineName(run), figure.Dash),
		},
	}
}

func priceKindAndDate(run results.Run) string {
	date := cmp.Or(run.PriceDate, "undated")
	switch {
	case run.TokenPrice.IsSet():
		return date
	case run.PricePerHour == nil:
		return ""
	case results.OrZero(run.ExamplePrice):
		return "example"
	case run.Spot == nil:
		return date
	case *run.Spot:
		return "spot, " + date
	}
	return "on demand, " + date
}
