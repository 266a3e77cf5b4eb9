package engine

import (
	"fmt"
	"testing"

	"infercard/internal/results"
)

func TestAServedNameOutranksAFolderButNotARepository(t *testing.T) {
	for root, want := range map[string]string{
		"./model":                     "tuned-8b",
		"weights":                     "tuned-8b",
		"/mnt/ckpt/final":             "tuned-8b",
		"acme/Base-8B":                "acme/Base-8B",
		"/x/models--o--n/snapshots/1": "o/n",
	} {
		list := fmt.Sprintf(`{"data":[{"id":"tuned-8b","root":%q,"owned_by":"vllm-frontend-rs"}]}`, root)
		id, err := identify(t, map[string]string{"/v1/models": list}, Spec{})
		if err != nil || id.Model != want || id.Engine != vllm {
			t.Errorf("%s: got %+v, %v", root, id, err)
		}
	}
}

func TestTheCacheBlockIsTheAlignmentOfHits(t *testing.T) {
	for labels, want := range map[string]float64{
		`block_size="784",mamba_block_size="32768"`:          784,
		`block_size="784",cache_hit_alignment_tokens="None"`: 784,
		`block_size="16",cache_hit_alignment_tokens="1056"`:  1056,
		`block_size="None"`: 0,
	} {
		page, err := ParsePage([]byte("vllm:cache_config_info{" + labels + "} 1"))
		if got := results.OrZero(vllm.Gauges(page).CacheBlock); err != nil || got != want {
			t.Errorf("%s: got %v, %v", labels, got, err)
		}
	}
}

func TestCapturedTokenCounters(t *testing.T) {
	for name, e := range map[string]*Engine{
		"vllm-0.32.0-metrics.txt":            vllm,
		"llamacpp-b9222-metrics-queued.prom": llamaCpp,
		"../sglang-docs-example.prom":        sglang,
	} {
		page, err := ParsePage([]byte(capture(t, name)))
		if err != nil || e.Gauges(page).OutputTokens == nil {
			t.Errorf("%s: no count of output tokens, %v", name, err)
		}
	}
}
