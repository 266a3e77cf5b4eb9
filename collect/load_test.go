package collect

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/judge"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/sim"
)

func TestFiguresEqualTheSetTiming(t *testing.T) {
	for name, vary := range map[string]func(*sim.Config){
		"plain":      func(*sim.Config) {},
		"early role": func(c *sim.Config) { c.EarlyRole = true },
		"CRLF":       func(c *sim.Config) { c.CRLF = true },
		"comments":   func(c *sim.Config) { c.Comments = true },
		"every 7 bytes": func(c *sim.Config) {
			c.SplitBytes = 7
			c.CRLF = true
		},
	} {
		for _, endpoint := range []string{llm.Chat, llm.Completions} {
			t.Run(name+"/"+endpoint, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					config := healthy
					vary(&config)
					const settings = `profiles = "p-100-16"; users = 4; duration = "2s"; price = 1.152`
					c := newFixture(t, sim.New(config)).collect(settings, `endpoint = "`+endpoint+`"`)
					level := c.Explained[0].Levels[0]
					expect(t, level, map[string]float64{
						"ttft_p50_ms": 50, "ttft_p99_ms": 50, "itl_p50_ms": 10, "itl_p99_ms": 10,
						"tpot_p99_ms": 10, "e2e_p99_ms": 200,
						"output_tok_s": 320, "request_s": 20, "tok_s_user": 100, "usd_per_mtok": 1,
						"requests": 40, "failed": 0, "in_flight_mean": 4,
						"input_tokens_mean": 100, "output_tokens_mean": 16, "cached_tokens_mean": 0,
					})
					if c.Run.Source != results.Simulated || c.Run.Status != results.Complete || level.Watts != nil {
						t.Errorf("run is %s and %s, with watts %v", c.Run.Source, c.Run.Status, level.Watts)
					}
				})
			})
		}
	}
}

func TestAutomaticWindow(t *testing.T) {
	windowByITL := map[time.Duration]time.Duration{
		time.Second:     time.Minute,
		3 * time.Second: 90*time.Second + 100*ms,
	}
	for itl, want := range windowByITL {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(sim.Config{TTFT: 50 * ms, ITL: itl}))
			level := f.firstLevel(`profiles = "p-20-16"; users = 3`)
			e2e := 50*ms + 15*itl
			start := time.Duration(*level.WindowStartUS) * time.Microsecond
			end := time.Duration(*level.WindowEndUS) * time.Microsecond
			if start != e2e || end-start != want {
				t.Errorf("window from %v to %v, want it to open at %v and last %v", start, end, e2e, want)
			}
			for r := range f.raw().Requests.All {
				unfinishedInWindow := r.Phase == results.InWindow && r.Outcome != results.OK
				if r.HasFailed() || unfinishedInWindow {
					t.Errorf("a %s request ended as %s", r.Phase, r.Outcome)
				}
			}
		})
	}
}

func TestBurstSetsTheTail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{ITL: 10 * ms, Prefill: 100 * time.Microsecond}))
		f.collect(`profiles = "p-100-101"; users = 20; duration = "3s"`)
		c := f.collect(`profiles = "p-100-101"; users = 20; start = "burst"`)
		expect(t, c.Explained[0].Levels[0], map[string]float64{"ttft_p99_ms": 10})
		// Twenty prompts of 10 ms queue once. The last of 100 requests ends after 200 ms and five turns.
		burst := c.Explained[1].Levels[0]
		expect(t, burst, map[string]float64{"requests": 100, "ttft_p99_ms": 190.1, "output_tok_s": 10100 / 5.24})
	})
}

func TestSearchFindsAKnownCapacity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// With n users a gap takes 10 + (n-1) ms, so 23 users meet 32 ms and 24 do not.
		f := newFixture(t, sim.New(sim.Config{ITL: 10 * ms, Slowdown: ms, KVTokens: 50_000}))
		p := f.collect(`profiles = "p-34-16"; duration = "1s"; slo = { itl_p50 = "32ms" }`).Explained[0]
		if *p.MaxUsers != 23 || *p.FirstFail != 24 || *p.MemoryLimit != 1000 {
			t.Errorf("max users %d, first fail %d, memory limit %d", *p.MaxUsers, *p.FirstFail, *p.MemoryLimit)
		}
		for _, level := range p.Levels {
			if want := cmp.Or(map[int]int{23: 3, 24: 2}[*level.Users], 1); level.Repeats != want {
				t.Errorf("%d users were measured %d times", *level.Users, level.Repeats)
			}
		}
	})
}

func TestPackedChunksAreJudgedByTPOT(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{ITL: 20 * ms, TokensPerChunk: 4}))
		level := f.firstLevel(`profiles = "p-20-101"; users = 1; duration = "4s"`)
		expect(t, level, map[string]float64{"itl_p50_ms": 80, "tpot_p50_ms": 20})
		if level.Verdict != judge.Pass || !strings.Contains(strings.Join(level.Warnings, " "), "packed-chunks") {
			t.Errorf("verdict %q, warnings %v", level.Verdict, level.Warnings)
		}
	})
}

func TestEachFaultIsAFailureOfItsClass(t *testing.T) {
	for fault, class := range map[string]string{
		sim.FaultHTTP:  llm.HTTPError,
		sim.FaultEvent: llm.ErrorEvent,
		sim.FaultCut:   llm.CutStream,
		sim.FaultHang:  llm.Timeout,
		sim.FaultEmpty: llm.NoOutput,
	} {
		t.Run(fault, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				config := healthy
				config.Faults = map[string]int{fault: 5}
				f := newFixture(t, sim.New(config))
				level := f.firstLevel(`profiles = "p-20-16"; users = 2; start = "burst"; timeout = "1s"`)
				expect(t, level, map[string]float64{"requests": 50, "failed": 10, "ttft_p99_ms": 50, "e2e_p50_ms": 200})
				seconds := float64(*level.WindowEndUS-*level.WindowStartUS) / 1e6
				expect(t, level, map[string]float64{"output_tok_s": 40 * 16 / seconds})
				if level.Failures[class] != 10 || level.Verdict != judge.Fail || level.FirstError == "" {
					t.Errorf("failures %v, verdict %q, error %q", level.Failures, level.Verdict, level.FirstError)
				}
			})
		})
	}
}

func TestNoPromptHitsTheCacheAcrossLevelsAndRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(healthy))
		f.options.Fresh = true
		for range 2 {
			c := f.collect(`profiles = "p-200-4"; users = [1, 4]; duration = "1s"`)
			for _, level := range c.Explained[0].Levels {
				expect(t, level, map[string]float64{"cached_tokens_mean": 0})
			}
		}
		if len(f.runs()) != 2 {
			t.Errorf("%d runs, want 2", len(f.runs()))
		}
	})
}

func TestShortestPromptIsSentAndRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		level := newFixture(t, sim.New(healthy)).firstLevel(`profiles = "p-2-4"; users = 1; duration = "1s"`)
		const shortest = sim.TemplateTokens + 2
		expect(t, level, map[string]float64{"input_tokens_mean": shortest, "template_tokens": shortest})
	})
}

func TestAProfileThatDoesNotFitIsSkipped(t *testing.T) {
	config := healthy
	config.MaxLen = 500
	hidesLength := func(server http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/models" {
				_, _ = io.WriteString(w, `{"data":[{"id":"simulated-model"}]}`)
				return
			}
			server.ServeHTTP(w, r)
		}
	}
	for _, server := range []http.Handler{sim.New(config), hidesLength(sim.New(config))} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, server)
			outcome := f.try(t.Context(), `profiles = "long-490-16"`)
			if !badinput.Is(outcome.Err) || !strings.Contains(outcome.Err.Error(), "500") || len(f.runs()) > 0 {
				t.Errorf("alone: %v, and %d runs", outcome.Err, len(f.runs()))
			}
			c := f.collect(`profiles = ["long-490-16", "fits-484-16"]; users = 1; duration = "1s"`)
			long, fits := c.Explained[0], c.Explained[1]
			if long.Status != results.Skipped || !strings.Contains(long.Reason, "500") {
				t.Errorf("%s is %s (%s)", long.Name, long.Status, long.Reason)
			}
			if len(fits.Levels) != 1 {
				t.Errorf("%s has %d levels", fits.Name, len(fits.Levels))
			}
		})
	}
}

func TestFirstContactExplainsItself(t *testing.T) {
	for name, c := range map[string]struct {
		settings, key, want string
		dead                bool
	}{
		"refused":   {dead: true, want: "check that the server is running"},
		"no key":    {want: "wants a key"},
		"wrong key": {key: "not-the-secret", want: "refused the key in INFERCARD_API_KEY"},
		"unknown model": {
			key:      "the-secret",
			settings: `model = "nope"`,
			want:     `no model "nope"; it serves: simulated-model`,
		},
		"unset key": {
			settings: `key_env = "OTHER"`,
			want:     "OTHER, which is to hold the server's key, is not set",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t, sim.New(sim.Config{Key: "the-secret"}))
				f.env[DefaultKeyEnv] = c.key
				if c.dead {
					f.server.Kill()
				}
				began := time.Now()
				err := f.try(t.Context(), c.settings).Err
				if err == nil {
					t.Fatalf("got no error, want %q", c.want)
				}
				explains := strings.Contains(err.Error(), c.want)
				leaksKey := strings.Contains(err.Error(), "secret")
				wantBadInput := !c.dead
				if !explains || leaksKey || badinput.Is(err) != wantBadInput {
					t.Errorf("got %v, want %q", err, c.want)
				}
				if time.Since(began) > time.Second || len(f.runs()) > 0 {
					t.Errorf("took %v and left %d runs", time.Since(began), len(f.runs()))
				}
			})
		})
	}
}

func TestUsersThatHangInTheWarmUpFailTheLevel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Faults = map[string]int{sim.FaultHang: 100}
		f := newFixture(t, sim.New(config))
		level := f.firstLevel(`profiles = "p-20-16"; users = 4; warmup = "10s"; duration = "1s"; timeout = "12s"`)
		if *level.FailedFromWarmup == 0 || *level.Failed > 0 || level.Verdict != judge.Fail {
			t.Errorf("got %s", results.MarshalRow(level))
		}
	})
}

func TestABurstKeepsEveryUserBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newFixture(t, sim.New(healthy)).collect(`profiles = "p-20-16"; users = 8; start = "burst"; requests = 3`)
		expect(t, c.Explained[0].Levels[0], map[string]float64{"requests": 8, "in_flight_mean": 8})
	})
}
