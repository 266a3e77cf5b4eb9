package fits

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	qwen8B = `{"num_hidden_layers": 36, "num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128,
		"max_position_embeddings": 40960, "sliding_window": null, "torch_dtype": "bfloat16"}`
	qwen235B = `{"num_hidden_layers": 94, "num_attention_heads": 64, "num_key_value_heads": 4, "head_dim": 128,
		"hidden_size": 4096, "num_experts": 128, "max_position_embeddings": 40960}`
	deepSeek = `{"num_hidden_layers": 61, "num_attention_heads": 128, "hidden_size": 7168,
		"kv_lora_rank": 512, "qk_rope_head_dim": 64, "max_position_embeddings": 163840}`
	// small takes 2 × 12 layers × 8 heads × 64 × 2 bytes a token.
	small = `"num_hidden_layers": 12, "num_attention_heads": 8, "hidden_size": 512,
		"max_position_embeddings": 4096`
	smallToken = 24576
)

var (
	gptOSS = `{"num_hidden_layers": 36, "num_attention_heads": 64, "num_key_value_heads": 8, "head_dim": 64,
		"sliding_window": 128, "max_position_embeddings": 131072, "layer_types": [` +
		strings.TrimSuffix(strings.Repeat(`"sliding_attention", "full_attention",`, 18), ",") + `]}`
	h100 = Memory{79.65, 79.65}
)

func checkpoint(t *testing.T, config string, weightsGiB float64) Checkpoint {
	t.Helper()
	model, err := ReadModel([]byte(config))
	if err != nil {
		t.Fatal(err)
	}
	return Checkpoint{Model: model, Bytes: int64(weightsGiB * gib)}
}

func estimate(t *testing.T, c Checkpoint, l Launch, memory Memory) Estimate {
	t.Helper()
	e, err := Of(c, l, memory)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestTheCacheIsWhatVLLMReported(t *testing.T) {
	for _, c := range []struct {
		config                    string
		tp                        int
		bytes, cacheGiB, reported float64
	}{
		{qwen8B, 1, 147456, 51.8, 377024},
		{qwen235B, 4, 48128, 8.11, 178880},
		{deepSeek, 8, 70272, 133.02, 2032480},
	} {
		e := estimate(t, checkpoint(t, c.config, 1), Launch{TP: c.tp, MaxLen: 1}, h100)
		tokens := c.cacheGiB / e.Request
		if e.Request*gib != c.bytes || math.Abs(tokens/c.reported-1) > 0.012 {
			t.Errorf("%v bytes and %.0f tokens, want %v and %v", e.Request*gib, tokens, c.bytes, c.reported)
		}
	}
	e := estimate(t, checkpoint(t, gptOSS, 60.8), Launch{StepTokens: 1024}, h100)
	if math.Abs(e.Request-4.54) > 0.005 {
		t.Errorf("gpt-oss needs %v GiB, want 4.54", e.Request)
	}
	e = estimate(t, checkpoint(t, qwen8B, 15.26), Launch{MaxLen: 16384, Share: 0.9}, h100)
	if e.Verdict != Fits || math.Abs(float64(e.Tokens)/377024-1) > 0.01 {
		t.Errorf("want about 377,024 tokens, got %+v", e)
	}
}

func TestVerdicts(t *testing.T) {
	l4, a100 := Memory{22.5, 22.5}, Memory{40, 80}
	for name, c := range map[string]struct {
		config  string
		weights float64
		launch  Launch
		memory  Memory
		says    string
	}{
		"has failed on an H100": {gptOSS, 60.8, Launch{}, h100, "too close to call"},
		"on two":                {gptOSS, 60.8, Launch{TP: 2}, h100, "yes, by estimate"},
		"weights too large":     {qwen235B, 220, Launch{TP: 2}, h100, "more of them"},
		"context too large":     {qwen8B, 15.26, Launch{Share: 0.85}, l4, "no, by estimate"},
		"a shorter context":     {qwen8B, 15.26, Launch{MaxLen: 4096}, l4, "yes"},
		"either size of A100":   {qwen8B, 50, Launch{}, a100, "too close"},
		"beyond the model":      {qwen8B, 15.26, Launch{MaxLen: 65536}, h100, "ends at 40,960"},
		"allowed beyond it":     {qwen8B, 15.26, Launch{MaxLen: 65536, AllowsLonger: true}, h100, "yes"},
		"no GPU":                {qwen8B, 15.26, Launch{}, Memory{}, "GPUs of 28 GiB would do"},
	} {
		answer, _ := estimate(t, checkpoint(t, c.config, c.weights), c.launch, c.memory).Lines()
		if !strings.Contains(answer, c.says) {
			t.Errorf("%s: %s", name, answer)
		}
	}
}

func TestTheMemoryCalledEnoughFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		c := checkpoint(t, qwen8B, 200*random.Float64())
		launch := Launch{MaxLen: 1 + random.IntN(40960), Share: 0.05 + 0.95*random.Float64()}
		enough := estimate(t, c, launch, Memory{}).Enough
		if e := estimate(t, c, launch, Memory{enough, enough}); e.Verdict != Fits || e.Tokens < e.Context {
			t.Fatalf("%+v: %+v", launch, e)
		}
	}
}

func TestConfigsAndLaunches(t *testing.T) {
	const window = `, "sliding_window": 1000`
	const whole, slid = 4096 * smallToken, 1024 * smallToken
	for _, c := range []struct {
		more             string
		launch           Launch
		request, weights float64
	}{
		{`, "head_dim": null`, Launch{}, whole, 1},
		{`, "num_key_value_heads": 2`, Launch{TP: 8}, whole / 8, 1.0 / 8},
		{`, "dtype": "float32"`, Launch{}, whole, 0.5},
		{``, Launch{Float32: true}, whole * 2, 2},
		{``, Launch{FP8Cache: true}, whole / 2, 1},
		{``, Launch{PP: 5}, whole / 4, 0.25},
		{``, Launch{DP: 2}, whole, 1},
		{`, "rope_scaling": {"type": "linear", "factor": 4}`, Launch{}, whole * 4, 1},
		{`, "rope_scaling": {"rope_type": "llama3", "factor": 8}`, Launch{}, whole, 1},
		{window + `, "use_sliding_window": false`, Launch{}, whole, 1},
		{window + `, "model_type": "mistral"`, Launch{StepTokens: 24}, slid, 1},
		{window + `, "model_type": "mistral"`, Launch{StepTokens: 24, MayKeepAll: true}, whole, 1},
		{window + `, "sliding_window_pattern": 4`, Launch{StepTokens: 24}, (whole + 3*slid) / 4, 1},
		{window + `, "model_type": "gemma2"`, Launch{StepTokens: 24}, 4 * (whole + slid) / 2, 1},
	} {
		for _, config := range []string{"{" + small + c.more + "}", `{"text_config": {` + small + c.more + "}}"} {
			e := estimate(t, checkpoint(t, config, 1), c.launch, h100)
			if e.Request*gib != c.request || e.Weights != c.weights {
				t.Errorf("%s, %+v: %v bytes, %v GiB", config, c.launch, e.Request*gib, e.Weights)
			}
		}
	}
}

func TestWhatIsNotCoveredIsNotKnown(t *testing.T) {
	for more, says := range map[string]string{
		`, "layer_types": ["linear_attention"]`: "linear_attention",
		`, "mamba_d_state": 16`:                 "mamba_d_state",
		`, "hybrid_override_pattern": "M-M*"`:   "hybrid_override_pattern",
		`, "attention_chunk_size": 8192`:        "attention_chunk_size",
		`, "sliding_window": 128`:               "which layers",
		`, "num_hidden_layers": [1, 2]`:         "does not give",
		`,`:                                     "config.json",
	} {
		_, err := ReadModel([]byte("{" + small + more + "}"))
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", more, err)
		}
	}
	for _, launch := range []Launch{{Quantises: true}, {DP: 2}, {TP: 3}} {
		if _, err := Of(checkpoint(t, qwen235B, 1), launch, h100); err == nil {
			t.Errorf("%+v is called known", launch)
		}
	}
}

func TestOnlyTheLoadedWeightsCount(t *testing.T) {
	const index, first, second = "model.safetensors.index.json", "m-1-of-2.safetensors", "m-2-of-2.safetensors"
	read := func(string) ([]byte, error) {
		return []byte(`{"weight_map": {"a": "` + first + `", "b": "` + second + `", "c": "` + first + `"}}`), nil
	}
	for _, c := range []struct {
		sizes map[string]int64
		want  int64
	}{
		{map[string]int64{"model.safetensors": 5000, "pytorch_model.bin": 7000, "original/m.safetensors": 9000}, 5000},
		{map[string]int64{"pytorch_model.bin": 7000, "training_args.bin": 4000}, 7000},
		{map[string]int64{"consolidated.safetensors": 5000, index: 1, first: 2000, second: 3000}, 5000},
		{map[string]int64{index: 1, first: 2000, second: 3000, "m-1-of-1.safetensors": 9000}, 5000},
		{map[string]int64{index: 1, first: 2000}, 0},
		{map[string]int64{first: 2000}, 0},
		{map[string]int64{"model.safetensors": 135}, 0},
		{map[string]int64{"model.gguf": 5000}, 0},
	} {
		got, err := WeightBytes(c.sizes, read)
		if got != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%v: %d, %v", c.sizes, got, err)
		}
	}
}
