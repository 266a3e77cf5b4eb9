package collect

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/collect/internal/search"
	"infercard/internal/card"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// tenSlots serves a request in 2 s, so that 20 users wait about 2 s for their first token.
var tenSlots = sim.Config{TTFT: 200 * ms, ITL: 600 * ms, Slots: 10}

const tenSlotsPlan = `profiles = "p-20-4"; slo = { ttft_p99 = "3s", itl_p50 = "1s" }`

func TestTheQuickSearchAgreesWithTheThoroughOneAndKeepsItsCurveAndFinding(t *testing.T) {
	var found [2]card.Profile
	var took [2]time.Duration
	for i, thorough := range []string{"thorough = false", "thorough = true"} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(tenSlots))
			began := time.Now()
			found[i] = f.collect(tenSlotsPlan, thorough).Explained[0]
			took[i] = time.Since(began)
			f.passesCheck()
			f.collect(tenSlotsPlan, thorough)
			if !f.said("already measured") || !f.said("--fresh") {
				t.Error(f.output())
			}
		})
	}
	quick, thorough := found[0], found[1]
	within(t, "max users", float64(*quick.MaxUsers), float64(*thorough.MaxUsers), 0.05)
	if took[0] > took[1]/2 || *quick.Levels[0].Users != 1 || quick.Answer.Cause != "queueing" {
		t.Errorf("%v against %v, with the answer %+v", took[0], took[1], quick.Answer)
	}
	isCut := func(l judge.Level) bool { return !l.IsWhole() }
	if !quick.AtCapacity().IsWhole() || slices.ContainsFunc(thorough.Levels, isCut) {
		t.Error("a level that counts ended early")
	}
}

func TestAStoppedLevelIsNeverAPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(tenSlots))
		levels := f.collect(tenSlotsPlan).Explained[0].Levels
		stopped := levels[len(levels)-1]
		isMarked := slices.Contains(stopped.Warnings, "stopped")
		if stopped.Stopped != "ttft_p99=3s" || judge.Peak([]judge.Level{stopped}) != nil || !isMarked {
			t.Fatalf("%q, with %v", stopped.Stopped, stopped.Warnings)
		}
		for limits, want := range map[string]string{
			"ttft_p99=3s": judge.Fail, "ttft_p99=1s": judge.Fail,
			"ttft_p99=3.1s": judge.Unknown, "ttft_p99=1h": judge.Unknown,
			"ttft_p50=1s": judge.Unknown, "itl_p50=1h": judge.Unknown,
		} {
			parsed, _ := slo.Parse(limits)
			if got := search.Verdict(stopped.Level, parsed); got != want {
				t.Errorf("under %s: %q, want %q", limits, got, want)
			}
		}

		unmarked := results.Measurement{Level: stopped.Level}
		unmarked.Level.Stopped = ""
		for r := range f.raw().Requests.All {
			if r.LevelID == stopped.LevelID {
				unmarked.Requests.Add(r)
			}
		}
		loose, _ := slo.Parse("ttft_p99=1h")
		if search.Verdict(results.Level{Figures: summary.Level(unmarked)}, loose) == judge.Pass {
			t.Error("without its mark, the level was recomputed into a pass")
		}

		// A list is measured whole, and a looser SLO searches on, in the same run.
		again := f.collect(tenSlotsPlan, "users = 64").Explained[0].Levels
		if last := again[len(again)-1]; *last.Users != 64 || !last.IsWhole() || last.Repeats != 1 {
			t.Errorf("%d users: stopped %q, in %d repeats", *last.Users, last.Stopped, last.Repeats)
		}
		looser := f.collect(strings.Replace(tenSlotsPlan, "3s", "7s", 1)).Explained[0]
		within(t, "max users under 7 s", float64(*looser.MaxUsers), 43, 0.08)
	})
}

func TestASlowMedianStopsALevelUnlessChunksArePacked(t *testing.T) {
	for _, tokensPerChunk := range []int{1, 4} {
		synctest.Test(t, func(t *testing.T) {
			config := sim.Config{TTFT: 50 * ms, ITL: 100 * ms, Slowdown: 20 * ms, TokensPerChunk: tokensPerChunk}
			c := newFixture(t, sim.New(config)).collect(`profiles = "p-20-17"; slo = { itl_p50 = "410ms" }`)
			p := c.Explained[0]
			within(t, "max users", float64(*p.MaxUsers), 16, 0.1)
			if p.Answer.Cause != "decode-bound" {
				t.Errorf("%+v", p.Answer)
			}
		})
	}
}

func TestRepeatsMeasureEachListedLevelAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		const thrice = `profiles = "p-20-4"; users = [1, 2]; duration = "1s"; repeats = 3`
		for _, level := range f.collect(thrice).Explained[0].Levels {
			if level.Repeats != 3 {
				t.Errorf("%d users: %d repeats", *level.Users, level.Repeats)
			}
		}
	})
}
