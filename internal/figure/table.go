package figure

import (
	"slices"
	"strings"

	"infercard/internal/results"
)

// A Table is ready to print, on a terminal or a page.
type Table struct {
	Columns   []results.Column
	Rows      []Row
	Footnotes []Footnote
}

// A Row is a line of a table.
type Row struct {
	Cells []Cell
	// Marks are those of the footnotes that concern the row.
	Marks      string
	AtCapacity bool
}

// A Cell is a printed figure. Its verdict is Fail where it breaks a limit.
type Cell struct {
	Text, Verdict string
	// Value is the figure itself, where it is one of a level's.
	Value *float64
	// Heat is the share right, from 0 to 1, in a cell of a heat map.
	Heat *float64
}

// A Footnote concerns the rows that carry its mark.
type Footnote struct{ Mark, Text string }

// Headings are columns of one type, for a table whose figures are not a row type's.
func Headings(kind string, labels ...string) (list []results.Column) {
	for _, label := range labels {
		list = append(list, results.Column{Label: label, Type: kind})
	}
	return list
}

// RowOf has a plain cell for each text.
func RowOf(texts ...string) (row Row) {
	for _, text := range texts {
		row.Cells = append(row.Cells, Cell{Text: text})
	}
	return row
}

// DropIfEmpty removes the column of this label, if no row has a value in it.
func (t *Table) DropIfEmpty(label string) {
	i := slices.IndexFunc(t.Columns, func(column results.Column) bool { return column.Label == label })
	hasValue := func(row Row) bool { return row.Cells[i].Text != Dash && row.Cells[i].Text != "" }
	if slices.ContainsFunc(t.Rows, hasValue) {
		return
	}
	t.Columns = slices.Delete(t.Columns, i, i+1)
	for k := range t.Rows {
		t.Rows[k].Cells = slices.Delete(t.Rows[k].Cells, i, i+1)
	}
}

// Mark returns a footnote's mark, and adds the footnote if it is new.
func (t *Table) Mark(text string) string {
	for _, footnote := range t.Footnotes {
		if footnote.Text == text {
			return footnote.Mark
		}
	}
	mark := footnoteMark(len(t.Footnotes))
	t.Footnotes = append(t.Footnotes, Footnote{Mark: mark, Text: text})
	return mark
}

// footnoteMark counts from a to z, and then aa, bb and so on.
func footnoteMark(index int) string {
	const letters = 26
	letter := rune('a' + index%letters)
	return strings.Repeat(string(letter), 1+index/letters)
}
