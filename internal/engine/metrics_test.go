package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// gauges lists running, waiting, KV use, preemptions, cache hits and look-ups.
func gauges(t *testing.T, e *Engine, text string) string {
	page, err := ParsePage([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	g := e.Gauges(page)
	var words []string
	for _, value := range []*float64{g.Running, g.Waiting, g.KVUse, g.Preemptions, g.CacheHits, g.CacheLookups} {
		if value == nil {
			words = append(words, "-")
		} else {
			words = append(words, fmt.Sprintf("%.7g", *value))
		}
	}
	return strings.Join(words, " ")
}

func TestAnSGLangThatWasNeverAskedHasCountedNoTokens(t *testing.T) {
	page, _ := ParsePage([]byte("sglang:num_running_reqs 0\n"))
	if tokens := sglang.Gauges(page).Tokens(); tokens == nil || *tokens != 0 {
		t.Errorf("got %v", tokens)
	}
}

func TestCapturedGauges(t *testing.T) {
	for name, c := range map[string]struct {
		engines []*Engine
		want    string
	}{
		"vllm-0.32.0-metrics.txt":            {[]*Engine{vllm, generic}, "0 0 0 0 256 637"},
		"vllm-0.32.0-metrics-preempting.txt": {[]*Engine{vllm, generic}, "3 0 0.7333333 3 0 24"},
		"vllm-0.32.0-embeddings-metrics.txt": {[]*Engine{vllm, generic}, "0 0 0 0 0 0"},
		"llamacpp-b9222-metrics-idle.prom":   {[]*Engine{llamaCpp, generic}, "0 0 - - - -"},
		"llamacpp-b9222-metrics-queued.prom": {[]*Engine{llamaCpp, generic}, "2 4 - - - -"},
		"../sglang-docs-example.prom":        {[]*Engine{sglang, generic}, "162 2826 0.28 0 0 8128902"},
		"triton-2.51.0-metrics.txt":          {[]*Engine{triton}, "- 0 - - - -"},
		"triton-openai-2.70.0-metrics.txt":   {[]*Engine{tritonOpenAI}, "- 0 - - - -"},
	} {
		for _, e := range c.engines {
			if got := gauges(t, e, capture(t, name)); got != c.want {
				t.Errorf("%s as %s: got %s, want %s", name, e.Name, got, c.want)
			}
		}
	}
}

func TestAnOlderVLLMHasTheSameMetrics(t *testing.T) {
	families := strings.Fields(capture(t, "../vllm-0.26.0-metric-families.txt"))
	m := vllmMetrics
	for _, names := range [][]string{m.running, m.waiting, m.kvUse, m.preemptions, m.cacheHits, m.cacheTotal} {
		if !slices.Contains(families, names[0]) {
			t.Errorf("it has no %s", names[0])
		}
	}
}

func TestReplicasAddUpAndRanksDoNot(t *testing.T) {
	const page = `sglang:num_running_reqs{dp_rank="0",tp_rank="0"} 3
sglang:num_running_reqs{dp_rank="0",tp_rank="1"} 3
sglang:num_running_reqs{dp_rank="1",tp_rank="0"} 4
sglang:num_queue_reqs +Inf
sglang:token_usage{dp_rank="0"} 0.5
sglang:token_usage{dp_rank="1"} 0.75`
	if got := gauges(t, sglang, page); got != "7 - 0.75 0 0 0" {
		t.Errorf("got %s", got)
	}
}
