package main

import (
	"fmt"
	"os"
	"testing"

	"infercard/internal/results"
	"infercard/internal/testenv"
)

// llamaCpp writes a plan that launches a real llama.cpp with two slots.
func (f *folder) llamaCpp() {
	f.t.Helper()
	testenv.Program(f.t, "llama-server")
	model := os.Getenv("INFERCARD_TEST_MODEL")
	if model == "" {
		testenv.Missing(f.t, "needs INFERCARD_TEST_MODEL, a GGUF file such as scripts/small-model makes")
	}
	f.write("infercard.toml", fmt.Sprintf(`
max_len = 2048
sampling = { max_tokens = 16 }
engine = { name = "llama.cpp", args = { threads = 1, parallel = 2, cache-ram = 0, threads-http = 32 } }
[model.small]
file = %q`, model))
}

func TestRealEngineGetsExactLengths(t *testing.T) {
	f := newFolder(t)
	f.llamaCpp()
	f.run(exitDone, "collect --profile chat-40-4 --profile long-4000-4 --users 1 --start burst --requests 40")
	f.run(exitDone, "collect --profile plain-12-4 --endpoint completions --users 2 --start burst --requests 10")
	stored := f.runs()[0]
	raw, err := stored.ReadRaw()
	if err != nil || raw.Requests.Len() != 50 {
		t.Fatalf("%d requests, %v", raw.Requests.Len(), err)
	}
	for r := range raw.Requests.All {
		if r.Outcome != results.OK || *r.InputTokens != *r.AskedInput || *r.OutputTokens != 4 {
			t.Errorf("got %s", results.MarshalRow(r))
		}
	}
	run := stored.Run
	isRealEngine := run.Source == results.Measured && run.Engine == "llama.cpp"
	knowsSetup := run.Precision == "q8_0" && *run.KVCacheTokens == 4096 && len(run.Revision) == 64
	skippedTooLong := run.Profiles[1].Status == results.Skipped
	if !isRealEngine || !knowsSetup || !skippedTooLong {
		t.Errorf("got %s", results.MarshalRow(run))
	}
}

func TestRealEngineIsScored(t *testing.T) {
	f := newFolder(t)
	f.llamaCpp()
	card, _ := f.run(exitDone, "collect --task gsm8k --limit 2 --datasets", testenv.Shared(t, "data/datasets"))
	contains(t, card, "GSM8K", "exact_match", "2 of 1,319")
}

func TestRealEngineWithTwoSlotsQueuesEightUsers(t *testing.T) {
	f := newFolder(t)
	f.llamaCpp()
	f.run(exitDone, "collect --profile chat-32-8 --users 8 --duration 4s")
	card, _ := f.run(exitDone, "show --json", f.runs()[0].Run.RunID)
	contains(t, card, `"code": "queueing"`)
}
