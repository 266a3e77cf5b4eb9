package card_test

import (
	"strings"
	"testing"

	"infercard/internal/card"
	"infercard/internal/results"
)

func TestTheAnswerConcernsTheFirstLoadThatFailed(t *testing.T) {
	stored := run(level(1, 60), level(40, 1990), level(44, 2210), level(128, 30000))
	for i := range stored.Levels {
		stored.Levels[i].Start = results.Burst
	}
	stored.Levels[3].Preemptions = new(9.0)
	p := card.New(stored, card.Terms{}).Profiles[0]
	if want := "At 44 users, p99 TTFT was 2.21 s, against a limit of 2.00 s."; p.Answer.Limit != want {
		t.Errorf("got %q", p.Answer.Limit)
	}
	cause, others := p.Cause(), p.OtherFindings()
	if cause.Code != "prefill-bound" || !strings.Contains(cause.Text, "44 users") || others[0].Code != "kv-cache-full" {
		t.Errorf("got %v, then %v", cause, others)
	}
}

func TestAProfileThatNeverFailsHasNoCause(t *testing.T) {
	stored := run(level(1, 60), level(512, 1500))
	stored.Levels[0].ITL.P50 = new(5.0)
	stored.Levels[1].ITL.P50 = new(30.0)
	p := card.New(stored, card.Terms{}).Profiles[0]
	const want = "No measured load broke the SLO. At 512 users, p99 TTFT was 1.50 s, against a limit of 2.00 s."
	if p.Answer.Limit != want || p.Cause() != nil || p.OtherFindings()[0].Code != "decode-bound" {
		t.Errorf("got %+v, %v", p.Answer, p.Findings)
	}
}

func TestThePeakLeavesOutALevelThatLostRequests(t *testing.T) {
	stored := run(level(1, 10), level(2, 9000), level(4, 9000))
	for i, tokS := range []float64{100, 200, 300} {
		stored.Levels[i].OutputTokS = &tokS
		stored.Levels[i].Requests = new(500)
		stored.Levels[i].Failed = new(4 * i)
	}
	if peak := card.Peak(card.New(stored, card.Terms{}).Profiles[0].Levels); *peak.Users != 2 {
		t.Errorf("the peak is at %d users", *peak.Users)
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
