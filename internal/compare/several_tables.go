package compare

import (
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// Answers has a line for each workload and task that is shared.
func (s SideBySide) Answers() (lines []string) {
	for _, w := range s.Workloads {
		lines = append(lines, w.Profile+": "+w.Answer)
	}
	for _, t := range s.Tasks {
		lines = append(lines, t.Label+": "+t.Answer)
	}
	if len(lines) == 0 {
		return []string{say("nothingShared")}
	}
	return lines
}

// A TitledTable is one of a side-by-side comparison's.
type TitledTable struct {
	Title string
	figure.Table
}

// Tables has the workloads, the tasks, and then the settings that differ.
func (s SideBySide) Tables() (tables []TitledTable) {
	for _, w := range s.Workloads {
		tables = append(tables, TitledTable{w.Profile, w.table()})
	}
	for _, t := range s.Tasks {
		tables = append(tables, TitledTable{t.Label, t.table()})
	}
	settings := figure.Table{Columns: figure.Headings(results.TypeString, "Setting")}
	for _, run := range s.Runs {
		settings.Columns = append(settings.Columns, figure.Headings(results.TypeString, run.Letter)...)
	}
	for _, row := range s.Settings {
		settings.Rows = append(settings.Rows, figure.RowOf(append([]string{row.Name}, row.Values...)...))
	}
	return append(tables, TitledTable{"Settings that differ", settings})
}

func (w WorkloadTable) table() figure.Table {
	load := w.kind.Capacity
	if w.AtPeak {
		load = "Peak at"
	}
	t := figure.Table{Columns: slices.Concat(
		figure.Headings(results.TypeString, "Rank", "Run"),
		figure.Headings(results.TypeFloat, "$/1M tok", load, "tok/s", "tok/s/user"),
		figure.Headings(results.TypeString, "Warnings"),
	)}
	for _, row := range w.Rows {
		tokS, speed := figure.Brief(results.OrZero(row.TokS)), figure.Brief(results.OrZero(row.Speed))
		cost := figure.Dollars(results.OrZero(row.Cost))
		t.Rows = append(t.Rows, figure.RowOf(row.Rank, row.name, cost, row.loadText, tokS, speed, row.Doubts))
	}
	return t
}

func (task TaskTable) table() figure.Table {
	t := figure.Table{Columns: slices.Concat(
		figure.Headings(results.TypeString, "Run"),
		figure.Headings(results.TypeFloat, "Score", "± stderr", "Questions"),
	)}
	for _, row := range task.Rows {
		score, margin := figure.Format("share", row.Score), figure.OrDash("share", row.score.Margin())
		t.Rows = append(t.Rows, figure.RowOf(row.name, score, margin, row.score.Coverage()))
	}
	return t
}
