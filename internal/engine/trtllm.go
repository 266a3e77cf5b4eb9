package engine

import (
	"context"
	"math"

	"infercard/internal/diagnose"
	"infercard/internal/llm"
)

// Its /metrics is JSON, and reading that page empties it.
const trtllmMetricsPath = "/prometheus/metrics"

// trtllm is TensorRT-LLM's own server, trtllm-serve.
var trtllm = &Engine{
	Name:  "trtllm",
	Label: "TensorRT-LLM",
	Advice: diagnose.Advice{
		Slots:   "--max_batch_size",
		KVCache: "--free_gpu_memory_fraction",
		Prefill: "--max_num_tokens",
	},
	ownedBy:     []string{"tensorrt_llm"},
	describe:    describeTRTLLM,
	readyPath:   "/health",
	exactLength: ignoreEOS,
	thinking:    templateThinking,
	metrics: metricNames{
		path:       trtllmMetricsPath,
		running:    []string{"trtllm_num_requests_running"},
		waiting:    []string{"trtllm_num_requests_waiting"},
		kvUse:      []string{"trtllm_kv_cache_utilization"},
		cacheHits:  []string{"trtllm_prompt_cached_tokens_total"},
		cacheTotal: []string{"trtllm_prompt_tokens_total"},

		promptTokens: []string{"trtllm_prompt_tokens_total"},
		outputTokens: []string{"trtllm_generation_tokens_total"},
	},
}

func describeTRTLLM(ctx context.Context, client *llm.Client, _ Spec, id *Identity) {
	var version struct{ Version string }
	if client.GetJSON(ctx, "/version", &version) == nil {
		id.Version = version.Version
	}
	text, err := client.Get(ctx, trtllmMetricsPath)
	if err != nil {
		return
	}
	page, _ := ParsePage(text) // a page that cannot be read leaves the cache unknown
	blocks := page.sum([]string{"trtllm_kv_cache_max_blocks"})
	blockTokens := page.combine([]string{"trtllm_kv_cache_tokens_per_block"}, math.Max)
	if blocks != nil && blockTokens != nil {
		id.KVTokens = int(*blocks) * int(*blockTokens)
	}
}
