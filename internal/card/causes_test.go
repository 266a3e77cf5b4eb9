package card_test

import (
	"maps"
	"strings"
	"testing"

	"infercard/internal/card"
	"infercard/internal/judge"
	"infercard/internal/results"
)

func (f figures) with(changes figures) figures {
	changed := maps.Clone(f)
	maps.Copy(changed, changes)
	return changed
}

func diagnosed(t *testing.T, protocol results.Protocol, limits string, levels ...figures) card.Profile {
	stored := run()
	stored.Run.SLO = limits
	stored.Run.KVCacheTokens = new(400_000)
	for _, f := range levels {
		stored.Levels = append(stored.Levels, f.level(t, protocol))
	}
	return newCard(stored, judge.Terms{}).Explained[0]
}

var oneUser = figures{
	"users": 1, "requests": 400, "ttft_p50_ms": 40, "ttft_p99_ms": 60, "itl_p50_ms": 4, "tpot_p50_ms": 4,
	"e2e_p50_ms": 2000, "e2e_p99_ms": 2100, "tokens_per_chunk": 1, "running_mean": 1, "waiting_mean": 0,
}

func TestTheCauseExplainsTheDelay(t *testing.T) {
	lagging := oneUser.with(figures{
		"users": 200, "ttft_p50_ms": 900, "ttft_p99_ms": 9000, "itl_p50_ms": 45, "tpot_p50_ms": 18, "e2e_p50_ms": 10000,
		"tokens_per_chunk": 2.5, "running_mean": 140, "running_max": 200, "waiting_max": 0,
	})
	heldAtTheDoor := oneUser.with(figures{
		"users": 40, "ttft_p50_ms": 700, "ttft_p99_ms": 900, "e2e_p50_ms": 2660,
		"running_mean": 30, "running_max": 31, "waiting_max": 0,
	})
	slowTokens := oneUser.with(figures{
		"users": 64, "ttft_p50_ms": 1200, "itl_p50_ms": 20, "e2e_p50_ms": 11200, "e2e_p99_ms": 12000,
		"running_mean": 57, "running_max": 57, "waiting_mean": 7,
	})
	onePreemption := oneUser.with(figures{
		"users": 8, "ttft_p99_ms": 6000, "running_mean": 2, "running_max": 2, "waiting_mean": 6, "preemptions": 1,
	})
	for _, c := range []struct {
		limits       string
		level        figures
		cause, codes string
	}{
		{"ttft_p99=2s", lagging, "frontend-bound", "frontend-bound"},
		{"itl_p50=10ms", lagging, "frontend-bound", "frontend-bound"},
		{"ttft_p99=500ms", heldAtTheDoor, "frontend-bound", "frontend-bound"},
		{"e2e_p99=5s", slowTokens, "decode-bound", "decode-bound queueing"},
		{"ttft_p99=2s", onePreemption, "queueing", "queueing"},
	} {
		p := diagnosed(t, steady, c.limits, oneUser, c.level)
		if p.Answer.Cause != c.cause || codes(p) != c.codes {
			t.Errorf("%s: got %+v, want %s", c.limits, p.Diagnosis, c.codes)
		}
	}
}

func TestAPageThatWasReadIsNotAskedFor(t *testing.T) {
	unexplained := oneUser.with(figures{"users": 8, "running_mean": 8, "ttft_p99_ms": 5000})
	advice := diagnosed(t, steady, "", oneUser, unexplained).Answer.Advice
	if !strings.HasSuffix(advice, "no one cause.") {
		t.Errorf("got %q", advice)
	}
}

func TestOtherClientsWorkGivesNoFinding(t *testing.T) {
	shared := oneUser.with(figures{"users": 2, "metrics_coverage": 6, "preemptions": 40})
	p := diagnosed(t, steady, "", oneUser, shared)
	if strings.Contains(codes(p), "kv-cache-full") || !strings.Contains(p.Answer.Advice, "6 times this load's tokens") {
		t.Errorf("got %+v", p.Diagnosis)
	}
}

func TestEvictionNeedsAFullCacheOrManyMisses(t *testing.T) {
	talk := results.Protocol{Arrivals: results.Paused, Pause: "10s", Turns: "8"}
	light := figures{
		"users": 2, "requests": 30, "input_tokens_mean": 9000, "working_set_tokens": 20_000,
		"cached_share": 0.9, "ideal_share": 0.9, "ideal_least_share": 0.9, "miss_share": 0,
	}
	heavy := light.with(figures{
		"users": 32, "cached_share": 0.87, "miss_share": 1.0 / 30, "working_set_tokens": 320_000,
	})
	overfull := heavy.with(figures{"working_set_tokens": 450_000})
	shortPrompts := light.with(figures{"input_tokens_mean": 700, "cached_share": 0})
	for name, c := range map[string]struct {
		levels []figures
		want   string
	}{
		"one miss, with room":    {[]figures{light, heavy}, ""},
		"one miss, with none":    {[]figures{light, overfull}, "cache-evicted"},
		"many misses, with room": {[]figures{light, heavy.with(figures{"miss_share": 0.2})}, "cache-evicted"},
		"no hits":                {[]figures{shortPrompts}, "cache-unused"},
		"no hits under a block":  {[]figures{shortPrompts.with(figures{"cache_block_tokens": 784})}, ""},
	} {
		if got := codes(diagnosed(t, talk, "", c.levels...)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
