package compare

import (
	"math"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

var steady = results.Protocol{Input: "128", Output: "128", Start: results.Steady}

func level(users int, ttftP99 float64) results.Level {
	return results.Level{
		Profile:        "chat",
		Protocol:       steady,
		Users:          &users,
		TemplateTokens: new(30),
		Figures: results.Figures{
			Requests:   new(1000),
			Failed:     new(0),
			TTFT:       results.Latency{P99: &ttftP99},
			ITL:        results.Latency{P50: new(10.0)},
			OutputTokS: new(1000.0),
		},
	}
}

func run(levels ...results.Level) results.Stored {
	return results.Stored{Run: results.Run{Status: results.Complete, Source: results.Measured}, Levels: levels}
}

func compare(a, b results.Stored) Comparison {
	return Runs(NewRun(judge.New(a, judge.Terms{})), NewRun(judge.New(b, judge.Terms{})))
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
	precision := Difference{Name: "precision", B: "fp8"}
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

func TestAComparisonOpensWithVerdicts(t *testing.T) {
	priced := func(tokS float64, levels ...results.Level) results.Stored {
		stored := run(levels...)
		stored.Run.PricePerHour = new(3.6)
		stored.Scores = []results.Score{{Task: "t", Headline: true, Score: new(0.5), Verdicts: "101010101010"}}
		for i := range stored.Levels {
			stored.Levels[i].OutputTokS = &tokS
			stored.Levels[i].ITL.P50 = new(10000 / tokS)
		}
		return stored
	}
	a := priced(1000, level(8, 100), level(12, 3000))
	b := priced(2000, level(8, 100), level(12, 200), level(16, 3000))
	var got []string
	for _, verdict := range compare(a, b).Verdicts {
		got = append(got, verdict.Text)
	}
	want := []string{
		"B holds more within the SLO: 12 users, against 8 users.",
		"B is faster: at 8 users, A gives 100 tok/s for each user and B 200.",
		"B is cheaper: within the SLO, 1M tokens cost $1.00 on A and $0.500 on B.",
		"t: 12 questions are too few to tell.",
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got %q", got)
	}
}

func TestTasksThatCouldNotTellAreNotSummedUpAsAlike(t *testing.T) {
	scored := func(verdicts ...string) (stored results.Stored) {
		for i, task := range []string{"t", "u"} {
			score := results.Score{Task: task, Headline: true, Score: new(0.5), Verdicts: verdicts[i]}
			stored.Scores = append(stored.Scores, score)
		}
		return stored
	}
	many := strings.Repeat("10", 100)
	for second, want := range map[string]string{
		many:   "No difference is shown on any of 2 tasks.",
		"1010": "t: no difference beyond chance in 200 questions. u: 4 questions are too few to tell.",
		"": "t: no difference beyond chance in 200 questions. " +
			"u: not tested, as there are no verdicts on the same questions.",
	} {
		verdicts := compare(scored(many, second), scored(many, second)).Verdicts
		if got := verdicts[len(verdicts)-1].Text; got != want {
			t.Errorf("got %q, and want %q", got, want)
		}
	}
}

func TestBIsHeldToALimitOnAFigureThatItsOwnSLOLacks(t *testing.T) {
	withP90 := func(users int, ms float64) results.Level {
		l := level(users, ms)
		l.TTFT.P90 = &ms
		return l
	}
	a := run(withP90(2, 100), withP90(8, 900))
	a.Run.SLO = "ttft_p90=700ms"
	got := compare(a, run(withP90(2, 100), withP90(8, 100))).Verdicts[0]
	if got.Ahead != "B" {
		t.Errorf("got %+v", got)
	}
}
