package summary

import (
	"testing"

	"infercard/internal/results"
)

func TestAResetThatTheSumHidesGivesNoFigure(t *testing.T) {
	for name, second := range map[string][]float64{"steady": {10, 20, 30}, "restarted": {10, 0, 10}} {
		var m results.Measurement
		m.Level.WindowStartUS, m.Level.WindowEndUS = new(0), new(2_000_000)
		for i, first := range []float64{0, 100, 200} {
			for replica, tokens := range []float64{first, second[i]} {
				row := results.Telemetry{AtUS: i * 1_000_000, Replica: new(replica + 1)}
				row.Running, row.KVUse, row.OutputTokens = new(2.0), new(0.4*float64(replica+1)), &tokens
				m.Telemetry = append(m.Telemetry, row)
			}
		}
		f := Level(m)
		isRight := f.RunningMean == nil && f.ByReplica[0].Share == nil && f.MetricsMislead()
		if name == "steady" {
			isRight = *f.RunningMean == 4 && *f.KVUseMax == 0.8 && *f.ByReplica[1].Share == 0.09091
		}
		if !isRight {
			t.Errorf("%s: got %s", name, results.MarshalRow(f.Readings))
		}
	}
}
