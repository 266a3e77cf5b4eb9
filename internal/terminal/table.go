package terminal

import (
	"strings"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// A tableLine is a line of a table before its cells are padded.
type tableLine struct {
	cells []string
	marks string
}

// table prints a table, and its footnotes under it.
func (p *page) table(t figure.Table) {
	lines := headerLines(t.Columns)
	for _, row := range t.Rows {
		lines = append(lines, rowLine(row))
	}
	widths := make([]int, len(t.Columns))
	for _, line := range lines {
		for i, cell := range line.cells {
			widths[i] = max(widths[i], cellWidth(cell))
		}
	}
	for _, line := range lines {
		if line.isEmpty() {
			continue
		}
		padded := make([]string, len(line.cells))
		for i, cell := range line.cells {
			padded[i] = pad(cell, widths[i], t.Columns[i])
		}
		p.line("  " + strings.Join(padded, "  ") + " " + bracketed(line.marks))
	}
	for _, footnote := range t.Footnotes {
		p.line("  " + bracketed(footnote.Mark) + footnote.Text)
	}
}

// headerLines spreads the labels over two lines, which keeps the SLO table narrower.
func headerLines(columns []results.Column) []tableLine {
	var above, below tableLine
	for _, column := range columns {
		firstWord, rest, hasSpace := strings.Cut(column.Label, " ")
		if hasSpace && column.Unit != "share" {
			above.cells = append(above.cells, firstWord)
			below.cells = append(below.cells, rest)
		} else {
			above.cells = append(above.cells, "")
			below.cells = append(below.cells, column.Label)
		}
	}
	return []tableLine{above, below}
}

func rowLine(row figure.Row) tableLine {
	line := tableLine{marks: row.Marks}
	for _, cell := range row.Cells {
		line.cells = append(line.cells, Clean(cell.Text))
	}
	return line
}

func (l tableLine) isEmpty() bool { return strings.Join(l.cells, "") == "" }

// pad aligns text to the left and figures to the right.
func pad(cell string, width int, column results.Column) string {
	padding := strings.Repeat(" ", width-cellWidth(cell))
	if column.Type == results.TypeString {
		return cell + padding
	}
	return padding + cell
}

func bracketed(marks string) string {
	if marks == "" {
		return ""
	}
	return "[" + marks + "] "
}
