package terminal

import (
	"strings"

	"infercard/internal/card"
	"infercard/internal/results"
)

// table aligns text to the left and figures to the right.
func (p *page) table(t card.Table) {
	// Headers take two lines, which keeps the SLO table narrower.
	var above, below []string
	for _, column := range t.Columns {
		first, rest, split := strings.Cut(column.Label, " ")
		if !split || column.Unit == "share" {
			first, rest = "", column.Label
		}
		above, below = append(above, first), append(below, rest)
	}
	lines, marks := [][]string{above, below}, []string{"", ""}
	for _, row := range t.Rows {
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, Clean(cell.Text))
		}
		lines, marks = append(lines, cells), append(marks, bracketed(row.Marks))
	}
	widths := make([]int, len(t.Columns))
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = max(widths[i], cellWidth(cell))
		}
	}
	for n, cells := range lines {
		if strings.Join(cells, "") == "" {
			continue
		}
		for i, cell := range cells {
			padding := strings.Repeat(" ", widths[i]-cellWidth(cell))
			if t.Columns[i].Type == results.TypeString {
				cells[i] = cell + padding
			} else {
				cells[i] = padding + cell
			}
		}
		p.line("  " + strings.Join(cells, "  ") + " " + marks[n])
	}
	for _, footnote := range t.Footnotes {
		p.line("  " + bracketed(footnote.Mark) + footnote.Text)
	}
}

func bracketed(marks string) string {
	if marks == "" {
		return ""
	}
	return "[" + marks + "] "
}
