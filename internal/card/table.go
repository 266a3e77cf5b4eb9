package card

import (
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
}

// A Footnote concerns the rows that carry its mark.
type Footnote struct{ Mark, Text string }

func columns[Row any](names ...string) []results.Column {
	found := make([]results.Column, len(names))
	for i, name := range names {
		found[i] = results.ColumnNamed[Row](name)
	}
	return found
}

func rowOf(texts ...string) (row Row) {
	for _, text := range texts {
		row.Cells = append(row.Cells, Cell{Text: text})
	}
	return row
}

// mark returns a footnote's mark, and adds the footnote if it is new.
func (t *Table) mark(text string) string {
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
