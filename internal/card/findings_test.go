package card_test

import (
	"strings"
	"testing"

	"infercard/internal/card"
	"infercard/internal/results"
)

func codes(p card.Profile) string {
	var found []string
	for _, finding := range p.Findings {
		found = append(found, finding.Code)
	}
	return strings.Join(found, " ")
}

// figures makes a level from its columns.
type figures map[string]float64

func (f figures) level(t *testing.T, protocol results.Protocol) results.Level {
	l := results.Level{Profile: "p", Protocol: protocol}
	for name, value := range f {
		if err := results.ColumnNamed[results.Level](name).Set(&l, value); err != nil {
			t.Fatal(err)
		}
	}
	return l
}

func TestFindings(t *testing.T) {
	alone := figures{"users": 1, "ttft_p50_ms": 50, "itl_p50_ms": 10, "e2e_p50_ms": 1320, "request_s": 0.76}
	for _, test := range []struct {
		name, want, says string
		levels           []figures
	}{
		{"no evidence", "", "", []figures{{"users": 8}}},
		{"one load says nothing of scaling", "", "", []figures{{"users": 8, "e2e_p50_ms": 900, "waiting_mean": 0}}},
		{"Little's law", "under-driven", "0.83", []figures{{"users": 64, "request_s": 8.5, "e2e_p50_ms": 98.1, "gpu_util_mean": 0.19}}},
		{"preemptions that the gauge missed", "kv-cache-full", "--gpu-memory-utilization", []figures{{"users": 8, "preemptions": 2, "kv_use_max": 0.4}}},
		{"waiting for cache", "kv-cache-full", "room", []figures{{"users": 8, "preemptions": 0, "kv_use_max": 0.8, "running_max": 3, "waiting_mean": 5}}},
		{"a full cache that holds nobody up", "", "", []figures{{"users": 8, "preemptions": 0, "kv_use_max": 0.95, "running_max": 8, "waiting_mean": 0}}},
		{"waiting for slots", "queueing", "--max-num-seqs", []figures{{"users": 8, "kv_use_max": 0.1, "running_max": 2, "waiting_mean": 6}}},
		{"only a waiting count, and none waits", "", "", []figures{{"users": 32, "ttft_p50_ms": 900, "e2e_p50_ms": 2000, "waiting_mean": 0}}},
		{"gauges miss short requests", "", "", []figures{{"users": 32, "ttft_p50_ms": 20, "e2e_p50_ms": 30, "running_mean": 0, "waiting_mean": 0}}},
		{"a queue seen from outside", "queueing", "levelled off", []figures{alone,
			{"users": 4, "ttft_p50_ms": 50, "itl_p50_ms": 10, "e2e_p50_ms": 1320, "request_s": 3},
			{"users": 16, "ttft_p50_ms": 4000, "itl_p50_ms": 10, "e2e_p50_ms": 5280, "request_s": 3}}},
		{"an imported stall", "saturated", "1.54 req/s", []figures{{"rate": 1, "requests": 1000, "request_s": 0.995}, {"rate": 10, "requests": 1000, "request_s": 1.54}}},
		{"an imported run's last replies", "", "", []figures{{"rate": 10, "requests": 300, "request_s": 6, "ttft_p50_ms": 50, "e2e_p50_ms": 20000}}},
	} {
		stored := run()
		stored.Run.Engine = "vllm"
		for _, f := range test.levels {
			stored.Levels = append(stored.Levels, f.level(t, steady))
		}
		if p := card.New(stored, card.Terms{}).Profiles[0]; codes(p) != test.want || test.says != "" && !strings.Contains(p.Findings[0].Text, test.says) {
			t.Errorf("%s: got %v", test.name, p.Findings)
		}
	}
}

func TestTargetCardFindings(t *testing.T) {
	stored, _, _ := targetCard(t)
	want := map[string]string{
		"chat-128-128":       "decode-bound",
		"balanced-2048-2048": "kv-cache-full decode-bound",
		"decode-128-1024":    "kv-cache-full decode-bound",
		"longctx-8192-512":   "prefill-bound kv-cache-full decode-bound",
		"prefill-1024-128":   "prefill-bound decode-bound kv-cache-full",
	}
	for _, p := range card.New(stored, card.Terms{}).Profiles {
		if codes(p) != want[p.Name] {
			t.Errorf("%s: got %v", p.Name, p.Findings)
		}
	}
}
