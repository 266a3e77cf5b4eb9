package engine

import (
	"fmt"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/sim/simtest"
	"infercard/internal/testenv"
)

type args = map[string]any

func TestArgv(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		want []string // joined by spaces
	}{
		{
			Spec{Engine: vllm, Repo: "o/m", Revision: "abc", Port: 1, TP: 2, Precision: "fp8", Thinking: new(false)},
			[]string{
				"vllm serve o/m --revision abc --host 127.0.0.1 --port 1 --tensor-parallel-size 2",
				"--enable-prompt-tokens-details",
				`--quantization fp8 --default-chat-template-kwargs {"enable_thinking":false}`,
			},
		},
		{
			Spec{Engine: vllm, Repo: "o/m", MaxLen: 5, Precision: "awq", Checkpoint: true, Args: args{
				"max_model_len": 9,
				"cache":         false,
				"list":          []any{"a", 2},
				"table":         map[string]any{"k": 0.5},
			}},
			[]string{
				"vllm serve o/m --host 127.0.0.1 --enable-prompt-tokens-details",
				`--no-cache --list a 2 --max_model_len 9 --table {"k":0.5}`,
			},
		},
		{
			Spec{Engine: vllm, Repo: "o/m", Precision: "bf16", Command: strings.Fields("docker run image {args} last")},
			[]string{"docker run image o/m --host 127.0.0.1 --enable-prompt-tokens-details --dtype bfloat16 last"},
		},
		{
			Spec{
				Engine:     sglang,
				Repo:       "o/m",
				Revision:   "abc",
				Port:       1,
				MaxLen:     9,
				TP:         2,
				Precision:  "bf16",
				Embeddings: true,
			},
			[]string{
				"sglang serve --model-path o/m --revision abc --host 127.0.0.1 --port 1 --context-length 9",
				"--tp-size 2 --is-embedding --enable-metrics --enable-cache-report --dtype bfloat16",
			},
		},
		{
			Spec{Repo: "{port}", Port: 7, Command: []string{"serve", "{model}", "--port={port}"}, Args: args{"x": 1}},
			[]string{"serve {port} --port=7 -x 1"},
		},
		{
			Spec{Engine: llamaCpp, Repo: "o/m", Precision: "q8_0", MaxLen: 512, Args: args{"-np": int64(4)}},
			[]string{"llama-server --hf-repo o/m:Q8_0 --host 127.0.0.1 --ctx-size 2048 --metrics -np 4"},
		},
		{
			Spec{Engine: llamaCpp, File: "m.gguf", MaxLen: 512, Args: args{"parallel": int64(4), "kv-unified": true}},
			[]string{"llama-server --model m.gguf --host 127.0.0.1 --ctx-size 512 --metrics --kv-unified --parallel 4"},
		},
		{
			Spec{Engine: llamaCpp, File: "m.gguf", MaxLen: 512, Args: args{"parallel": int64(4), "kv-unified": false}},
			[]string{
				"llama-server --model m.gguf --host 127.0.0.1 --ctx-size 2048",
				"--metrics --no-kv-unified --parallel 4",
			},
		},
	} {
		got := strings.Join(c.spec.Argv(), " ")
		want := strings.Join(c.want, " ")
		if got != want {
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
		"/v1/models": capture(t, "vllm-0.32.0-models.json"),
		"/version":   capture(t, "vllm-0.32.0-version.json"),
		"/metrics":   capture(t, "vllm-0.32.0-metrics.txt"),
	}
	id, err := identify(t, pages, Spec{Engine: llamaCpp})
	if err != nil || id.String() != "smol on vLLM 0.32.0" {
		t.Fatalf("got %+v, %v", id, err)
	}
	if id.MaxLen != 1024 || id.KVTokens != 11648 || id.Settings["enable-prefix-caching"] != "true" {
		t.Fatalf("got %#v", id)
	}
	id.KVTokens = 0
	id.LearnFromReply("vllm-0.32.0-tp4-dp2-ep-0a1b2c3d")
	id.LearnFromLog([]byte(capture(t, "vllm-0.32.0-log-kv-size.txt")))
	if id.TP != 4 || id.PP != 1 || id.EP != 8 || id.KVTokens != 2*11648 {
		t.Errorf("got %+v", id)
	}
}

func TestOlderVLLMCountsBlocks(t *testing.T) {
	const engine = `vllm:cache_config_info{engine="%d",block_size="16",num_gpu_blocks="100"} 1` + "\n"
	pages := map[string]string{
		"/v1/models": `{"data":[{"id":"m","owned_by":"vllm"}]}`,
		"/metrics":   fmt.Sprintf(engine+engine, 0, 1),
	}
	id, err := identify(t, pages, Spec{})
	if err != nil || id.KVTokens != 1600 {
		t.Errorf("got %#v, %v", id, err)
	}
}

func TestIdentifyLlamaCpp(t *testing.T) {
	pages := map[string]string{
		"/v1/models": capture(t, "llamacpp-b9222-models.json"),
		"/props":     capture(t, "llamacpp-b9222-props.json"),
	}
	for kvTokens, spec := range map[int]Spec{
		0:    {},
		512:  {Launched: true, Args: map[string]any{"parallel": 2, "kv-unified": true}},
		1024: {Launched: true, Args: map[string]any{"parallel": 2, "kv-unified": false}},
	} {
		id, err := identify(t, pages, spec)
		if err != nil || id.String() != "smol on llama.cpp b1-3c585b3" {
			t.Errorf("got %v, %v", id, err)
		}
		if id.Precision != "q8_0" || id.Slots != 2 || id.KVTokens != kvTokens {
			t.Errorf("want %d KV tokens: got %+v, %v", kvTokens, id, err)
		}
	}
}

func TestPickingAModel(t *testing.T) {
	const models = `{"id":"/home/ada/m.gguf"},{"id":"b:latest"},{"id":"c","root":"/x/models--o--n/snapshots/1"}`
	pages := map[string]string{"/v1/models": `{"data":[` + models + `]}`}
	for asked, want := range map[string]string{"m": "m", "b": "b:latest", "c": "o/n", "": "", "absent": "absent"} {
		id, err := identify(t, pages, Spec{ServedName: asked})
		if id.Model != want || badinput.Is(err) != (want == "") {
			t.Errorf("%q: got %q, %v", asked, id.Model, err)
		}
	}
}

func TestIdentifyFromCaptures(t *testing.T) {
	for _, c := range []struct {
		asked string
		pages map[string]string
		want  string
	}{
		{
			asked: "smol-b1",
			pages: map[string]string{
				"/v1/models":   "ollama-0.24.0-models.json",
				"/api/version": "ollama-0.24.0-version.json",
				"/api/ps":      "ollama-0.24.0-ps.json",
			},
			want: "smol-b1:latest on Ollama 0.24.0, f16, length 256, 0 KV, 0 slots",
		},
		{
			asked: "words",
			pages: map[string]string{"/v2": "triton-2.51.0-server.json"},
			want:  "words on Triton 2.51.0, , length 0, 0 KV, 0 slots",
		},
		{
			pages: map[string]string{"/v1/models": "triton-openai-2.70.0-models.json"},
			want:  "words on Triton (OpenAI frontend), , length 0, 0 KV, 0 slots",
		},
		{
			// These pages are from two different servers.
			pages: map[string]string{"/v1/models": "../llamacpp-models.json", "/props": "../llamacpp-props.json"},
			want:  "Qwen3-1.7B-Q4_K_M on llama.cpp b10499-6d05498, q8_0, length 4096, 0 KV, 4 slots",
		},
		{
			pages: map[string]string{
				"/v1/models": "llamacpp-b9222-models.json",
				"/props":     "llamacpp-b9222-props-unified.json",
			},
			want: "smol on llama.cpp b1-3c585b3, q8_0, length 512, 0 KV, 4 slots",
		},
		{
			pages: map[string]string{
				"/v1/models": "vllm-0.32.0-models.json",
				"/metrics":   "vllm-0.32.0-metrics-preempting.txt",
			},
			want: "smol on vLLM, , length 1024, 512 KV, 0 slots",
		},
		{
			pages: map[string]string{
				"/v1/models": "vllm-0.32.0-models.json",
				"/metrics":   "vllm-0.32.0-embeddings-metrics.txt",
			},
			want: "smol on vLLM, , length 1024, 0 KV, 0 slots",
		},
	} {
		for path, name := range c.pages {
			c.pages[path] = capture(t, name)
		}
		id, err := identify(t, c.pages, Spec{ServedName: c.asked})
		if err != nil {
			t.Fatalf("%s: %v", c.want, err)
		}
		got := fmt.Sprintf("%v, %s, length %d, %d KV, %d slots", id, id.Precision, id.MaxLen, id.KVTokens, id.Slots)
		if got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestIdentifySGLang(t *testing.T) {
	const info = `{"version":"0.5.6","api_key":"sk-secret","revision":null,"dtype":"bfloat16","quantization":null,` +
		`"tp_size":4,"pp_size":1,"dp_size":2,"ep_size":1,"max_total_num_tokens":1000,"max_running_requests":64}`
	const models = `{"data":[{"id":"o/m","owned_by":"sglang","max_model_len":4096}]}`
	for _, path := range []string{"/server_info", "/get_server_info"} {
		id, err := identify(t, map[string]string{"/v1/models": models, path: info}, Spec{})
		// Comparing all of it shows that the key is nowhere.
		want := Identity{
			Engine: sglang, Version: "0.5.6", ServedName: "o/m", Model: "o/m", Path: "o/m", Precision: "bf16",
			MaxLen: 4096, KVTokens: 2000, Slots: 64, TP: 4, PP: 1, DP: 2, EP: 1, Settings: map[string]string{},
		}
		if err != nil || !reflect.DeepEqual(id, want) {
			t.Errorf("%s: got %#v, %v", path, id, err)
		}
	}
}

func TestTritonListsItsModels(t *testing.T) {
	pages := map[string]string{
		"/v2":                       `{"name":"triton","version":"2"}`,
		"POST /v2/repository/index": `[{"name":"m"}]`,
	}
	id, err := identify(t, pages, Spec{})
	if err != nil || id.String() != "m on Triton 2" || !id.Dialect(nil).Triton {
		t.Errorf("got %#v, %v", id, err)
	}
}
