package evals

import (
	"fmt"

	"infercard/evals/internal/generated"
	"infercard/internal/dataset"
	"infercard/internal/results"
)

// needleColumn holds a row's generated.Needle, which no file can.
const needleColumn = "needle"

var generators = map[string]func() []dataset.Row{
	results.NeedleScorer: needleRows,
	results.DriftScorer:  driftRows,
}

func needleRows() (rows []dataset.Row) {
	for _, needle := range generated.Needles() {
		fields := map[string]any{
			"id":         needle.ID(),
			"subject":    fmt.Sprintf(results.NeedleSubject, needle.K, needle.Depth),
			"question":   needle.Question(),
			"answer":     needle.Answer(),
			needleColumn: needle,
		}
		rows = append(rows, dataset.Row{Place: "needle " + needle.ID(), Fields: fields})
	}
	return rows
}

func driftRows() (rows []dataset.Row) {
	for i, prompt := range generated.OpenPrompts() {
		rows = append(rows, dataset.Row{Place: fmt.Sprint("prompt ", i), Fields: map[string]any{"question": prompt}})
	}
	return rows
}
