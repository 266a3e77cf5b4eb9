package card

import (
	"math"
	"math/rand/v2"
	"testing"

	"infercard/internal/results"
)

// nightly is a run of three repeats at each load, on a server whose gaps reach their limit at 100 users.
func nightly(random *rand.Rand, slowdown, noise float64, users ...int) Card {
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
	return New(stored, Terms{})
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
		if alarms[1] >= nights/20 || alarms[1.15] < 0.9*nights {
			t.Error("that misses the bar of 5% and 90%")
		}
	}
}

func TestWhatTheGateCannotCompareIsNoPass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, spoil := range map[string]func(*Card){
		"no profile":        func(c *Card) { c.Profiles = nil },
		"other prompts":     func(c *Card) { c.Profiles[0].Input = "9" },
		"no figure":         func(c *Card) { c.Profiles[0].Levels[1].TTFT.P99 = nil },
		"a lighter list":    func(c *Card) { c.Profiles[0].Levels = c.Profiles[0].Levels[:1] },
		"an unfinished run": func(c *Card) { c.Run.Status = results.Unfinished },
	} {
		b := nightly(random, 1, 0, 1, 8)
		spoil(&b)
		if gate := NewGate(nightly(random, 1, 0, 1, 8), b, 0.05); gate.Outcome != GateMissing {
			t.Errorf("%s: %s", name, gate.Answer())
		}
	}
	if gate := NewGate(Card{}, nightly(random, 1, 0, 1), 0.05); gate.Outcome != GateMissing {
		t.Errorf("nothing in A: %s", gate.Answer())
	}
}

func TestTheGateHoldsAScoreToThePairedTest(t *testing.T) {
	scored := func(verdicts string) Card {
		score := results.Score{Task: "t", Metric: "m", Headline: true, Score: new(0.5), Verdicts: verdicts}
		return New(results.Stored{Run: results.Run{Status: results.Complete}, Scores: []results.Score{score}}, Terms{})
	}
	for verdicts, want := range map[string]string{"1111110000": GatePass, "1100000000": GateWorse} {
		if gate := NewGate(scored("1111111111"), scored(verdicts), 0.05); gate.Outcome != want {
			t.Errorf("%s: %s", verdicts, gate.Answer())
		}
	}
}
