package engine

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/sim/simtest"
	"infercard/internal/testenv"
)

func TestArgv(t *testing.T) {
	for want, spec := range map[string]Spec{
		`vllm serve o/m --revision abc --host 127.0.0.1 --port 1 --tensor-parallel-size 2 --quantization fp8 --default-chat-template-kwargs {"enable_thinking":false}`: {
			Engine: vllm, Repo: "o/m", Revision: "abc", Port: 1, TP: 2, Precision: "fp8", Thinking: new(false),
		},
		`vllm serve o/m --host 127.0.0.1 --no-cache --list a 2 --max_model_len 9 --table {"k":0.5}`: {
			Engine: vllm, Repo: "o/m", MaxLen: 5, Precision: "awq", Checkpoint: true,
			Args: map[string]any{"max_model_len": 9, "cache": false, "list": []any{"a", 2}, "table": map[string]any{"k": 0.5}},
		},
		"docker run image o/m --host 127.0.0.1 --dtype bfloat16 last": {
			Engine: vllm, Repo: "o/m", Precision: "bf16", Command: []string{"docker", "run", "image", "{args}", "last"},
		},
		"serve {port} --port=7 -x 1": {Repo: "{port}", Port: 7, Command: []string{"serve", "{model}", "--port={port}"}, Args: map[string]any{"x": 1}},
		"llama-server --hf-repo o/m:Q8_0 --host 127.0.0.1 --ctx-size 2048 --metrics -np 4": {
			Engine: llamaCpp, Repo: "o/m", Precision: "q8_0", MaxLen: 512, Args: map[string]any{"-np": int64(4)},
		},
		"llama-server --model m.gguf --host 127.0.0.1 --ctx-size 512 --metrics --kv-unified --parallel 4": {
			Engine: llamaCpp, File: "m.gguf", MaxLen: 512, Args: map[string]any{"parallel": int64(4), "kv-unified": true},
		},
		"llama-server --model m.gguf --host 127.0.0.1 --ctx-size 2048 --metrics --no-kv-unified --parallel 4": {
			Engine: llamaCpp, File: "m.gguf", MaxLen: 512, Args: map[string]any{"parallel": int64(4), "kv-unified": false},
		},
	} {
		if got := strings.Join(spec.Argv(), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func capture(t *testing.T, name string) string {
	data, err := os.ReadFile(testenv.Shared(t, "data/captures/local/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func identify(t *testing.T, pages map[string]string, spec Spec) (Identity, error) {
	mux := http.NewServeMux()
	for path, page := range pages {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	}
	return Identify(t.Context(), simtest.Serve(t, mux).Client(), spec)
}

func TestIdentifyVLLM(t *testing.T) {
	pages := map[string]string{
		"/v1/models": capture(t, "vllm-0.32.0-models.json"), "/version": capture(t, "vllm-0.32.0-version.json"), "/metrics": capture(t, "vllm-0.32.0-metrics.txt"),
	}
	id, err := identify(t, pages, Spec{Engine: llamaCpp})
	if err != nil || id.String() != "smol on vLLM 0.32.0" || id.MaxLen != 1024 || id.KVTokens != 11648 || id.Settings["enable-prefix-caching"] != "true" {
		t.Fatalf("got %+v, %v", id, err)
	}
	id.KVTokens = 0
	id.LearnFromReply("vllm-0.32.0-tp4-dp2-ep-0a1b2c3d")
	id.LearnFromLog([]byte(capture(t, "vllm-0.32.0-log-kv-size.txt")))
	if id.TP != 4 || id.PP != 1 || id.EP != 8 || id.KVTokens != 2*11648 {
		t.Errorf("got %+v", id)
	}
}

func TestIdentifyLlamaCpp(t *testing.T) {
	pages := map[string]string{"/v1/models": capture(t, "llamacpp-b9222-models.json"), "/props": capture(t, "llamacpp-b9222-props.json")}
	for kvTokens, spec := range map[int]Spec{
		0:    {},
		512:  {Launched: true, Args: map[string]any{"parallel": 2, "kv-unified": true}},
		1024: {Launched: true, Args: map[string]any{"parallel": 2, "kv-unified": false}},
	} {
		id, err := identify(t, pages, spec)
		if err != nil || id.String() != "smol on llama.cpp b1-3c585b3" || id.Precision != "q8_0" || id.Slots != 2 || id.KVTokens != kvTokens {
			t.Errorf("want %d KV tokens: got %+v, %v", kvTokens, id, err)
		}
	}
}

func TestPickingAModel(t *testing.T) {
	pages := map[string]string{"/v1/models": `{"data":[{"id":"/home/ada/m.gguf"},{"id":"b:latest"},{"id":"c","root":"/x/models--o--n/snapshots/1"}]}`}
	for asked, want := range map[string]string{"m": "m", "b": "b:latest", "c": "o/n", "": "", "absent": ""} {
		if id, err := identify(t, pages, Spec{ServedName: asked}); id.Model != want || badinput.Is(err) != (want == "") {
			t.Errorf("%q: got %q, %v", asked, id.Model, err)
		}
	}
}

func TestGaugesOfAnUnknownEngine(t *testing.T) {
	for name, want := range map[string][2]float64{"vllm-0.32.0-metrics-preempting.txt": {3, 0}, "llamacpp-b9222-metrics-queued.prom": {2, 4}} {
		page, err := ParsePage([]byte(capture(t, name)))
		if g := generic.Gauges(page); err != nil || g.Running == nil || [2]float64{*g.Running, *g.Waiting} != want {
			t.Errorf("%s: got %+v, %v", name, g, err)
		}
	}
}
