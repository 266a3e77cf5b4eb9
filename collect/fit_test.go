package collect

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"infercard/internal/plan"
)

const (
	eightBConfig = `{"num_hidden_layers": 36, "num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128,
		"max_position_embeddings": 40960, "time_limit": Infinity}`
	eightBBytes = 16_381_470_720
)

// A fitFixture has a Hub with o/m at main and v1, o/gated, and o/silent, which never answers.
type fitFixture struct {
	*fixture
	asked atomic.Int32
}

func newFitFixture(t *testing.T) *fitFixture {
	f := &fitFixture{fixture: newFixture(t, http.NotFoundHandler())}
	models := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.asked.Add(1)
		const listing = `[{"path": "config.json", "size": 9}, {"path": "model.safetensors", "size": %d}]`
		switch path := r.URL.Path; {
		case strings.Contains(path, "silent"):
			<-r.Context().Done()
		case strings.Contains(path, "gated") && r.Header.Get("Authorization") != "Bearer secret":
			w.Header().Set("X-Error-Code", "GatedRepo")
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(path, "/tree/main"):
			fmt.Fprintf(w, listing, int64(eightBBytes))
		case strings.HasSuffix(path, "/tree/v1"):
			fmt.Fprintf(w, listing, int64(10*eightBBytes))
		default:
			fmt.Fprint(w, eightBConfig)
		}
	}))
	t.Cleanup(models.Close)
	f.env["HF_ENDPOINT"] = models.URL
	f.env["HF_HUB_CACHE"] = t.TempDir()
	return f
}

func (f *fitFixture) expect(ctx context.Context, model, says string) {
	f.t.Helper()
	const head = "profiles = \"chat-128-128\"\nmax_len = 16384\n[hardware.h100]\ngpu = \"H100 80GB\"\n[model.m]\n"
	path := filepath.Join(f.options.Cache, "infercard.toml")
	write(f.t, path, head+strings.ReplaceAll(model, "; ", "\n"))
	p, err := plan.Read(path, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	if text := DryRun(ctx, p.Pairs, f.options); !strings.Contains(text, says) {
		f.t.Errorf("%s: no %q in:\n%s", model, says, text)
	}
}

// checkpointAt writes a sparse file of weights.
func checkpointAt(t *testing.T, folder string) {
	write(t, filepath.Join(folder, "config.json"), eightBConfig)
	write(t, filepath.Join(folder, "model.safetensors"), "")
	if err := os.Truncate(filepath.Join(folder, "model.safetensors"), 1<<29); err != nil {
		t.Fatal(err)
	}
}

func TestADryRunSaysWhetherALaunchFits(t *testing.T) {
	f := newFitFixture(t)
	for settings, says := range map[string]string{
		``:                `yes, by estimate, with room for about 390,000 KV tokens`,
		`revision = "v1"`: "no, by estimate",
		`args = { gpu-memory-utilization = 0.3 }`:                 "too close to call",
		`args = { gpu_memory_utilization = "most" }`:              "not known: cannot work with the value most",
		`args = { kv-cache-dtype = "fp8" }`:                       "about 770,000 KV",
		`args = { kv-cache-dtype = "nvfp4" }`:                     "not known: a KV cache of nvfp4",
		`args = { max-model-len = 50000 }`:                        "no, the model's context ends at 40,960",
		`args = { cpu-offload-gb = 10 }`:                          "not known: --cpu-offload-gb",
		`precision = "fp8"`:                                       "not known: the weights are quantised as they load",
		`engine = "sglang"; args = { mem-fraction-static = 0.5 }`: "about 160,000 KV",
		`engine = "llama.cpp"`:                                    "not known: only a launch of vLLM or SGLang",
	} {
		f.expect(t.Context(), `repo = "o/m"; `+settings, says)
	}
}

func TestTheFitReadsFoldersAndTheCacheBeforeTheHub(t *testing.T) {
	f := newFitFixture(t)
	checkpointAt(t, filepath.Join(f.options.Cache, "final"))
	f.expect(t.Context(), `repo = "./final"`, "0.5 GiB for weights")
	cached := filepath.Join(f.env["HF_HUB_CACHE"], "models--o--m")
	write(t, filepath.Join(cached, "refs", "main"), "abc")
	checkpointAt(t, filepath.Join(cached, "snapshots", "abc"))
	f.expect(t.Context(), `repo = "o/m"`, "0.5 GiB for weights")
	f.env["HF_HUB_OFFLINE"] = "1"
	f.expect(t.Context(), `repo = "o/other"`, "not known: HF_HUB_OFFLINE is set")
	if f.asked.Load() != 0 {
		t.Error("the Hub was asked")
	}

	delete(f.env, "HF_HUB_OFFLINE")
	if err := os.Remove(filepath.Join(cached, "snapshots", "abc", "model.safetensors")); err != nil {
		t.Fatal(err)
	}
	f.expect(t.Context(), `repo = "o/m"`, "15.3 GiB for weights")
}

func TestTheFitSaysWhyTheHubGaveNothing(t *testing.T) {
	f := newFitFixture(t)
	f.expect(t.Context(), `repo = "o/gated"`, "not known: o/gated is gated")
	f.env["HF_TOKEN"] = "secret"
	f.expect(t.Context(), `repo = "o/gated"`, "yes, by estimate")
	ctx, cancel := context.WithTimeout(t.Context(), 100*ms)
	defer cancel()
	f.expect(ctx, `repo = "o/silent"`, "not known: the Hub gave no answer")
}

func TestAnAttachedServerHasNoFit(t *testing.T) {
	if text := newQuiz(t).dryRun(threeLevels); strings.Contains(text, "fits:") {
		t.Error(text)
	}
}
