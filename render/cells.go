package render

import (
	"cmp"
	"fmt"
	"strings"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/results"
)

// A setupRow is a line of any table of setups.
type setupRow struct {
	Rank, Title, Href, Detail string
	// Mark says in what the row is the best of its table.
	Mark   string
	Colour int
	Flags  []string
	Cells  []cell
	Byline byline
}

// A cell is a figure, and the small print under it.
type cell struct {
	Text, Note, Class string
	// Value is the figure itself, for a spreadsheet. 0 is not known.
	Value float64
}

func figureCell(value float64) cell { return cell{Text: figure.Brief(value), Value: value} }

func dollarsCell(value float64) cell { return cell{Text: figure.Dollars(value), Value: value} }

func (s *site) rowFor(run *board.Digest, anchor string) setupRow {
	row := setupRow{
		Title:  run.Title(),
		Href:   cardPath(run.Run),
		Detail: figure.Join(" · ", run.Hardware(), run.Engine(), run.Labels(), s.index.distinctions[run.Setup]),
		Colour: s.index.colour[modelName(run.Run)],
		Flags:  run.Flags(),
	}
	if anchor != "" {
		row.Href += "#" + anchor
	}
	return row
}

func percent(share *float64) string {
	if share == nil {
		return figure.Dash
	}
	return fmt.Sprintf("%.1f", *share*100)
}

func anchorOf(result board.Result) string {
	return profileAnchor(result.Name, result.Protocol, result.Status)
}

// shape puts a workload into words.
func shape(p results.Protocol, batch int) string {
	parts := []string{lengthsInWords(p)}
	if batch > 0 {
		parts = append(parts, fmt.Sprint("batch ", batch))
	}
	if p.SharedPrefix > 0 {
		parts = append(parts, fmt.Sprint(p.SharedPrefix, " shared"))
	}
	if p.Images != "" {
		parts = append(parts, "images "+p.Images)
	}
	parts = append(parts, p.Changes, p.Endpoint, card.StartLabel(p))
	return figure.Join(", ", parts...)
}

func lengthsInWords(p results.Protocol) string {
	if p.IsMix() {
		return card.MixInWords(p, lengthsInWords)
	}
	if p.IsNatural() {
		return card.NaturalInWords(p)
	}
	if digest, isReplay := strings.CutPrefix(p.PromptSource, "replay:"); isReplay {
		return "Recorded prompts " + digest[:min(6, len(digest))]
	}
	if digest, isTrace := strings.CutPrefix(p.PromptSource, "trace:"); isTrace {
		return "Trace " + digest[:min(6, len(digest))]
	}
	if p.Turns != "" {
		return card.TurnsInWords(p) + ", " + p.Output + " out"
	}
	input := cmp.Or(p.Input, "unknown")
	if p.IsEmbedding() {
		return fmt.Sprintf("Inputs of %s tokens", input)
	}
	return fmt.Sprintf("%s tokens in, %s out", input, cmp.Or(p.Output, "unknown"))
}
