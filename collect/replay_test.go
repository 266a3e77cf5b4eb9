package collect

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"infercard/internal/compare"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/sim"
)

func asIs(data []byte) []byte { return data }

// writeLog holds 20 requests whose system prompt is three quarters of their text.
func writeLog(f *fixture) { writeLogOf(f, 20) }

func writeLogOf(f *fixture, records int) {
	var log strings.Builder
	for i := range records {
		const line = `{"body": {"messages": [{"role": "system", "content": %q}, {"role": "user", "content": %q}], ` +
			`"temperature": 0.7, "stop": ["PRIVATE"], "user": "PRIVATE", "api_key": "PRIVATE"}}` + "\n"
		fmt.Fprintf(&log, line, strings.Repeat("rule ", 384), strings.Repeat(fmt.Sprintf("%04d ", i*7919%10000), 128))
	}
	write(f.t, filepath.Join(f.options.Cache, "log.jsonl"), log.String())
}

const logProfile = `[profile.mine]; replay = "log.jsonl"`

func TestALogsSharedPrefixesAreCachedAndItsRepeatsAreNot(t *testing.T) {
	for _, hidden := range []string{"^$", sim.OwnedBy} { // a server of no known engine gets marks
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, edited(sim.Config{TTFT: 50 * ms, ITL: 10 * ms}, nil, replacing(hidden, "other")))
			writeLog(f)
			p := f.collect(`profiles = "mine"; users = [1, 4]; duration = "20s"`, logProfile).Explained[0]
			for _, level := range p.Levels {
				cached := *level.CachedShare
				if *level.Requests <= 20 || slices.Contains(level.Warnings, "short-replay") {
					t.Errorf("%d requests of 20 records: %v", *level.Requests, level.Warnings)
				}
				if level.Verdict != judge.Pass || cached < 0.72 || cached > 0.76 || level.Retry != nil {
					t.Errorf("%s: %q, %v cached, %v", level.Name(), level.Verdict, cached, level.Warnings)
				}
			}
			stored := string(results.MarshalRow(p)) + f.output()
			const listed = `Records in the replay: 20. Not sent: "api_key" (20). Added: a token limit (20)`
			if strings.Contains(stored, "PRIVATE") || !strings.Contains(strings.Join(p.Notes, " "), listed) {
				t.Error(stored)
			}
			if hidden != sim.OwnedBy {
				f.passesCheck()
			}
		})
	}
}

func TestAServerThatGetsNoSaltFindsNoPromptOfAnEarlierRun(t *testing.T) {
	for hidden, settings := range map[string]string{sim.OwnedBy: "", "^$": `body = { remove = ["cache_salt"] }`} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, edited(sim.Config{TTFT: 50 * ms, ITL: 10 * ms}, nil, replacing(hidden, "other")))
			for records := 19; records <= 20; records++ { // the log has grown
				writeLogOf(f, records)
				f.options.Results = t.TempDir()
				level := f.firstLevel(`profiles = "mine"; users = 1; duration = "3s"`, settings, logProfile)
				if *level.CachedShare > 0.76 || level.Retry != nil || strings.Contains(level.Replayed, "cache_salt") {
					t.Errorf("%v cached, %v: %s", *level.CachedShare, level.Retry, level.Replayed)
				}
			}
		})
	}
}

func TestARareClassFindsItsPreambleCached(t *testing.T) {
	for _, rare := range []string{`replay = "log.jsonl"`, "input = 500; output = 4; shared_prefix = 400"} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(sim.Config{TTFT: 50 * ms, ITL: 10 * ms, Prefill: ms}))
			writeLog(f)
			const mix = `[profile.day]; mix = { a-20-4 = 99, rare = 1 }; [profile.rare]`
			level := f.firstLevel(`profiles = "day"; users = 1; duration = "30s"; warmup = "100ms"`, mix, rare)
			if ttft := level.OfClass("rare").TTFT; *ttft.P99 > 1.1**ttft.P50 {
				t.Errorf("%s: TTFT is %v at the median, and %v at p99", rare, *ttft.P50, *ttft.P99)
			}
		})
	}
}

func TestALogOfManyTenantsIsMarkedWhenItBeginsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: 50 * ms, ITL: 10 * ms}))
		var log strings.Builder
		for i := range 20 {
			const line = `{"model": "m", "system": %q, "prompt": "Question %d", "max_tokens": 8}` + "\n"
			fmt.Fprintf(&log, line, strings.Repeat(fmt.Sprint(i/2, " rule "), 100), i)
		}
		write(t, filepath.Join(f.options.Cache, "log.jsonl"), log.String())
		level := f.firstLevel(`profiles = "mine"; users = 2; duration = "10s"`, logProfile)
		expectVerdict(t, level, judge.Pass, "short-replay")
	})
}

func TestAnErrorThatQuotesALogIsPrintedAndNotStored(t *testing.T) {
	for _, every := range []int64{1, 5} { // of a probe, and of a level
		synctest.Test(t, func(t *testing.T) {
			simulator := sim.New(healthy)
			var logged atomic.Int64
			f := newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if strings.Contains(string(body), "PRIVATE") && logged.Add(1)%every == 0 {
					http.Error(w, "cannot take PRIVATE", http.StatusInternalServerError)
					return
				}
				r.Body = io.NopCloser(strings.NewReader(string(body)))
				simulator.ServeHTTP(w, r)
			}))
			writeLog(f)
			f.try(t.Context(), `profiles = ["p-20-4", "mine"]; users = 2; duration = "10s"`, logProfile)
			run := f.runs()[0]
			stored := fmt.Sprint(run.Run, run.Levels, slices.Collect(f.raw().Requests.All))
			if strings.Contains(stored, "PRIVATE") || !strings.Contains(stored, "HTTP 500") || !f.said("take PRIVATE") {
				t.Errorf("%.2000s\n%s", stored, f.output())
			}
		})
	}
}

func TestHitsBeyondWhatALogSharesEarnNoPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hitsAll := replacing(`"cached_tokens":\d+`, `"cached_tokens":512`)
		f := newFixture(t, edited(sim.Config{TTFT: 50 * ms, ITL: 10 * ms}, nil, hitsAll))
		writeLog(f)
		level := f.firstLevel(`profiles = "mine"; users = 2; duration = "10s"`, logProfile)
		expectVerdict(t, level, judge.Unknown, "cache-hits")
	})
}

func TestAServerThatWritesLessWinsNothing(t *testing.T) {
	measure := func(words int) (run judge.Judged) {
		synctest.Test(t, func(t *testing.T) {
			reply := func(string) string { return strings.Repeat("word ", words) + "end" }
			f := newFixture(t, sim.New(sim.Config{TTFT: 50 * ms, ITL: 10 * ms, Reply: reply}))
			writeLog(f)
			f.collect(`profiles = "mine"; users = 2; duration = "10s"`, logProfile)
			run = judge.New(f.runs()[0], judge.Terms{})
		})
		return run
	}
	usual, alike, terse := measure(40), measure(38), measure(30)
	entryOf := func(run judge.Judged) judge.Entry { return run.Entry(run.Profiles[0], run.Profiles[0].Best) }
	otherModel := entryOf(terse)
	otherModel.Replies.Model = "another"
	entries := []judge.Entry{entryOf(usual), entryOf(alike), entryOf(terse), otherModel}
	for i, standing := range judge.Rank(entries, judge.View{Batch: true}).Standings {
		if isRanked := standing.Rank > 0; isRanked != (i != 2) {
			t.Errorf("entry %d has the rank %d", i, standing.Rank)
		}
	}
	work := usual.Profiles[0].Levels[0]
	if compare.WorkLacking(work, terse.Profiles[0].Levels[0]) == "" {
		t.Error("shorter replies are taken for the same work")
	}
	tuning := tuner{work: work}
	tuning.Goal = plan.GoalUsers
	if result := tuning.resultOfTrial(alike.Profiles[0], nil); result.Problem != "" || result.Score >= 2 {
		t.Errorf("got %+v", result)
	}
}

func TestAClassOfFixedLengthsHidesNoOtherThatWritesLess(t *testing.T) {
	var entries []judge.Entry
	for _, words := range []int{20, 10} {
		synctest.Test(t, func(t *testing.T) {
			reply := func(string) string { return strings.Repeat("word ", words) + "end" }
			f := newFixture(t, sim.New(sim.Config{TTFT: 50 * ms, ITL: 10 * ms, Reply: reply}))
			writeLog(f)
			const mix = `[profile.day]; mix = { mine = 4, long-20-400 = 1 }`
			run := f.collect(`profiles = "day"; users = 4; duration = "20s"`, mix, logProfile)
			entries = append(entries, run.Entry(run.Profiles[0], run.Profiles[0].Best))
		})
	}
	got := judge.Rank(entries, judge.View{Batch: true}).Standings
	if got[0].WritesLess || !got[1].WritesLess {
		t.Errorf("got %+v and %+v", entries[0].Replies, entries[1].Replies)
	}
}

// drafting adds vLLM's counters to the simulator's page.
// Each request has 5 drafts of so many tokens, and 6 are accepted.
func drafting(tokens int) http.Handler {
	server := sim.New(sim.Config{TTFT: 50 * ms, ITL: 10 * ms})
	var requests atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(w, r)
		if r.URL.Path != "/metrics" {
			requests.Add(int64(min(1, tokens)))
			return
		}
		for name, each := range map[string]int{"drafts": 5, "draft_tokens": 5 * tokens, "accepted_tokens": 6} {
			_, _ = io.WriteString(w, fmt.Sprintf("vllm:spec_decode_num_%s_total %d\n", name, each*int(requests.Load())))
		}
	})
}

func writeNaturalDatasets(f *fixture) {
	for file, column := range map[string]string{"ifeval/input_data.jsonl": "prompt", "gsm8k/test.jsonl": "question"} {
		path := filepath.Join(f.options.Cache, "data", file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			f.t.Fatal(err)
		}
		write(f.t, path, fmt.Sprintf("{%q: \"What is a %s?\"}\n", column, column))
	}
}

func TestSpeculationRanksOnlyOnRealText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, drafting(3))
		writeNaturalDatasets(f)
		const mix = `[profile.day]; mix = { natural = 1, p-32-16 = 1 }`
		const settings = `profiles = ["p-32-16", "natural", "day"]; users = 2; duration = "9s"; datasets = "data"`
		card := f.collect(settings, mix)
		run := judge.New(f.runs()[0], judge.Terms{})
		for _, p := range card.Explained {
			expect(t, p.Levels[0], map[string]float64{"acceptance_rate": 0.4, "accepted_length": 2.2})
			standing := judge.Rank([]judge.Entry{run.Entry(p.Profile, p.Best)}, judge.View{}).Standings[0]
			isReal := p.Name == results.Natural
			isRate := func(c results.Column) bool { return c.Name == "acceptance_rate" }
			isShown := slices.ContainsFunc(p.Table().Columns, isRate)
			if (standing.Rank > 0) != isReal || p.Levels[0].Verdict != judge.Pass || !isShown {
				t.Errorf("%s has the rank %d, with %v", p.Name, standing.Rank, p.Levels[0].Warnings)
			}
		}
		if result := (tuner{}).resultOfTrial(run.Profiles[0], nil); !strings.Contains(result.Problem, results.Natural) {
			t.Errorf("the tuner took %+v", result)
		}
		f.passesCheck()
	})
}

func TestWhatShowsThatALevelSpeculated(t *testing.T) {
	plain := sim.Config{TTFT: 50 * ms, ITL: 10 * ms}
	timed := func(counts string) func() http.Handler {
		timings := replacing(`"usage":`, `"timings":{"predicted_n":16`+counts+`},"usage":`)
		return func() http.Handler { return edited(plain, nil, timings) }
	}
	silent := func() http.Handler { return edited(plain, nil, asIs) }
	inTurn := func() http.Handler { // as a router shows its replicas' pages
		replicas := []http.Handler{drafting(3), drafting(0)}
		var reads atomic.Int64
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/metrics" {
				replicas[0].ServeHTTP(w, r)
				return
			}
			replicas[reads.Add(1)%2].ServeHTTP(w, r)
		})
	}
	for name, c := range map[string]struct {
		server   func() http.Handler
		settings string
		want     bool
	}{
		"replies":            {timed(`,"draft_n":8,"draft_n_accepted":2`), "", true},
		"no draft":           {timed(""), `{"spec-type": "ngram-mod"}`, false},
		"counters that fall": {inTurn, "", true},
		"counters at 0":      {func() http.Handler { return drafting(0) }, `{"speculative-config": "{}"}`, false},
		"a setting":          {silent, `{"speculative_algorithm": "EAGLE"}`, true},
		"a command":          {silent, `{"command": "llama-server -m a.gguf -md b.gguf"}`, true},
		"switched off":       {silent, `{"command": "llama-server --spec-type none --special -m draft.gguf"}`, false},
		"nothing at all":     {silent, "", false},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, c.server())
			f.collect(`profiles = "p-32-16"; users = 2; duration = "9s"`)
			stored := f.runs()[0]
			stored.Run.Settings = c.settings
			level := judge.New(stored, judge.Terms{}).Profiles[0].Levels[0]
			if slices.Contains(level.Warnings, "speculated") != c.want {
				t.Errorf("%s: got %v", name, level.Warnings)
			}
			if name == "replies" {
				expect(t, level, map[string]float64{"acceptance_rate": 0.25})
			}
		})
	}
}
