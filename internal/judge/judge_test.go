package judge

import (
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/internal/slo"
)

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		ttft, itl       *float64
		perChunk        float64
		failed          int
		verdict, broken string
	}{
		"at the limits": {ttft: new(2000.0), itl: new(50.0), perChunk: 1, failed: 1, verdict: Pass},
		"just over": {
			ttft: new(2000.1), itl: new(10.0), perChunk: 1,
			verdict: Fail, broken: "ttft_p99_ms",
		},
		"missing":            {ttft: new(100.0), perChunk: 1, verdict: Unknown},
		"missing and broken": {itl: new(80.0), perChunk: 1, verdict: Fail, broken: "itl_p50_ms"},
		"over 1% failed":     {ttft: new(100.0), itl: new(10.0), failed: 2, verdict: Fail, broken: slo.Errors},
		"packed, by TPOT":    {ttft: new(100.0), itl: new(80.0), perChunk: 4, verdict: Pass},
	} {
		f := results.Figures{Requests: new(100), Failed: &c.failed, TokensPerChunk: &c.perChunk}
		f.TTFT.P99 = c.ttft
		f.ITL.P50 = c.itl
		f.TPOT.P50 = new(20.0)
		level := NewLevel([]results.Level{{Figures: f}}, slo.Default(), Price{})
		verdict, broken := level.Verdict, level.Broken
		if verdict != c.verdict || strings.Join(broken, ",") != c.broken {
			t.Errorf("%s: got %q, %v", name, verdict, broken)
		}
	}
}

func TestCapacityOf(t *testing.T) {
	for want, points := range map[Capacity][]Outcome{
		{At: -1}:                                     {{4, Unknown}},
		{Known: true, Max: 16}:                       {{16, Pass}, {1, Pass}, {32, Unknown}},
		{Known: true, FirstFail: 1, At: -1}:          {{1, Fail}, {4, Pass}},
		{Known: true, Max: 40, FirstFail: 44, At: 3}: {{64, Fail}, {48, Pass}, {44, Fail}, {40, Pass}},
	} {
		if got := CapacityOf(points); got != want {
			t.Errorf("%v: got %+v", points, got)
		}
	}
}
