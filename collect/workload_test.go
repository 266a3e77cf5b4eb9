package collect

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/results"
	"infercard/internal/sim"
)

func TestDrawnLengthsAreExact(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: ms, ITL: ms, MaxLen: 130}))
		f.collect(`profiles = "N(80,20)/(20,8)"; users = 4; start = "burst"; requests = 200`)
		lengths := map[int]bool{}
		for r := range f.raw().Requests.All {
			lengths[*r.AskedInput] = true
			if r.Outcome != results.OK || *r.InputTokens != *r.AskedInput || *r.OutputTokens != *r.AskedOutput {
				t.Fatalf("got %s", results.MarshalRow(r))
			}
		}
		if len(lengths) < 40 {
			t.Errorf("only %d lengths", len(lengths))
		}
	})
}

func TestAReplyOf32000Tokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{TTFT: ms, ITL: 100 * time.Microsecond}))
		level := f.firstLevel(`profiles = "p-16-32000"; users = 1; start = "burst"; requests = 1`)
		expect(t, level, map[string]float64{"output_tokens_mean": 32000, "itl_p99_ms": 0.1, "e2e_p50_ms": 3200.9})
	})
}

func TestASharedPrefixIsCachedAndAnImageIsCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const settings = `profiles = ["rag", "I(280,140,2)"]; users = 2; duration = "3s"`
		const rag = `[profile.rag]; input = 300; output = 4; shared_prefix = 160`
		c := newFixture(t, sim.New(healthy)).collect(settings, rag)
		level := c.Explained[0].Levels[0]
		if *level.CachedTokensMean < 160 || *level.CachedTokensMean > 176 || *level.CacheHitRate < 0.5 {
			t.Errorf("got %s", results.MarshalRow(level))
		}
		expect(t, c.Explained[1].Levels[0], map[string]float64{"input_tokens_mean": 64 + 2*50, "failed": 0})
	})
}

// writeChats writes six ShareGPT4V records and their picture. The first record names a picture that is absent.
func writeChats(t *testing.T, dir string) {
	t.Helper()
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 280, 280)))
	write(t, filepath.Join(dir, "pictures", "coco", "1.png"), picture.String())
	var records []string
	for n := range 6 {
		question := fmt.Sprintf(`{"from": "human", "value": "<image>\n%s"}`, strings.Repeat("tell ", 20+n))
		reply := fmt.Sprintf(`{"from": "gpt", "value": "%s"}`, strings.Repeat("four", 2+n))
		record := fmt.Sprintf(`{"image": "coco/%d.png", "conversations": [%s, %s]}`, min(n, 1), question, reply)
		records = append(records, record)
	}
	write(t, filepath.Join(dir, "chats.json"), "["+strings.Join(records, ",\n")+"]")
}

func TestAReplaySendsEveryServerTheSamePrompts(t *testing.T) {
	var sent [2][]string
	for i := range sent {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(healthy))
			writeChats(t, f.options.Cache)
			const settings = `profiles = "mine"; users = 1; start = "burst"; requests = 10`
			const replay = `replay = { file = "chats.json", images = "pictures", recorded_lengths = true }`
			c := f.collect(settings, "[profile.mine]", replay)
			expect(t, c.Explained[0].Levels[0], map[string]float64{
				"input_tokens_mean":  100 + 23 + sim.TemplateTokens,
				"output_tokens_mean": 5,
				"cached_tokens_mean": 12.8, // a block of 16, in all but the first of each pass
			})
			for r := range f.raw().Requests.All {
				sent[i] = append(sent[i], fmt.Sprint(*r.InputTokens))
			}
			if !f.said("1 whose image is not under") || !strings.HasPrefix(c.Explained[0].PromptSource, "replay:") {
				t.Errorf("source %q, after:\n%s", c.Explained[0].PromptSource, f.output())
			}
		})
	}
	if !slices.Equal(sent[0], sent[1]) {
		t.Errorf("got %v", sent)
	}
}

func TestTelemetryOfAFullCacheAndARemoteGPU(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.KVTokens = 400
		server := sim.New(config)
		began := time.Now()
		f := newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/gpus/metrics" {
				server.ServeHTTP(w, r)
				return
			}
			collected := time.Since(began).Truncate(2 * time.Second) // it repeats itself in between
			const labels = `{gpu="0",UUID="a",modelName="H800"}`
			fmt.Fprintf(w, "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION%s %d\n", labels, 250*collected.Milliseconds())
			fmt.Fprintf(w, "DCGM_FI_DEV_GPU_UTIL%s 19\n", labels)
		}))
		c := f.collect(`profiles = "p-50-150"; users = 6; duration = "20s"; dcgm = "127.0.0.1:1/gpus"`)
		level := c.Explained[0].Levels[0]
		expect(t, level, map[string]float64{"watts": 250, "gpu_util_mean": 0.19, "client_lag_ms": 0, "failed": 0})
		cacheWasFull := *level.Preemptions != 0 && *level.KVUseMax >= 0.95 && *level.WaitingMean >= 1
		if !cacheWasFull || c.Run.GPUName != "H800" || *c.Run.GPUCount != 1 {
			t.Errorf("on %s: %s", c.Run.GPUName, results.MarshalRow(level))
		}
	})
}

func TestASlowMetricsPageIsAMissingSample(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := sim.New(healthy)
		f := newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/metrics" {
				<-r.Context().Done()
				return
			}
			server.ServeHTTP(w, r)
		}))
		level := f.firstLevel(`profiles = "p-20-16"; users = 1; duration = "2s"`)
		expect(t, level, map[string]float64{"output_tok_s": 80})
		if level.RunningMean != nil {
			t.Errorf("running %v", *level.RunningMean)
		}
	})
}

func TestAfterSaveKeepsACopyThatResumes(t *testing.T) {
	f := newFixture(t, sim.New(sim.Config{TTFT: ms}))
	keeper := t.TempDir()
	const twoLevels = `profiles = "p-12-2"; users = [1, 2]; start = "burst"`
	const copyOnce = "test -e $1/{run_id} || cp -r $0 $1"
	f.collect(twoLevels, fmt.Sprintf(`after_save = ["sh", "-c", "%s", "{run_dir}", "%s"]`, copyOnce, keeper))
	f.options.Results = keeper
	first := f.runs()[0].Levels
	f.collect(twoLevels)
	runs := f.runs()
	resumed := len(runs) == 1 && len(runs[0].Levels) == 2
	if len(first) != 1 || !resumed || runs[0].Levels[0].Salt != first[0].Salt {
		t.Errorf("the copy had %d levels, and became %d runs", len(first), len(runs))
	}
	err := f.try(t.Context(), `profiles = "p-12-2"; users = 3; start = "burst"; after_save = ["false"]`).Err
	if err == nil || len(f.runs()[0].Levels) != 3 {
		t.Errorf("a failing command gave %v", err)
	}
}

func TestSmokeSendsEachKindAndStoresNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(sim.Config{ITL: time.Second, MaxLen: 8000}))
		f.options.Smoke = true
		began := time.Now()
		settings := strings.Replace(writeDoublingTask(f), "[]", `["p-100-4000", "E(8)", "long-9000-1"]`, 1)
		err := f.try(t.Context(), settings).Err
		stored, _ := os.ReadDir(f.options.Results)
		if err != nil || len(stored) > 0 || time.Since(began) > time.Minute {
			t.Errorf("%v after %v:\n%s", err, time.Since(began), f.output())
		}
		for _, want := range []string{"p-100-4000: ok", "E(8): ok", "gsm8k: ok", "long-9000-1 would be skipped"} {
			if !f.said(want) {
				t.Errorf("want %q in:\n%s", want, f.output())
			}
		}
	})
}
