package card

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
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
type Cell struct{ Text, Verdict string }

// A Footnote concerns the rows that carry its mark.
type Footnote struct{ Mark, Text string }

func columns[Row any](names ...string) []results.Column {
	found := make([]results.Column, len(names))
	for i, name := range names {
		found[i] = results.ColumnNamed[Row](name)
	}
	return found
}

var verdictText = map[string]string{slo.Pass: "✓ pass", slo.Fail: "✕ fail", slo.Unknown: Dash}

// Table is the SLO table. A limit on a figure outside the usual columns adds its own.
func (p Profile) Table() Table {
	names := []string{"users", "ttft_p95_ms", "ttft_p99_ms", "itl_p50_ms", "itl_p95_ms", "itl_p99_ms", "tpot_p99_ms", "e2e_p95_ms", "e2e_p99_ms"}
	for _, column := range p.JudgedColumns() {
		if !slices.Contains(names, column.Name) {
			names = append(names, column.Name)
		}
	}
	t := Table{Columns: columns[Level](append(names, "output_tok_s", "tok_s_user", "tokens_per_joule", "usd_per_mtok", "slo")...)}
	capacity := p.AtCapacity()
	for i := range p.Levels {
		level := &p.Levels[i]
		row := Row{AtCapacity: level == capacity}
		for _, column := range t.Columns {
			row.Cells = append(row.Cells, level.cell(column))
		}
		for _, text := range p.remarks(*level) {
			row.Marks = join(",", row.Marks, t.mark(text))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// JudgedColumns lists the figures that some level's verdict rests on.
func (p Profile) JudgedColumns() []results.Column {
	var names []string
	for _, limit := range p.Limits {
		for _, level := range p.Levels {
			if name := limit.Column(level.Figures).Name; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return columns[Level](names...)
}

func (l *Level) cell(column results.Column) Cell {
	switch {
	case column.Name == "slo":
		return Cell{verdictText[l.Verdict], l.Verdict}
	case slices.Contains(l.Broken, column.Name):
		return Cell{Text(column, l), slo.Fail}
	}
	return Cell{Text: Text(column, l)}
}

// mark returns a footnote's mark, and adds the footnote if it is new.
func (t *Table) mark(text string) string {
	i := slices.IndexFunc(t.Footnotes, func(f Footnote) bool { return f.Text == text })
	if i < 0 {
		i = len(t.Footnotes)
		t.Footnotes = append(t.Footnotes, Footnote{strings.Repeat(string(rune('a'+i%26)), 1+i/26), text})
	}
	return t.Footnotes[i].Mark
}

// doubts puts the level's warnings into words.
func (l Level) doubts() (doubts []string) {
	for _, w := range warnings {
		if slices.Contains(l.Warnings, w.code) {
			doubts = append(doubts, w.code+": "+w.text)
		}
	}
	return doubts
}

// remarks are a level's footnotes: its warnings, its failures, and the spread of its repeats.
func (p Profile) remarks(l Level) []string {
	remarks, load := l.doubts(), users(orZero(l.Users))
	if orZero(l.Failed)+orZero(l.FailedOutside) > 0 {
		failures := fmt.Sprintf("%s: %s of %s requests failed", load, count(orZero(l.Failed)), count(orZero(l.Requests)))
		if outside := orZero(l.FailedOutside); outside > 0 {
			failures += ", and " + count(outside) + " outside the window"
		}
		remarks = append(remarks, join(". The first said: ", failures, l.FirstError))
	}
	if l.Repeats > 1 {
		parts := []string{fmt.Sprintf("%s: median of %d repeats", load, l.Repeats)}
		for _, column := range append(p.JudgedColumns(), columns[Level]("output_tok_s")...) {
			if span, ok := l.Spread[column.Name]; ok {
				parts = append(parts, fmt.Sprintf("%s %s to %s", column.Label, Format(column.Unit, span[0]), Format(column.Unit, span[1])))
			}
		}
		remarks = append(remarks, strings.Join(parts, "; ")+".")
	}
	return remarks
}
