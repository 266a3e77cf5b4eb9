package collect

import (
	"bytes"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/sim"
)

const smallBurst = `users = 2; start = "burst"; requests = 8`

func expectVerdict(t *testing.T, level judge.Level, verdict string, warnings ...string) {
	t.Helper()
	isFewSamples := func(code string) bool { return code == judge.FewSamplesCode }
	got := slices.DeleteFunc(slices.Clone(level.Warnings), isFewSamples)
	if level.Verdict != verdict || !slices.Equal(got, warnings) {
		t.Errorf("got %q with %v, want %q with %v", level.Verdict, got, verdict, warnings)
	}
}

// levelOf measures a small burst of 40-token replies.
func levelOf(t *testing.T, config sim.Config) judge.Level {
	t.Helper()
	config.TTFT = 100 * ms
	return newFixture(t, sim.New(config)).firstLevel(`profiles = "p-32-40"`, smallBurst)
}

func TestTokensWithNoTextAreTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		level := levelOf(t, sim.Config{ITL: 80 * ms, SilentShare: 0.75})
		expect(t, level, map[string]float64{"tpot_p50_ms": 80, "e2e_p50_ms": 3220, "tok_s_user": 12.5})
		expectVerdict(t, level, judge.Fail, "hidden-tokens", "packed-chunks")
	})
}

func TestHiddenReasoningSpeedsUpNoOtherToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		level := levelOf(t, sim.Config{ITL: 60 * ms, HiddenShare: 0.5})
		expect(t, level, map[string]float64{"tpot_p50_ms": 60, "ttft_p50_ms": 1300, "hidden_tokens_mean": 20})
		expectVerdict(t, level, judge.Fail, "hidden-tokens")
	})
}

func TestReasoningThoughThinkingIsOffIsNoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{ITL: 10 * ms, HiddenShare: 0.5}))
		notes := f.collect(`profiles = "p-32-40"; thinking = false`, smallBurst).Explained[0].Notes
		if !slices.Contains(notes, "The model reasoned although thinking was turned off.") {
			t.Errorf("notes: %q", notes)
		}
	})
}

func TestABufferedStreamIsJudgedByItsTruePace(t *testing.T) {
	for itl, verdict := range map[time.Duration]string{80 * ms: judge.Fail, 20 * ms: judge.Pass} {
		synctest.Test(t, func(t *testing.T) {
			level := levelOf(t, sim.Config{ITL: itl, BufferBytes: 4096})
			expect(t, level, map[string]float64{"tpot_p50_ms": float64(itl.Milliseconds())})
			expectVerdict(t, level, verdict, "buffered")
			if level.ITL.P50 != nil {
				t.Errorf("inter-token time is %v ms", *level.ITL.P50)
			}
		})
	}
}

func TestAReplyThatComesAtOnceHasNoVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{ITL: 80 * ms, BufferBytes: 4096}))
		p := f.collect(`profiles = "p-32-8"; duration = "3s"`).Explained[0]
		expectVerdict(t, p.Levels[0], judge.Unknown, "buffered")
		if p.MaxUsers != nil || p.Levels[0].TokSUser != nil || !strings.Contains(p.Reason, "proxy") {
			t.Errorf("got %s", results.MarshalRow(p))
		}
	})
}

func TestRepliesOfAnotherLengthAreMarked(t *testing.T) {
	verdicts := map[int]string{200: judge.Pass, 8: judge.Unknown}
	for tokens, warning := range map[int]string{200: "long-outputs", 8: "short-outputs"} {
		synctest.Test(t, func(t *testing.T) {
			level := levelOf(t, sim.Config{ITL: 10 * ms, ReplyTokens: tokens})
			expect(t, level, map[string]float64{"output_ratio": float64(tokens) / 40})
			expectVerdict(t, level, verdicts[tokens], warning)
		})
	}
}

func TestAServerThatCountsNoTokensIsMarked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		expectVerdict(t, levelOf(t, sim.Config{ITL: 10 * ms, NoUsage: true}), judge.Pass, "no-usage")
		short := levelOf(t, sim.Config{ITL: 10 * ms, NoUsage: true, ReplyTokens: 5})
		expectVerdict(t, short, judge.Unknown, "no-usage", "unaccounted-tokens")
	})
}

func TestARateLimitIsNoCapacity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := sim.New(healthy)
		var inFlight atomic.Int64
		f := newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				defer inFlight.Add(-1)
				if inFlight.Add(1) > 8 {
					http.Error(w, "slow down", http.StatusTooManyRequests)
					return
				}
			}
			server.ServeHTTP(w, r)
		}))
		p := f.collect(`profiles = "p-20-16"; duration = "2s"`).Explained[0]
		if len(p.Levels) != 3 || p.Capacity() != "≥ 4" || !strings.Contains(p.Reason, "rate limit") {
			t.Fatalf("%d levels, capacity %s: %s", len(p.Levels), p.Capacity(), p.Reason)
		}
		expectVerdict(t, p.Levels[2], judge.Unknown, "errors", "rate-limited")
	})
}

// A mishap befalls one request, and reports whether it has answered it.
type mishap func(http.ResponseWriter) (answered bool)

// mishapIn serves the simulator, but for the eighth request of 16 tokens after a progress line that begins so.
func mishapIn(t *testing.T, config sim.Config, line string, befall mishap) *fixture {
	server := sim.New(config)
	var countdown atomic.Int64
	f := newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		isTheOne := bytes.Contains(body, []byte(`"max_tokens":16`)) && countdown.Add(-1) == 0
		if !isTheOne || !befall(w) {
			server.ServeHTTP(w, r)
		}
	}))
	f.onLine = func(text string) {
		if strings.HasPrefix(text, line) {
			countdown.Store(8)
		}
	}
	return f
}

func stray503(w http.ResponseWriter) bool {
	http.Error(w, "busy", http.StatusServiceUnavailable)
	return true
}

func TestOneStrayErrorIsMeasuredUntilItsShareIsDecided(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := mishapIn(t, healthy, "Measuring", stray503)
		p := f.collect(`profiles = "p-20-16"; users = [1, 4]; duration = "4s"`).Explained[0]
		lone := p.Levels[0]
		expect(t, lone, map[string]float64{"failed": 1, "repeats": 5})
		if lone.Verdict != judge.Pass || p.Capacity() != "≥ 4" {
			t.Errorf("1 user is a %q, and the capacity %s", lone.Verdict, p.Capacity())
		}
	})
}

func TestAStrayErrorAmongTooFewRequestsGivesNoVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Slots = 4
		f := mishapIn(t, config, "Measuring", stray503)
		p := f.collect(`profiles = "p-20-16"; start = "burst"; requests = 7; slo = { ttft_p99 = "60ms" }`).Explained[0]
		if lone := p.Levels[0]; lone.Verdict != judge.Unknown || *lone.Failed != 1 || p.Capacity() != "4" {
			t.Errorf("1 user is a %q with %d failed, and the capacity %s", lone.Verdict, *lone.Failed, p.Capacity())
		}
	})
}

func TestOneStallDoesNotDecideTheCapacity(t *testing.T) {
	for _, before := range []string{"Measuring", "p-20-16, 1 user:"} {
		synctest.Test(t, func(t *testing.T) {
			config := healthy
			config.Slots = 6
			f := mishapIn(t, config, before, func(http.ResponseWriter) bool {
				time.Sleep(3 * time.Second)
				return false
			})
			p := f.collect(`profiles = "p-20-16"; duration = "2s"; slo = { ttft_p99 = "60ms" }`).Explained[0]
			measuredAgain := slices.ContainsFunc(p.Levels, func(l judge.Level) bool { return l.Repeats > 2 })
			if p.Capacity() != "6" || !f.said("fail") || !measuredAgain {
				t.Errorf("capacity %s:\n%s", p.Capacity(), f.output())
			}
		})
	}
}

func TestWhenOneUserFailsTheSearchStopsAndSaysWhatWouldPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: 50 * ms, ITL: 80 * ms}))
		p := f.collect(`profiles = "p-20-16"; duration = "4s"`).Explained[0]
		const advice = "It would pass with --slo ttft_p99=2s,itl_p50=88ms."
		if len(p.Levels) != 1 || *p.MaxUsers != 0 || !strings.Contains(p.Answer.Advice, advice) {
			t.Errorf("%d levels, and the advice %q", len(p.Levels), p.Answer.Advice)
		}
	})
}

func TestAShortWindowsRequestRateAgreesWithItsTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		level := f.firstLevel(`profiles = "U(20,40)/(5,100)"; users = 2; duration = "2s"`)
		expect(t, level, map[string]float64{"request_s": *level.OutputTokS / *level.OutputTokensMean})
	})
}

func TestAnOpenLoopServesNoMoreThanItOffers(t *testing.T) {
	for _, arrivals := range []string{`arrivals = "constant"`, `arrivals = "poisson"`} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(healthy))
			c := f.collect(`profiles = "p-20-60"; rates = [1, 3]; duration = "2s"`, arrivals)
			for _, level := range c.Explained[0].Levels {
				if math.Abs(*level.RequestS-*level.Rate) > 1e-9 {
					t.Errorf("%s: served %v a second, of %v", arrivals, *level.RequestS, *level.Rate)
				}
			}
		})
	}
}
