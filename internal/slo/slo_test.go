package slo

import (
	"strings"
	"testing"

	"infercard/internal/results"
)

func TestParse(t *testing.T) {
	got, err := Parse("ITL_p50 = 50ms, ttft_p99=2000ms")
	if err != nil || got.String() != Default().String() {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = Parse("tttf_p99=2s,itl_p50=50,e2e_p50=1s,e2e_p50=2s,tpot_p50=-1s")
	mistakes := []string{`did you mean "ttft_p99"`, `itl_p50 is "50"`, "e2e_p50 is given twice", `tpot_p50 is "-1s"`}
	for _, want := range mistakes {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		ttft, itl       *float64
		perChunk        float64
		failed          int
		verdict, broken string
		nearLimit       bool
	}{
		"at the limits": {ttft: new(2000.0), itl: new(50.0), perChunk: 1, failed: 1, verdict: Pass, nearLimit: true},
		"just over": {
			ttft: new(2000.1), itl: new(10.0), perChunk: 1,
			verdict: Fail, broken: "ttft_p99_ms", nearLimit: true,
		},
		"missing":            {ttft: new(100.0), perChunk: 1, verdict: Unknown},
		"missing and broken": {itl: new(80.0), perChunk: 1, verdict: Fail, broken: "itl_p50_ms"},
		"over 1% failed":     {ttft: new(100.0), itl: new(10.0), perChunk: 1, failed: 2, verdict: Fail, broken: Errors},
		"packed, by TPOT":    {ttft: new(100.0), itl: new(80.0), perChunk: 4, verdict: Pass},
	} {
		f := results.Figures{Requests: new(100), Failed: &c.failed, TokensPerChunk: &c.perChunk}
		f.TTFT.P99 = c.ttft
		f.ITL.P50 = c.itl
		f.TPOT.P50 = new(20.0)
		verdict, broken := Default().Judge(f)
		nearLimit := Default().NearLimit(f)
		if verdict != c.verdict || strings.Join(broken, ",") != c.broken || nearLimit != c.nearLimit {
			t.Errorf("%s: got %q, %v, near its limit %v", name, verdict, broken, nearLimit)
		}
	}
}

func TestCapacityOf(t *testing.T) {
	for want, points := range map[Capacity][]Point{
		{}:                                    {{4, Unknown}},
		{Known: true, Max: 16}:                {{16, Pass}, {1, Pass}, {32, Unknown}},
		{Known: true, FirstFail: 1}:           {{1, Fail}, {4, Pass}},
		{Known: true, Max: 40, FirstFail: 44}: {{64, Fail}, {48, Pass}, {44, Fail}, {40, Pass}},
	} {
		if got := CapacityOf(points); got != want {
			t.Errorf("%v: got %+v", points, got)
		}
	}
}
