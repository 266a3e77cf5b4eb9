package card_test

import (
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

func TestTheAnswerConcernsTheFirstLoadThatFailed(t *testing.T) {
	stored := run(level(1, 60), level(40, 1990), level(44, 2210), level(128, 30000))
	for i := range stored.Levels {
		stored.Levels[i].Start = results.Burst
	}
	stored.Levels[3].Preemptions = new(9.0)
	p := newCard(stored, judge.Terms{}).Explained[0]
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
	p := newCard(stored, judge.Terms{}).Explained[0]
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
	if peak := judge.Peak(newCard(stored, judge.Terms{}).Explained[0].Levels); *peak.Users != 2 {
		t.Errorf("the peak is at %d users", *peak.Users)
	}
}
