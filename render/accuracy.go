package render

import (
	"cmp"
	"fmt"

	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/render/internal/board"
)

// cited is a score as a load table shows it.
type cited struct {
	Score float64 `json:"score"`
	Text  string  `json:"text"`
	Note  string  `json:"note"`
	Whole bool    `json:"whole"`
}

func cite(task board.Task, run *board.Run) (cited, bool) {
	row, borrowed, found := task.For(run)
	if !found {
		return cited{}, false
	}
	var coverage, origin string
	if !row.Whole() {
		coverage = row.Score.Coverage()
	}
	if borrowed {
		origin = "from " + cmp.Or(row.Hardware(), "another setup")
		if row.Hardware() == run.Hardware() {
			origin = "from another setup"
		}
	}
	var imported string
	if row.Run.Run.Source == results.Imported && run.Run.Source != results.Imported {
		imported = results.Imported
	}
	return cited{*row.Score.Score.Score, percent(row.Score.Score.Score), card.Join(", ", coverage, origin, imported), row.Whole()}, true
}

// taskID stays the same as runs are added, so that a shared URL keeps its task.
func taskID(t board.Task) string {
	return results.Slug(t.Task) + "-" + results.Checksum(append(results.MarshalRow(t.TaskProtocol), t.Metric...))[:4]
}

func (s *site) writeAccuracy(tasks []board.Task) error {
	type table struct {
		Title, Terms string
		Simulated    bool
		Rows         []setupRow
	}
	var tables []table
	for _, task := range tasks {
		t := table{Title: task.Label(), Simulated: task.Simulated, Terms: card.Join(" · ", task.Metric, fmt.Sprint(task.Shots, "-shot"), task.Dataset)}
		for _, row := range task.Rows {
			shown := s.rowFor(row.Run, "accuracy")
			shown.Rank = rank(row.Rank, row.Tied)
			shown.Cells = []cell{{Text: percent(row.Score.Score.Score)}, {Text: percent(row.Score.Stderr)}, {Text: row.Score.Coverage()}}
			t.Rows = append(t.Rows, shown)
		}
		tables = append(tables, t)
	}
	return s.writePage("accuracy.html", page{Path: "accuracy.html", Title: "Accuracy", Description: "Each setup's scores on accuracy tasks, with standard errors.", Data: tables})
}
