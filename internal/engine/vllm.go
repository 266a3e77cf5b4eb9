package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"infercard/internal/diagnose"
	"infercard/internal/llm"
)

var vllm = &Engine{
	Name:  "vllm",
	Label: "vLLM",
	Advice: diagnose.Advice{
		Slots:       "--max-num-seqs",
		KVCache:     "--gpu-memory-utilization",
		Prefill:     "--max-num-batched-tokens",
		PrefixCache: "--enable-prefix-caching",
		Offload:     "--kv-offloading-size",
	},
	takesSalt:   true,
	ownedBy:     []string{"vllm", "vllm-frontend-rs"},
	launch:      launchVLLM,
	describe:    describeVLLM,
	fingerprint: fingerprintVLLM,
	kvInLog:     regexp.MustCompile(`KV cache size: ([\d,]+) tokens`),
	readyPath:   "/health",
	exactLength: ignoreEOS,
	thinking:    templateThinking,
	metrics:     vllmMetrics,
}

var vllmMetrics = metricNames{
	running:     []string{"vllm:num_requests_running"},
	waiting:     []string{"vllm:num_requests_waiting"},
	kvUse:       []string{"vllm:kv_cache_usage_perc", "vllm:gpu_cache_usage_perc"},
	preemptions: []string{"vllm:num_preemptions_total"},
	cacheHits:   []string{"vllm:prefix_cache_hits_total", "vllm:gpu_prefix_cache_hits_total"},
	cacheTotal:  []string{"vllm:prefix_cache_queries_total", "vllm:gpu_prefix_cache_queries_total"},

	promptTokens: []string{"vllm:prompt_tokens_total"},
	outputTokens: []string{"vllm:generation_tokens_total"},
	speculation:  "vllm:spec_",
}

// vllmCacheBlock is the step in which cache hits come. Hybrid models have one of many hundred tokens.
func vllmCacheBlock(page Page) *float64 {
	for _, cache := range page["vllm:cache_config_info"] {
		alignment := parseCount(cache.Labels["cache_hit_alignment_tokens"])
		if tokens := cmp.Or(alignment, parseCount(cache.Labels["block_size"])); tokens > 0 {
			return new(float64(tokens))
		}
	}
	return nil
}

func launchVLLM(s Spec) ([]string, []flag) {
	flags := withValues(
		flag{"", cmp.Or(s.File, s.Repo)},
		flag{"revision", s.HubRevision()},
		flag{"served-model-name", s.ServedName},
		flag{"host", "127.0.0.1"},
		flag{"port", s.Port},
		flag{"max-model-len", s.MaxLen},
		flag{"tensor-parallel-size", s.TP},
		flag{"pipeline-parallel-size", s.PP},
		flag{"data-parallel-size", s.DP},
		flag{"enable-expert-parallel", s.EP > 1},
		flag{"enable-prompt-tokens-details", !s.Embeddings},
	)
	flags = append(flags, precisionFlags(s)...)
	if s.Embeddings {
		flags = append(flags, flag{"runner", "pooling"})
	} else if s.Thinking != nil {
		flags = append(flags, flag{"default-chat-template-kwargs", map[string]bool{"enable_thinking": *s.Thinking}})
	}
	return []string{"vllm", "serve"}, flags
}

// AdviceFor leaves out a setting that a run, whose settings are given as stored, has no room to raise.
// Left alone, vLLM takes all the memory that it finds free.
func (e *Engine) AdviceFor(storedSettings string) diagnose.Advice {
	advice := e.Advice
	if e != vllm {
		return advice
	}
	var settings map[string]any
	_ = json.Unmarshal([]byte(storedSettings), &settings) // a run may have none
	for name, value := range settings {
		share, err := strconv.ParseFloat(FormatValue(value), 64)
		if plain(name) == plain(advice.KVCache) && err == nil && share < 1 {
			return advice
		}
	}
	advice.KVCache = ""
	return advice
}

// vllmCacheSettings gives the setting that each label of vllm:cache_config_info reports.
var vllmCacheSettings = map[string]string{
	"gpu_memory_utilization": "gpu-memory-utilization",
	"cache_dtype":            "kv-cache-dtype",
	"enable_prefix_caching":  "enable-prefix-caching",
}

func describeVLLM(ctx context.Context, client *llm.Client, _ Spec, id *Identity) {
	var version struct{ Version string }
	if client.GetJSON(ctx, "/version", &version) == nil {
		id.Version = version.Version
	}
	text, err := client.Get(ctx, "/metrics")
	if err != nil {
		return
	}
	page, _ := ParsePage(text) // a page that cannot be read leaves the cache unknown
	engines := page["vllm:cache_config_info"]
	if len(engines) == 0 {
		return
	}
	cache := engines[0].Labels
	// The token count is for one data-parallel engine; the block count is already summed.
	// An encoder has no cache: its token count is None, beside one block that is never used.
	if tokens, reported := cache["kv_cache_size_tokens"]; reported {
		id.KVTokens = parseCount(tokens) * len(engines)
	} else {
		id.KVTokens = parseCount(cache["num_gpu_blocks"]) * parseCount(cache["block_size"])
	}
	for label, setting := range vllmCacheSettings {
		if value := cache[label]; value != "" && value != "None" {
			id.Settings[setting] = strings.ToLower(value)
		}
	}
}

var vllmDegree = regexp.MustCompile(`-(tp|pp|dp)(\d+)`)

// fingerprintVLLM reads vllm-VERSION[-tpN][-ppN][-dpN][-ep]-HASH, which leaves out degrees of 1.
func fingerprintVLLM(fingerprint string, id *Identity) {
	if !strings.HasPrefix(fingerprint, "vllm-"+id.Version+"-") {
		return
	}
	degrees := map[string]int{"tp": 1, "pp": 1, "dp": 1}
	for _, match := range vllmDegree.FindAllStringSubmatch(fingerprint, -1) {
		degrees[match[1]] = parseCount(match[2])
	}
	id.TP = degrees["tp"]
	id.PP = degrees["pp"]
	id.DP = degrees["dp"]
	id.EP = 1
	if strings.Contains(fingerprint, "-ep-") {
		id.EP = id.TP * id.DP
	}
}
