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

func TestALimitOnAMean(t *testing.T) {
	limits, err := Parse("tpot_mean=50ms")
	figures := results.Figures{TPOT: results.Latency{Mean: new(25.0)}}
	if err != nil || limits[0].Share() != 0 || *limits[0].Used(figures) != 0.5 {
		t.Fatalf("got %v, %v", limits, err)
	}
	figures.Stopped = "tpot_p50=1s"
	if floor := limits[0].Value(figures); floor != nil {
		t.Errorf("a stopped level has a mean of %v", *floor)
	}
}

func TestTheNearestFigureStandsIn(t *testing.T) {
	for known, want := range map[string]string{
		"ttft_mean tpot_mean":                   "ttft_mean=2s,tpot_mean=50ms",
		"ttft_mean ttft_p95 itl_mean tpot_p50":  "ttft_p95=2s,tpot_p50=50ms",
		"ttft_p99 ttft_mean itl_p50 tpot_mean":  "ttft_p99=2s,itl_p50=50ms",
		"e2e_mean e2e_p99 tpot_mean tpot_p99  ": "ttft_p99=2s,tpot_mean=50ms",
	} {
		if got := Default().With(StandInsAmong(strings.Fields(known))).String(); got != want {
			t.Errorf("among %s: got %s, want %s", known, got, want)
		}
	}
}
