package compare

import (
	"math"
	"math/rand/v2"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// nightly is a run of three repeats at each load, on a server whose gaps reach their limit at 100 users.
func nightly(random *rand.Rand, slowdown, noise float64, users ...int) judge.Judged {
	return judge.New(storedNight(random, slowdown, noise, users...), judge.Terms{})
}

func storedNight(random *rand.Rand, slowdown, noise float64, users ...int) results.Stored {
	stored := results.Stored{Run: results.Run{Status: results.Complete}}
	for _, n := range users {
		for range 3 {
			noisy := func(value float64) *float64 { return new(value * math.Exp(noise*random.NormFloat64())) }
			gap := slowdown * (20 + 0.3*float64(n))
			level := results.Level{Profile: "chat", Users: &n, Protocol: results.Protocol{Arrivals: results.Closed}}
			level.TTFT.P99 = noisy(slowdown * 300)
			level.ITL.P50 = noisy(gap)
			level.OutputTokS = noisy(1000 * float64(n) / gap)
			stored.Levels = append(stored.Levels, level)
		}
	}
	return stored
}

func TestTheGateSeldomCriesWolfAndCatchesRegressions(t *testing.T) {
	const nights = 1000
	for _, users := range [][]int{{32}, {1, 8, 64, 128}, {1, 4, 16, 64, 92, 96, 100, 104, 108}} {
		random := rand.New(rand.NewPCG(1, 1))
		alarms := map[float64]int{}
		for range nights {
			for _, slowdown := range []float64{1, 1.15} {
				before := nightly(random, 1, 0.03, users...)
				if NewGate(before, nightly(random, slowdown, 0.03, users...), 0.05).Outcome != GatePass {
					alarms[slowdown]++
				}
			}
		}
		t.Logf("%v: %d false alarms and %d caught, in %d", users, alarms[1], alarms[1.15], nights)
		if alarms[1] > 0.045*nights || alarms[1.15] < 0.99*nights {
			t.Error("that misses the bar of 4.5% and 99%")
		}
	}
}

func TestWhatTheGateCannotCompareIsNoPass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	eachLevel := func(change func(*results.Level)) func(*results.Stored) {
		return func(s *results.Stored) {
			for i := range s.Levels {
				change(&s.Levels[i])
			}
		}
	}
	for name, spoil := range map[string]func(*results.Stored){
		"no profile":        func(s *results.Stored) { s.Levels = nil },
		"other prompts":     eachLevel(func(l *results.Level) { l.Input = "9" }),
		"no figure":         eachLevel(func(l *results.Level) { l.TTFT.P99 = nil }),
		"a lighter list":    func(s *results.Stored) { s.Levels = s.Levels[:3] },
		"an unfinished run": func(s *results.Stored) { s.Run.Status = results.Unfinished },
	} {
		b := storedNight(random, 1, 0, 1, 8)
		spoil(&b)
		gate := NewGate(nightly(random, 1, 0, 1, 8), judge.New(b, judge.Terms{}), 0.05)
		if gate.Outcome != GateMissing {
			t.Errorf("%s: %s", name, gate.Answer())
		}
	}
	if gate := NewGate(judge.Judged{}, nightly(random, 1, 0, 1), 0.05); gate.Outcome != GateMissing {
		t.Errorf("nothing in A: %s", gate.Answer())
	}
}

func TestTheGateHoldsAScoreToThePairedTest(t *testing.T) {
	scored := func(verdicts string) judge.Judged {
		score := results.Score{Task: "t", Metric: "m", Headline: true, Score: new(0.5), Verdicts: verdicts}
		stored := results.Stored{Run: results.Run{Status: results.Complete}, Scores: []results.Score{score}}
		return judge.New(stored, judge.Terms{})
	}
	for verdicts, want := range map[string]string{"1111110000": GatePass, "1100000000": GateWorse} {
		if gate := NewGate(scored("1111111111"), scored(verdicts), 0.05); gate.Outcome != want {
			t.Errorf("%s: %s", verdicts, gate.Answer())
		}
	}
}
