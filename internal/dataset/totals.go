package dataset

import (
	"regexp"
	"slices"
	"strings"
)

var totalLabels = []string{"total", "totals", "grand_total", "subtotal", "sum", "average", "averages", "avg", "mean"}

// summedCell is what a row of totals holds beside its label: nothing, a number in any spelling, or a formula.
var summedCell = regexp.MustCompile(`(?i)^([-+−–—(]?\p{Sc}?[\d.,'\p{Zs}]*(e[-+]?\d+)?[%)\p{Sc}]?|n/?a|=\w+\(.*\))$`)

// IsTotalLabel reports whether the whole of a cell names a row that sums up others.
func IsTotalLabel(cell string) bool {
	bare := strings.Trim(cell, "*: ")
	return slices.Contains(totalLabels, Fold(bare))
}

// totalLabel returns the label of a row that looks like a spreadsheet's totals, or else nothing.
func totalLabel(cells []string) string {
	label := ""
	for _, cell := range cells {
		switch {
		case label == "" && cell == "":
		case label == "" && IsTotalLabel(cell):
			label = cell
		case label == "" || !summedCell.MatchString(cell):
			return ""
		}
	}
	return label
}

// A totalsFilter leaves out the rows of totals that end a table. It holds back each row that looks
// like one, until a row of data follows.
type totalsFilter struct {
	visit   func(Row) error
	started bool
	held    []labelledRow
	// seen holds the labels met so far. One that comes twice is a value of its column.
	seen []string
}

type labelledRow struct {
	row   Row
	label string
}

func (f *totalsFilter) add(row Row, label string) error {
	isNewLabel := label != "" && !slices.Contains(f.seen, Fold(label))
	if isNewLabel {
		f.seen = append(f.seen, Fold(label))
	}
	if isNewLabel && f.started {
		f.held = append(f.held, labelledRow{row: row, label: label})
		return nil
	}
	f.started = true
	for _, earlier := range f.held {
		if err := f.visit(earlier.row); err != nil {
			return err
		}
	}
	f.held = nil
	return f.visit(row)
}

func (f *totalsFilter) finish(note Note) {
	for _, last := range f.held {
		note("%s: left out the row %q, which sums up the others", last.row.Place, last.label)
	}
}
