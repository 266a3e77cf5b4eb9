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
	a, b := run(level(1, 10), level(8, 100)), run(level(8, 250), level(16, 500))
	a.Run.Settings, b.Run.Settings, b.Run.Precision = `{"same":1,"seqs":8}`, `{"same":1,"seqs":16}`, "fp8"
	b.Levels[0].Profile, b.Levels[1].Profile = "renamed", "renamed"
	c := compare(a, b)
	if len(c.Settings) != 2 || c.Settings[0] != (card.Difference{Name: "precision", B: "fp8"}) || c.Settings[1].Name != "seqs" {
		t.Errorf("got %v", c.Settings)
	}
	if p := c.Profiles[0]; len(p.Levels) != 1 || *p.Levels[0].Ratios["ttft_p99_ms"] != 2.5 || p.Levels[0].Ratios["e2e_p99_ms"] != nil || p.Warnings != nil {
		t.Errorf("got %+v", p)
	}
}

func TestCompareWarnsOfUnlikeLoads(t *testing.T) {
	for want, change := range map[string]func(*results.Level){
		"endpoint – against embeddings":     func(l *results.Level) { l.Profile, l.Endpoint = "embed", results.Embeddings },
		"with 64 and 1 requests in flight":  func(l *results.Level) { l.Users = new(1) },
		"64 requests in flight against 0.8": func(l *results.Level) { l.RequestS, l.E2E.P50 = new(8.5), new(98.1) },
		"128 output tokens against 40":      func(l *results.Level) { l.OutputTokensMean = new(40.0) },
	} {
		other := level(64, 10)
		change(&other)
		if got := strings.Join(compare(run(level(64, 10)), run(other)).Profiles[0].Warnings, "\n"); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestCompareAccuracy(t *testing.T) {
	scored := func(verdicts string, shots int) results.Stored {
		stored := run()
		stored.Scores = []results.Score{{Task: "t", Metric: "m", Score: new(0.5), Verdicts: verdicts, TaskProtocol: results.TaskProtocol{Shots: shots}}}
		return stored
	}
	for _, test := range []struct {
		a, b, verdict string
		n             int
		p             float64
	}{
		{"1111111110-1", "00000000011-", "real", 10, 22.0 / 1024},
		{"1111111100", "0000000011", "noise", 10, 112.0 / 1024},
		{"10", "10", "noise", 2, 1},
		{strings.Repeat("10", 3000), strings.Repeat("01", 3000), "noise", 6000, 1},
	} {
		if got := compare(scored(test.a, 0), scored(test.b, 0)).Scores[0]; got.Verdict != test.verdict || *got.N != test.n || math.Abs(*got.P-test.p) > 1e-9 {
			t.Errorf("%.12s: got %s, n %d, p %v", test.a, got.Verdict, *got.N, *got.P)
		}
	}
	if c := compare(scored("10", 0), scored("10", 5)); c.Scores != nil || !strings.Contains(c.Warnings[0], "shots") {
		t.Errorf("unlike tasks gave %+v", c)
	}
}
