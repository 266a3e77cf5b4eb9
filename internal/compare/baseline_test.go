package compare

import (
	"math/rand/v2"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

func TestOverManyNightsTheGateSticksRedOnlyForARegression(t *testing.T) {
	const chains, nights, slowNights = 30, 50, 10
	// Loads close to the limit add the chance of another capacity.
	for bar, users := range map[float64][]int{0.01: {32}, 0.04: {16, 92, 96, 100, 104, 108}} {
		random := rand.New(rand.NewPCG(2, 2))
		var alarms, longest, red int
		for range chains {
			baseline := NewBaseline(nightly(random, 1, 0.03, users...), 0.05)
			isRed := func(slowdown float64) bool {
				run := nightly(random, slowdown, 0.03, users...)
				defer baseline.Add(run)
				return baseline.Gate(run).Outcome != GatePass
			}
			streak := 0
			for range nights {
				if !isRed(1) {
					streak = 0
					continue
				}
				alarms++
				streak++
				longest = max(longest, streak)
			}
			for range slowNights {
				if isRed(1.15) {
					red++
				}
			}
		}
		t.Logf("%v: %d false alarms in %d, at most %d in a row; red on %d of %d slow nights",
			users, alarms, chains*nights, longest, red, chains*slowNights)
		if float64(alarms) > bar*chains*nights || longest > 4 || red < 0.99*chains*slowNights {
			t.Errorf("that misses the bar of %v, 4 in a row and 99%%", bar)
		}
	}
}

func TestOnlyAGainThatIsShownRaisesTheBar(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for lastNight, want := range map[float64]string{0.96: GatePass, 0.92: GateWorse} {
		baseline := NewBaseline(nightly(random, 1, 0, 8), 0.05)
		baseline.Add(nightly(random, lastNight, 0, 8))
		if gate := baseline.Gate(nightly(random, 1.02, 0, 8)); gate.Outcome != want {
			t.Errorf("after %v: %s", lastNight, gate.Answer())
		}
	}
}

func TestSmallLossesAddUpEvenAfterAGain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	baseline := NewBaseline(nightly(random, 1.5, 0, 8), 0.05)
	for _, slowdown := range []float64{1, 1.04, 1.08, 1.12, 1.12} {
		run := nightly(random, slowdown, 0, 8)
		if gate := baseline.Gate(run); (gate.Outcome == GateWorse) != (slowdown > 1.1) {
			t.Errorf("at %v: %s", slowdown, gate.Answer())
		}
		baseline.Add(run)
	}
}

func TestTheGatePassesOnlyTheSameWork(t *testing.T) {
	// The levels are three repeats at 8 users, within the SLO, and three at 200, outside it.
	night := func(spoil func(*results.Stored)) judge.Judged {
		s := storedNight(rand.New(rand.NewPCG(1, 1)), 1, 0.002, 8, 200)
		s.Run.MaxLen = new(8192)
		for i := range s.Levels {
			l := &s.Levels[i]
			l.Input, l.InputTokensMean = "500", new(500.0)
			l.Output, l.OutputTokensMean, l.OutputRatio = "64", new(64.0), new(1.0)
			l.Requests, l.Failed = new(90), new(0)
		}
		s.Scores = []results.Score{{Task: "t", Headline: true, Score: new(1.0), Verdicts: "1111-"}}
		spoil(&s)
		return judge.New(s, judge.Terms{})
	}
	type stored = results.Stored
	for _, c := range []struct {
		name, want string
		spoil      func(*stored)
	}{
		{"nothing", GatePass, func(*stored) {}},
		{"one bad repeat", GateWorse, func(s *stored) { *s.Levels[1].ITL.P50 *= 1.5 }},
		{"errors outside the SLO", GateWorse, func(s *stored) { s.Levels[4].Failed = new(20) }},
		{"a smaller context", GateWorse, func(s *stored) { s.Run.MaxLen = new(4096) }},
		{"short replies once", GateMissing, func(s *stored) { s.Levels[2].OutputRatio = new(0.3) }},
		{"cut prompts", GateMissing, func(s *stored) { s.Levels[0].InputTokensMean = new(256.0) }},
		{"other questions", GateMissing, func(s *stored) { s.Scores[0].Verdicts = "-1111" }},
		{"too few to tell", GateMissing, func(s *stored) { s.Scores[0].Verdicts = "0000-" }},
		{"cache hits", GateMissing, func(s *stored) { s.Levels[0].CachedTokensMean = new(400.0) }},
		{"slow and failed", GateMissing, func(s *stored) { *s.Levels[1].ITL.P50 *= 2; s.Run.Status = results.Failed }},
	} {
		if gate := NewGate(night(func(*stored) {}), night(c.spoil), 0.05); gate.Outcome != c.want {
			t.Errorf("%s: %s", c.name, gate.Answer())
		}
	}
}

func TestTheGateSeesNeedlesAndDrift(t *testing.T) {
	needles := func(at8K float64) judge.Judged {
		s := storedNight(rand.New(rand.NewPCG(1, 1)), 1, 0, 8)
		for subject, share := range map[string]float64{"2K at 50%": 1, "8K at 50%": at8K} {
			score := results.Score{Task: "needle", Subject: subject, Score: &share, N: new(10)}
			score.Scorer = results.NeedleScorer + ":x"
			s.Scores = append(s.Scores, score)
		}
		return judge.New(s, judge.Terms{})
	}
	replies := func(text, verdicts string) judge.Judged {
		score := results.Score{Task: "drift", Verdicts: verdicts}
		score.Scorer, score.Prompt = results.DriftScorer+":x", "p"
		s := results.Stored{Run: results.Run{Status: results.Complete}, Scores: []results.Score{score}}
		for i := range 2 * len(verdicts) {
			sample := results.Sample{Task: "drift", ID: string(rune('a' + i/2)), Index: i / 2, Attempt: i % 2}
			sample.Tokens = []results.Token{{Text: text}}
			s.Greedy = append(s.Greedy, sample)
		}
		return judge.New(s, judge.Terms{})
	}
	for i, c := range []struct {
		a, b judge.Judged
		want string
	}{
		{needles(1), needles(0.9), GatePass},
		{needles(1), needles(0.5), GateWorse},
		{replies("yes", "rrrr"), replies("yes", "rrrr"), GatePass},
		{replies("yes", "rrrr"), replies("no", "rrrr"), GateWorse},
		{replies("yes", "rrrr"), replies("yes", "rr--"), GateMissing},
	} {
		if gate := NewGate(c.a, c.b, 0.05); gate.Outcome != c.want {
			t.Errorf("case %d: %s", i, gate.Answer())
		}
	}
}
