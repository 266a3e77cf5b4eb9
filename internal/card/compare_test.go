package card_test

import (
	"math"
	"strings"
	"testing"

	"infercard/internal/card"
	"infercard/internal/results"
)

func compare(a, b results.Stored) card.Comparison {
	return card.Compare(card.New(a, card.Terms{}), card.New(b, card.Terms{}))
}

func TestCompareLikeLoads(t *testing.T) {
	a := run(level(1, 10), level(8, 100))
	a.Run.Settings = `{"same":1,"seqs":8}`
	b := run(level(8, 250), level(16, 500))
	b.Run.Settings = `{"same":1,"seqs":16}`
	b.Run.Precision = "fp8"
	for i := range b.Levels {
		b.Levels[i].Profile = "renamed"
	}
	c := compare(a, b)
	precision := card.Difference{Name: "precision", B: "fp8"}
	if len(c.Settings) != 2 || c.Settings[0] != precision || c.Settings[1].Name != "seqs" {
		t.Errorf("got %v", c.Settings)
	}
	p := c.Profiles[0]
	if len(p.Levels) != 1 || p.Warnings != nil {
		t.Fatalf("got %+v", p)
	}
	ratios := p.Levels[0].Ratios
	if *ratios["ttft_p99_ms"] != 2.5 || ratios["e2e_p99_ms"] != nil {
		t.Errorf("got %+v", p)
	}
}

func TestCompareWarnsOfUnlikeLoads(t *testing.T) {
	for want, change := range map[string]func(*results.Level){
		"endpoint – against embeddings": func(l *results.Level) {
			l.Profile = "embed"
			l.Endpoint = results.Embeddings
		},
		"with 64 and 1 requests in flight": func(l *results.Level) { l.Users = new(1) },
		"64 requests in flight against 0.8": func(l *results.Level) {
			l.RequestS = new(8.5)
			l.E2E.P50 = new(98.1)
		},
		"128 output tokens against 40": func(l *results.Level) { l.OutputTokensMean = new(40.0) },
	} {
		other := level(64, 10)
		change(&other)
		pair := compare(run(level(64, 10)), run(other)).Profiles[0]
		if got := strings.Join(pair.Warnings, "\n"); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestCompareAccuracy(t *testing.T) {
	scored := func(verdicts string, shots int) results.Stored {
		score := results.Score{Task: "t", Metric: "m", Score: new(0.5), Verdicts: verdicts}
		score.Shots = shots
		stored := run()
		stored.Scores = []results.Score{score}
		return stored
	}
	for _, test := range []struct {
		a, b, verdict string
		n             int
		p             float64
	}{
		{a: "1111111110-1", b: "00000000011-", verdict: "real", n: 10, p: 22.0 / 1024},
		{a: "1111111100", b: "0000000011", verdict: "noise", n: 10, p: 112.0 / 1024},
		{a: "10", b: "10", verdict: "noise", n: 2, p: 1},
		{a: strings.Repeat("10", 3000), b: strings.Repeat("01", 3000), verdict: "noise", n: 6000, p: 1},
	} {
		got := compare(scored(test.a, 0), scored(test.b, 0)).Scores[0]
		if got.Verdict != test.verdict || *got.N != test.n || math.Abs(*got.P-test.p) > 1e-9 {
			t.Errorf("%.12s: got %s, n %d, p %v", test.a, got.Verdict, *got.N, *got.P)
		}
	}
	c := compare(scored("10", 0), scored("10", 5))
	if c.Scores != nil || !strings.Contains(c.Warnings[0], "shots") {
		t.Errorf("unlike tasks gave %+v", c)
	}
}
