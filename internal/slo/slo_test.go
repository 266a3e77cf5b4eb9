package slo

import (
	"strings"
	"testing"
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
