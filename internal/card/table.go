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

var verdictText = map[string]string{slo.Pass: "✓ pass", slo.Fail: "✕ fail", slo.Unknown: Dash}

// layout names the columns that give the load, the delays, and what the server got done.
func (p Profile) layout() (load, delays, work []string) {
	load = []string{"users"}
	delays = []string{"ttft_p95_ms", "ttft_p99_ms", "itl_p50_ms", "itl_p95_ms", "itl_p99_ms", "tpot_p99_ms", "e2e_p95_ms", "e2e_p99_ms"}
	work = []string{"output_tok_s", "tok_s_user", "tokens_per_joule", "usd_per_mtok"}
	if p.IsOpen() {
		load, delays = []string{"rate"}, []string{"ttft_p50_ms", "ttft_p99_ms", "itl_p50_ms", "tpot_p99_ms", "e2e_p99_ms"}
	}
	if p.IsEmbedding() {
		load, delays = append(load, "batch"), []string{"e2e_p50_ms", "e2e_p95_ms", "e2e_p99_ms"}
		work = []string{"inputs_s", "input_tok_s", "usd_per_mtok_input"}
	}
	return load, delays, work
}

// WorkColumns are the profile's figures of throughput and cost. The first is throughput, and the last cost.
func (p Profile) WorkColumns() []results.Column {
	_, _, work := p.layout()
	return columns[Level](work...)
}

// Telemetry is the table of what the server and its GPUs reported. It has no rows where they reported nothing.
func (p Profile) Telemetry() (t Table) {
	measured := func(names ...string) []results.Column {
		return slices.DeleteFunc(columns[Level](names...), func(column results.Column) bool {
			return !slices.ContainsFunc(p.Levels, func(l Level) bool { return column.Number(&l) != nil })
		})
	}
	reported := measured("running_mean", "waiting_mean", "kv_use_max", "preemptions", "cache_hit_rate", "gpu_util_mean", "watts")
	if len(reported) == 0 {
		return t
	}
	load, _, _ := p.layout()
	t.Columns = append(measured(append(load, "in_flight_mean")...), reported...)
	for _, level := range p.Levels {
		var texts []string
		for _, column := range t.Columns {
			texts = append(texts, Text(column, &level))
		}
		t.Rows = append(t.Rows, rowOf(texts...))
	}
	return t
}

// Table is the SLO table. A limit on a figure outside the usual columns adds its own.
func (p Profile) Table() Table {
	names, delays, work := p.layout()
	if p.IsOpen() {
		names = append(names, "request_s", "goodput_s", "backlog")
	} else if p.IsEmbedding() {
		work = append([]string{"request_s"}, work...)
	}
	for _, column := range p.JudgedColumns() {
		if !slices.Contains(delays, column.Name) {
			delays = append(delays, column.Name)
		}
	}
	t := Table{Columns: columns[Level](slices.Concat(names, delays, work, []string{"slo"})...)}
	for i := range p.Levels {
		level := &p.Levels[i]
		row := Row{AtCapacity: slices.ContainsFunc(p.reaches(), func(r MaxLoad) bool { return r.isAt(*level) })}
		for _, column := range t.Columns {
			row.Cells = append(row.Cells, level.cell(column))
		}
		for _, text := range p.remarks(*level) {
			row.Marks = Join(",", row.Marks, t.mark(text))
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
		return Cell{Text: verdictText[l.Verdict], Verdict: l.Verdict}
	case slices.Contains(l.Broken, column.Name):
		return Cell{Text(column, l), slo.Fail, column.Number(l)}
	}
	return Cell{Text: Text(column, l), Value: column.Number(l)}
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
	remarks, load := l.doubts(), l.load()
	if slices.Contains(l.Broken, slo.Behind) {
		remarks = append(remarks, "The server fell behind the arrivals and its backlog kept growing, which fails any SLO.")
	}
	if l.Rate != nil && l.GoodputSLO != "" && l.GoodputSLO != l.Limits {
		remarks = append(remarks, "Goodput was counted under another SLO ("+l.GoodputSLO+"), and is left out.")
	}
	if results.OrZero(l.Failed)+results.OrZero(l.FailedOutside) > 0 {
		failures := fmt.Sprintf("%s: %s of %s requests failed", load, count(results.OrZero(l.Failed)), count(results.OrZero(l.Requests)))
		if outside := results.OrZero(l.FailedOutside); outside > 0 {
			failures += ", and " + count(outside) + " outside the window"
		}
		remarks = append(remarks, Join(". The first said: ", failures, l.FirstError))
	}
	if l.Repeats > 1 {
		parts := []string{fmt.Sprintf("%s: median of %d repeats", load, l.Repeats)}
		for _, column := range append(p.JudgedColumns(), p.WorkColumns()[0]) {
			if span, ok := l.Spread[column.Name]; ok {
				parts = append(parts, fmt.Sprintf("%s %s to %s", column.Label, Format(column.Unit, span[0]), Format(column.Unit, span[1])))
			}
		}
		remarks = append(remarks, strings.Join(parts, "; ")+".")
	}
	return remarks
}
