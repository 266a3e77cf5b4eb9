package summary

import (
	"testing"

	"infercard/internal/results"
)

func TestMetricsCountOnlyWhereTheyAreOfTheLoad(t *testing.T) {
	// Ten requests of 100 tokens finish, and five more are cancelled.
	var m results.Measurement
	for range 10 {
		m.Requests.Add(results.Request{Outcome: results.OK, SentUS: 1, EndUS: 2, OutputTokens: new(100)})
	}
	for range 5 {
		m.Requests.Add(results.Request{Outcome: results.Cancelled, SentUS: 1, EndUS: 2, AskedOutput: new(100)})
	}
	for name, c := range map[string]struct {
		counter  [3]float64
		coverage float64
	}{
		"cancelled ones are not counted": {[3]float64{50, 50, 1050}, 1},
		"they are counted whole":         {[3]float64{50, 600, 1550}, 1},
		"one replica of four":            {[3]float64{0, 100, 250}, 0.25},
		"other clients":                  {[3]float64{0, 2000, 4500}, 3},
		"replicas' pages in turn":        {[3]float64{900, 100, 1900}, 0},
	} {
		m.Telemetry = nil
		for i, tokens := range c.counter {
			hits := new(float64(i))
			gauges := results.ServerGauges{OutputTokens: &tokens, Running: new(2.0)}
			gauges.CacheHits, gauges.CacheLookups = hits, hits
			m.Telemetry = append(m.Telemetry, results.Telemetry{AtUS: i, ServerGauges: gauges})
		}
		var f results.Figures
		measureTelemetry(&f, m, window{start: 0, end: 2})
		isOurs := c.coverage == 1
		if *f.MetricsCoverage != c.coverage || (f.RunningMean != nil) != isOurs || (f.CacheHitRate != nil) != isOurs {
			t.Errorf("%s: coverage %v, with %+v", name, *f.MetricsCoverage, f.Readings)
		}
	}
}

func TestAHistoryWithinOneBlockIsNoMiss(t *testing.T) {
	var requests results.Requests
	request := results.Request{Phase: results.InWindow, Outcome: results.OK, FirstUS: new(1), LastUS: new(2)}
	request.InputTokens = new(1600)
	request.IdealLeast, request.CachedTokens = new(700), new(0)
	requests.Add(request)
	request.IdealLeast, request.CachedTokens = new(1500), new(784)
	requests.Add(request)
	for block, want := range map[float64]float64{128: 0.5, 784: 0} {
		if got := *missShare(requests.All, 0, block); got != want {
			t.Errorf("blocks of %v: got %v, want %v", block, got, want)
		}
	}
}
