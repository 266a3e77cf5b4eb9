package summary

import (
	"testing"

	"infercard/internal/results"
)

func TestGaugesOfAcceptanceCountOnceTheyAreSet(t *testing.T) {
	var rows []results.Telemetry
	for i, length := range []float64{0, 2, 3} {
		row := results.Telemetry{AtUS: i}
		row.AcceptedLength = &length
		row.AcceptanceRate = new(length / 4)
		rows = append(rows, row)
	}
	got := speculationByMetrics(rows, window{start: 0, end: 2})
	if *got.Speculated != 1 || *got.AcceptedLength != 2.5 || *got.AcceptanceRate != 0.625 {
		t.Errorf("got %s", results.MarshalRow(got))
	}
	if idle := speculationByMetrics(rows[:1], window{start: 0, end: 2}); *idle.Speculated != 0 {
		t.Errorf("got %s", results.MarshalRow(idle))
	}
}
