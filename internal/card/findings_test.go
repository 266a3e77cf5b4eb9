package card_test

import (
	"strings"
	"testing"

	"infercard/internal/card"
	"infercard/internal/judge"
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
	if f["rate"] > 0 {
		l.Arrivals = results.Poisson
	}
	for name, value := range f {
		if err := results.ColumnNamed[results.Level](name).Set(&l, value); err != nil {
			t.Fatal(err)
		}
	}
	return l
}

func TestFindings(t *testing.T) {
	for _, test := range []struct {
		name   string
		levels []figures
		// want is the findings' codes, and says a part of the first one's text.
		want, says string
	}{
		{
			name:   "no evidence",
			levels: []figures{{"users": 8}},
			want:   "",
		},
		{
			name:   "one load says nothing of scaling",
			levels: []figures{{"users": 8, "e2e_p50_ms": 900, "waiting_mean": 0}},
			want:   "",
		},
		{
			name:   "Little's law",
			levels: []figures{{"users": 64, "request_s": 8.5, "e2e_p50_ms": 98.1, "gpu_util_mean": 0.19}},
			want:   "under-driven",
			says:   "0.83",
		},
		{
			name:   "preemptions that the gauge missed",
			levels: []figures{{"users": 8, "preemptions": 2, "kv_use_max": 0.4}},
			want:   "kv-cache-full",
			says:   "--gpu-memory-utilization",
		},
		{
			name:   "waiting for cache",
			levels: []figures{{"users": 8, "preemptions": 0, "kv_use_max": 0.8, "running_max": 3, "waiting_mean": 5}},
			want:   "kv-cache-full",
			says:   "room",
		},
		{
			name:   "a full cache that holds nobody up",
			levels: []figures{{"users": 8, "preemptions": 0, "kv_use_max": 0.95, "running_max": 8, "waiting_mean": 0}},
			want:   "",
		},
		{
			name:   "waiting for slots",
			levels: []figures{{"users": 8, "kv_use_max": 0.1, "running_max": 2, "waiting_mean": 6}},
			want:   "queueing",
			says:   "--max-num-seqs",
		},
		{
			name:   "only a waiting count, and none waits",
			levels: []figures{{"users": 32, "ttft_p50_ms": 900, "e2e_p50_ms": 2000, "waiting_mean": 0}},
			want:   "",
		},
		{
			name:   "gauges miss short requests",
			levels: []figures{{"users": 32, "ttft_p50_ms": 20, "e2e_p50_ms": 30, "running_mean": 0, "waiting_mean": 0}},
			want:   "",
		},
		{
			name: "a queue seen from outside",
			levels: []figures{
				{"users": 1, "ttft_p50_ms": 50, "itl_p50_ms": 10, "e2e_p50_ms": 1320, "request_s": 0.76},
				{"users": 4, "ttft_p50_ms": 50, "itl_p50_ms": 10, "e2e_p50_ms": 1320, "request_s": 3},
				{"users": 16, "ttft_p50_ms": 4000, "itl_p50_ms": 10, "e2e_p50_ms": 5280, "request_s": 3},
			},
			want: "queueing",
			says: "levelled off",
		},
		{
			name: "an imported stall",
			levels: []figures{
				{"rate": 1, "requests": 1000, "request_s": 0.995},
				{"rate": 10, "requests": 1000, "request_s": 1.54},
			},
			want: "saturated",
			says: "1.54 req/s",
		},
		{
			name:   "an imported run's last replies",
			levels: []figures{{"rate": 10, "requests": 300, "request_s": 6, "ttft_p50_ms": 50, "e2e_p50_ms": 20000}},
			want:   "",
		},
	} {
		stored := run()
		stored.Run.Engine = "vllm"
		stored.Run.Settings = `{"gpu-memory-utilization":"0.9"}`
		for _, f := range test.levels {
			stored.Levels = append(stored.Levels, f.level(t, steady))
		}
		p := newCard(stored, judge.Terms{}).Explained[0]
		if codes(p) != test.want {
			t.Errorf("%s: got %v", test.name, p.Findings)
			continue
		}
		if test.says != "" && !strings.Contains(p.Findings[0].Text, test.says) {
			t.Errorf("%s: no %q in %v", test.name, test.says, p.Findings)
		}
	}
}

func TestTargetCardFindings(t *testing.T) {
	stored := readTargetCard(t).stored
	want := map[string]string{
		"chat-128-128":       "decode-bound",
		"balanced-2048-2048": "prefill-bound kv-cache-full decode-bound",
		"decode-128-1024":    "prefill-bound kv-cache-full decode-bound",
		"longctx-8192-512":   "prefill-bound kv-cache-full decode-bound",
		"prefill-1024-128":   "prefill-bound decode-bound kv-cache-full",
	}
	for _, p := range newCard(stored, judge.Terms{}).Explained {
		if codes(p) != want[p.Name] {
			t.Errorf("%s: got %v", p.Name, p.Findings)
		}
	}
}
