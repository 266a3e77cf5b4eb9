package engine

import (
	"cmp"
	"context"
	"regexp"
	"strconv"

	"infercard/internal/diagnose"
	"infercard/internal/llm"
)

var sglang = &Engine{
	Name:  "sglang",
	Label: "SGLang",
	Advice: diagnose.Advice{
		Slots:       "--max-running-requests",
		KVCache:     "--mem-fraction-static",
		Prefill:     "--chunked-prefill-size",
		PrefixCache: "--disable-radix-cache",
		Offload:     "--enable-hierarchical-cache",
	},
	ownedBy:     []string{"sglang"},
	launch:      launchSGLang,
	describe:    describeSGLang,
	kvInLog:     regexp.MustCompile(`max_total_num_tokens=(\d+)`),
	readyPath:   "/health",
	exactLength: ignoreEOS,
	thinking:    templateThinking,
	takesSalt:   true,
	metrics: metricNames{
		running:     []string{"sglang:num_running_reqs"},
		waiting:     []string{"sglang:num_queue_reqs"},
		kvUse:       []string{"sglang:token_usage"},
		preemptions: []string{"sglang:num_retracted_requests_total"},
		cacheHits:   []string{"sglang:cached_tokens_total"},
		cacheTotal:  []string{"sglang:prompt_tokens_total"},

		promptTokens: []string{"sglang:prompt_tokens_total"},
		outputTokens: []string{"sglang:generation_tokens_total"},
		speculation:  "sglang:spec_",
		lateCounters: true,
	},
}

func launchSGLang(s Spec) ([]string, []flag) {
	flags := withValues(
		flag{"model-path", cmp.Or(s.File, s.Repo)},
		flag{"revision", s.HubRevision()},
		flag{"served-model-name", s.ServedName},
		flag{"host", "127.0.0.1"},
		flag{"port", s.Port},
		flag{"context-length", s.MaxLen},
		flag{"tp-size", s.TP},
		flag{"pp-size", s.PP},
		flag{"dp-size", s.DP},
		flag{"ep-size", s.EP},
		flag{"is-embedding", s.Embeddings},
		flag{"enable-metrics", true},
		flag{"enable-cache-report", true},
	)
	return []string{"sglang", "serve"}, append(flags, precisionFlags(s)...)
}

// sglangInfo picks its fields from a page that also holds the server's key.
type sglangInfo struct {
	Version, Revision, Dtype, Quantization string

	Path        string `json:"model_path"`
	Speculation string `json:"speculative_algorithm"`

	TP int `json:"tp_size"`
	PP int `json:"pp_size"`
	DP int `json:"dp_size"`
	EP int `json:"ep_size"`
	// AttentionDP splits each of the DP replicas. Before 1.0, a switch made dp_size mean this.
	AttentionDP   int  `json:"attn_dp_size"`
	DPIsAttention bool `json:"enable_dp_attention"`

	KVTokens int `json:"max_total_num_tokens"` // of one scheduler
	// AskedSlots is null unless it was given.
	AskedSlots int `json:"max_running_requests"`
	Schedulers []struct {
		Slots int `json:"effective_max_running_requests_per_dp"`
	} `json:"internal_states"`
}

// replicas counts the schedulers, each of which has its own requests and KV cache.
func (info sglangInfo) replicas() int {
	if info.DPIsAttention {
		return max(info.DP, info.AttentionDP)
	}
	return max(1, info.DP) * max(1, info.AttentionDP)
}

// slots prefers the limit in force to the one that was asked for.
func (info sglangInfo) slots() int {
	total := 0
	for _, scheduler := range info.Schedulers {
		total += scheduler.Slots
	}
	return cmp.Or(total, info.AskedSlots)
}

func describeSGLang(ctx context.Context, client *llm.Client, _ Spec, id *Identity) {
	var info sglangInfo
	err := client.GetJSON(ctx, "/server_info", &info)
	if err != nil {
		err = client.GetJSON(ctx, "/get_server_info", &info) // its name in older versions
	}
	if err != nil {
		return
	}
	id.Version = info.Version
	id.Revision = info.Revision
	id.Path = cmp.Or(info.Path, id.Path)
	id.Slots = info.slots()
	id.TP = info.TP
	id.PP = info.PP
	id.DP = info.DP
	id.EP = info.EP
	if info.AttentionDP > 1 {
		id.DP = info.replicas()
		id.Settings["attn-dp-size"] = strconv.Itoa(info.AttentionDP)
	}
	if info.Speculation != "" {
		id.Settings["speculative-algorithm"] = info.Speculation
	}
	id.KVTokens = info.KVTokens * max(1, id.DP)
	id.Precision = cmp.Or(info.Quantization, precisionOf[info.Dtype])
}

// precisionOf gives the precision of each dtype.
var precisionOf = map[string]string{"bfloat16": "bf16", "float16": "fp16", "float32": "fp32"}
