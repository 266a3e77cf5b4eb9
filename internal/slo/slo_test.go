package slo

import (
	"strings"
	"testing"

	"infercard/internal/results"
)

func TestParse(t *testing.T) {
	if got, err := Parse("ITL_p50 = 50ms, ttft_p99=2000ms"); err != nil || got.String() != Default().String() {
		t.Errorf("got %v, %v", got, err)
	}
	_, err := Parse("tttf_p99=2s,itl_p50=50,e2e_p50=1s,e2e_p50=2s,tpot_p50=-1s")
	for _, want := range []string{`did you mean "ttft_p99"`, `itl_p50 is "50"`, "e2e_p50 is given twice", `tpot_p50 is "-1s"`} {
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
		close           bool
	}{
		"at the limits":      {new(2000.0), new(50.0), 1, 1, Pass, "", true},
		"just over":          {new(2000.1), new(10.0), 1, 0, Fail, "ttft_p99_ms", true},
		"missing":            {new(100.0), nil, 1, 0, Unknown, "", false},
		"missing and broken": {nil, new(80.0), 1, 0, Fail, "itl_p50_ms", false},
		"over 1% failed":     {new(100.0), new(10.0), 1, 2, Fail, Errors, false},
		"packed, by TPOT":    {new(100.0), new(80.0), 4, 0, Pass, "", false},
	} {
		f := results.Figures{Requests: new(100), Failed: &c.failed, TokensPerChunk: &c.perChunk}
		f.TTFT.P99, f.ITL.P50, f.TPOT.P50 = c.ttft, c.itl, new(20.0)
		if verdict, broken := Default().Judge(f); verdict != c.verdict || strings.Join(broken, ",") != c.broken || Default().NearLimit(f) != c.close {
			t.Errorf("%s: got %q, %v, close %v", name, verdict, broken, Default().NearLimit(f))
		}
	}
}

func TestCapacityOf(t *testing.T) {
	for want, points := range map[Capacity][]Point{
		{}:             {{4, Unknown}},
		{true, 16, 0}:  {{16, Pass}, {1, Pass}, {32, Unknown}},
		{true, 0, 1}:   {{1, Fail}, {4, Pass}},
		{true, 40, 44}: {{64, Fail}, {48, Pass}, {44, Fail}, {40, Pass}},
	} {
		if got := CapacityOf(points); got != want {
			t.Errorf("%v: got %+v", points, got)
		}
	}
}
