package judge

import (
	"testing"

	"infercard/internal/results"
)

func TestAgreementIsEarned(t *testing.T) {
	at := func(load, tokS, ttft float64) Point {
		return Point{Load: load, TokS: tokS, Speed: 50, Scatter: leastScatter, MS: Limits{"ttft_p99": ttft}}
	}
	repeated := func(tokS float64, spread ...float64) Point {
		p := at(64, tokS, 900)
		p.Spread = spread
		return p
	}
	void := at(64, 6000, 900)
	void.Void = true
	owners := []Point{at(8, 1000, 100), at(64, 6000, 900)}
	for name, c := range map[string]struct {
		levels []Point
		want   string
	}{
		"half the throughput":      {[]Point{at(64, 3000, 900)}, Disagrees},
		"twice the throughput":     {[]Point{at(64, 12000, 900)}, Disagrees},
		"1% less":                  {[]Point{at(64, 5940, 900)}, Agrees},
		"8% less, measured once":   {[]Point{at(64, 5520, 900)}, NotKnown},
		"a load close by":          {[]Point{at(62, 5850, 900)}, Agrees},
		"no load in common":        {[]Point{at(32, 6000, 900)}, NotKnown},
		"alike at a light load":    {[]Point{at(8, 1000, 100)}, NotKnown},
		"unlike at a light load":   {[]Point{at(8, 500, 100)}, Disagrees},
		"fails far sooner":         {[]Point{at(16, 2000, 3000), at(64, 6000, 9000)}, Disagrees},
		"fails at the row's load":  {[]Point{at(8, 1000, 100), at(64, 6000, 9000)}, NotKnown},
		"a void level":             {[]Point{void}, NotKnown},
		"erratic repeats":          {[]Point{repeated(4000, 3000, 7000)}, NotKnown},
		"within its repeats' span": {[]Point{repeated(5500, 5400, 5900)}, Agrees},
	} {
		first, second := Entry{Levels: owners, Complete: true}, Entry{Levels: c.levels, Complete: true}
		view := View{Limits: Limits{"ttft_p99": 2000}}
		if got := AgreementOf(first, second, view, results.UsersLoad); got.Verdict != c.want {
			t.Errorf("%s: %+v, want %s", name, got, c.want)
		}
		second.Complete = false
		if got := AgreementOf(first, second, view, results.UsersLoad); got.Verdict != NotKnown {
			t.Errorf("%s, unfinished: %+v", name, got)
		}
	}
}

func TestAnOpenLoopsThroughputShowsNoAgreement(t *testing.T) {
	serving := func(speed float64) Entry {
		return Entry{Complete: true, Levels: []Point{{Load: 2, TokS: 256, Speed: speed, Scatter: 0.1}}}
	}
	if got := AgreementOf(serving(80), serving(40), View{}, results.RateLoad); got.Verdict != Disagrees {
		t.Errorf("half the speed at the same rate: %+v", got)
	}
}

func TestAHandfulOfRequestsShowNoDisagreement(t *testing.T) {
	for requests, want := range map[int]string{3: NotKnown, 300: Disagrees} {
		entry := func(tokS float64) Entry {
			return Entry{Complete: true, Levels: []Point{{Load: 2, TokS: tokS, Requests: requests, Scatter: 0.04}}}
		}
		if got := AgreementOf(entry(20), entry(28), View{}, results.UsersLoad); got.Verdict != want {
			t.Errorf("%d requests: %+v", requests, got)
		}
	}
}
