package card_test

import (
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// longPrompts is a level of 512 tokens in and 8 out, at which each request takes 3 s of the server.
func longPrompts(users int, generatingMS float64) results.Level {
	e2e := 3000 * float64(users)
	ttft := e2e - generatingMS
	level := results.Level{Profile: "rag", Users: &users, Protocol: results.Protocol{Input: "512", Output: "8"}}
	level.TTFT = results.Latency{P50: &ttft, Mean: &ttft}
	level.E2E = results.Latency{P50: &e2e, Mean: &e2e}
	level.RequestS = new(1 / 3.0)
	return level
}

func TestOllamaQueuesUnlessItWritesRepliesSideBySide(t *testing.T) {
	for generatingMS, want := range map[float64]string{300: "queueing", 4000: "prefill-bound"} {
		stored := results.Stored{Levels: []results.Level{longPrompts(1, 300), longPrompts(6, generatingMS)}}
		stored.Run.Engine = "ollama"
		findings := newCard(stored, judge.Terms{}).Explained[0].Findings
		if len(findings) != 1 || findings[0].Code != want {
			t.Fatalf("got %v, want %s", findings, want)
		}
		if want == "queueing" && !strings.Contains(findings[0].Text, "OLLAMA_NUM_PARALLEL") {
			t.Errorf("no setting is named in %q", findings[0].Text)
		}
	}
}
