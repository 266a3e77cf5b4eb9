package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/collect"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
	"infercard/internal/terminal"
)

func findingCodes(p card.Profile) string {
	var codes []string
	for _, finding := range p.Findings {
		codes = append(codes, finding.Code)
	}
	return strings.Join(codes, " ")
}

func TestExamplesNameTheirFaults(t *testing.T) {
	// The codes of the findings, by example and then by pair and profile.
	examples := map[string]map[string]string{
		"idle-embeddings": {"embedder one-at-a-time": "under-driven"},
		"long-context":    {"reasoner long-2000-200": "kv-cache-full"},
		"two-servers":     {"fronted replayed": "frontend-bound saturated"},
	}
	for example, want := range examples {
		t.Run(example, func(t *testing.T) {
			f := newFolder(t)
			path, err := filepath.Abs(filepath.Join("..", "..", "docs", "examples", example+".toml"))
			if err != nil {
				t.Fatal(err)
			}
			printed, _ := f.run(exitDone, "collect --results "+defaultResults+" -c", path)
			for _, stored := range f.runs() {
				for _, p := range card.Of(stored, judge.Terms{}, engine.About(stored.Run)).Explained {
					name := stored.Run.Pair + " " + p.Name
					got := findingCodes(p)
					harmless := want[name] == "" && got == "under-driven"
					if got != want[name] && !harmless {
						t.Errorf("%s: got %v", name, p.Findings)
					}
					delete(want, name)
					for _, finding := range p.Findings {
						contains(t, printed, finding.Text)
					}
				}
			}
			if len(want) > 0 {
				t.Errorf("not measured: %v", want)
			}
			if example == "two-servers" {
				compared, _ := f.run(exitDone, "compare direct fronted")
				contains(t, compared, "frontend-rate", "10 req/s")
				compared, _ = f.run(exitDone, "compare --json direct fronted")
				contains(t, compared, `"request_s": 0.`, `"scores": []`)
			}
		})
	}
}

// Each case runs in simulated time. It is judged with the server's metrics, and then by the client's figures alone.
func TestFindingsOnTheSimulator(t *testing.T) {
	const (
		chat  = `profiles = ["chat-128-32"]; `
		embed = `profiles = ["E(8)"]; batch = [1, 8]; `
		rag   = `profiles = ["rag-2000-32"]; `
	)
	tests := []struct {
		config               sim.Config
		settings             string
		want, wantFromClient string
	}{
		{sim.Config{}, chat + "users = [1, 4, 32]", "under-driven", "under-driven"},
		{sim.Config{}, chat + `users = [1, 32]; start = "burst"`, "under-driven", "under-driven"},
		{sim.Config{}, chat + "rates = [1, 5, 40]", "under-driven", "under-driven"},
		{sim.Config{}, `profiles = ["chat-16-600"]; rates = [5]; warmup = "0s"`, "", ""},
		{sim.Config{}, embed + "users = [1, 8]", "under-driven", "under-driven"},
		{sim.Config{Slowdown: 100 * time.Microsecond}, chat + "users = [1, 16, 64]", "", ""},
		{sim.Config{Slowdown: 2 * time.Millisecond}, chat + "users = [1, 4, 32]", "decode-bound", "decode-bound"},
		{sim.Config{Slots: 2}, chat + "users = [8]", "queueing", "queueing"},
		{sim.Config{Slots: 2}, chat + "rates = [1, 12]", "queueing saturated", "queueing saturated"},
		{sim.Config{Slots: 2}, embed + "users = [1, 8]", "queueing", "queueing"},
		{sim.Config{KVTokens: 600}, chat + "users = [1, 4, 16]", "kv-cache-full", "kv-cache-full"},
		{sim.Config{Prefill: 100 * time.Microsecond}, rag + "users = [1, 4, 16]", "prefill-bound", "prefill-bound"},
		{sim.Config{FrontendRate: 10}, chat + "users = [1, 4, 32]", "frontend-bound", "queueing"},
	}
	for _, test := range tests {
		t.Run(fmt.Sprint(test.want, " ", test.settings), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				test.config.TTFT = 50 * time.Millisecond
				test.config.ITL = 10 * time.Millisecond
				stored := collectInMemory(t, test.config, test.settings)
				p := card.Of(stored, judge.Terms{}, engine.About(stored.Run)).Explained[0]
				if findingCodes(p) != test.want {
					t.Errorf("got %v", p.Findings)
				}
				for i := range stored.Levels {
					dropTelemetry(&stored.Levels[i])
				}
				p = card.Of(stored, judge.Terms{}, engine.About(stored.Run)).Explained[0]
				if findingCodes(p) != test.wantFromClient {
					t.Errorf("without telemetry, got %v", p.Findings)
				}
			})
		})
	}
}

func dropTelemetry(l *results.Level) {
	l.InFlightMean = nil
	l.RunningMean = nil
	l.RunningMax = nil
	l.WaitingMean = nil
	l.KVUseMax = nil
	l.Preemptions = nil
}

func collectInMemory(t *testing.T, config sim.Config, settings string) results.Stored {
	f := &folder{t: t, dir: t.TempDir()}
	if !strings.Contains(settings, "burst") {
		settings += `; duration = "4s"`
	}
	lines := strings.ReplaceAll(settings, "; ", "\n")
	f.write(plan.DefaultPath, fmt.Sprintf("[attach.server]\nurl = %q\n%s", simtest.URL, lines))
	p, err := plan.Read(filepath.Join(f.dir, plan.DefaultPath), nil)
	if err != nil {
		t.Fatal(err)
	}
	noGPUs := map[string]string{"CUDA_VISIBLE_DEVICES": "-1"}
	getenv := func(name string) string { return noGPUs[name] }
	options := collect.Options{
		Results:  filepath.Join(f.dir, defaultResults),
		Cache:    t.TempDir(),
		Getenv:   getenv,
		Progress: terminal.NewProgress(io.Discard, getenv),
		Dial:     simtest.Serve(t, sim.New(config)).Dial,
	}
	if err := collect.Run(t.Context(), p.Pairs, options, func(collect.Outcome) {}); err != nil {
		t.Fatal(err)
	}
	return f.runs()[0]
}
