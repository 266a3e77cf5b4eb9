package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestSGLangCountsEveryScheduler(t *testing.T) {
	const models = `{"data":[{"id":"o/m","owned_by":"sglang"}]}`
	const scheduler = `{"effective_max_running_requests_per_dp":48}`
	const two = `"internal_states":[` + scheduler + `,` + scheduler + `]`
	for fields, want := range map[string]string{
		`"dp_size":1,"attn_dp_size":1,"internal_states":[` + scheduler + `]`: "DP 1, 1000 KV, 48 slots, map[]",

		`"dp_size":1,"attn_dp_size":2,` + two:           "DP 2, 2000 KV, 96 slots, map[attn-dp-size:2]",
		`"dp_size":2,"attn_dp_size":4`:                  "DP 8, 8000 KV, 0 slots, map[attn-dp-size:4]",
		`"dp_size":2,"enable_dp_attention":true,` + two: "DP 2, 2000 KV, 96 slots, map[]",
	} {
		info := `{"max_total_num_tokens":1000,"max_running_requests":null,` + fields + `}`
		id, err := identify(t, map[string]string{"/v1/models": models, "/server_info": info}, Spec{})
		got := fmt.Sprintf("DP %d, %d KV, %d slots, %v", id.DP, id.KVTokens, id.Slots, id.Settings)
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v", fields, got, err)
		}
	}
}

func TestSGLangsAbsentCountersAreZero(t *testing.T) {
	for page, want := range map[string]string{
		"sglang:num_running_reqs 2":   "2 - - 0 0 0",
		"vllm:num_requests_running 2": "2 - - - - -",
		"up 1":                        "- - - - - -",
	} {
		got := gauges(t, generic, page)
		if got != want {
			t.Errorf("%s: got %s", page, got)
		}
	}
}

func TestPrioritiesCountOnce(t *testing.T) {
	const page = `sglang:num_running_reqs{priority=""} 5
sglang:num_running_reqs{priority="0"} 2
sglang:num_running_reqs{priority="9"} 3
sglang:num_queue_reqs{priority=""} 1
sglang:num_queue_reqs{priority="None"} 1
sglang:prompt_tokens_total{priority=""} 10
sglang:prompt_tokens_total{priority="9"} 30`
	got := gauges(t, sglang, page)
	if got != "5 1 - 0 0 40" {
		t.Errorf("got %s", got)
	}
}

func TestIdentifyTRTLLM(t *testing.T) {
	const page = `trtllm_num_requests_running 3
trtllm_num_requests_waiting 4
trtllm_kv_cache_utilization 0.5
trtllm_kv_cache_max_blocks 100
trtllm_kv_cache_tokens_per_block 32`
	pages := map[string]string{
		"/v1/models":          `{"data":[{"id":"m","owned_by":"tensorrt_llm"}]}`,
		"/version":            `{"version":"1.2.0"}`,
		"/prometheus/metrics": page,
	}
	id, err := identify(t, pages, Spec{})
	if err != nil || id.String() != "m on TensorRT-LLM 1.2.0" || id.KVTokens != 3200 {
		t.Fatalf("got %#v, %v", id, err)
	}
	got := gauges(t, id.Engine, pages[id.Engine.MetricsPath()])
	if got != "3 4 0.5 - - -" {
		t.Errorf("got %s", got)
	}
}

func TestVLLMReportsCachedTokens(t *testing.T) {
	command := strings.Join(Spec{Engine: vllm, Repo: "o/m"}.Argv(), " ")
	if !strings.Contains(command, " --enable-prompt-tokens-details") {
		t.Errorf("got %s", command)
	}
}

func TestMoreMemoryIsAdvisedOnlyWhereItIsHeldBack(t *testing.T) {
	for settings, want := range map[string]string{
		``:                                 "",
		`{"gpu-memory-utilization":"1.0"}`: "",
		`{"gpu_memory_utilization":"0.9"}`: "--gpu-memory-utilization",
	} {
		got := vllm.AdviceFor(settings).KVCache
		if got != want {
			t.Errorf("%s: got %q", settings, got)
		}
	}
}
