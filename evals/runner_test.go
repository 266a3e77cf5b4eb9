package evals

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
	"infercard/internal/summary"
	"infercard/internal/task"
)

func newRunner(t *testing.T, set *QuestionSet, handler http.Handler) (Runner, *results.Store) {
	store, err := results.Create(t.TempDir(), results.Run{}, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	model := Model{
		Client:   simtest.Serve(t, handler).Client(),
		Dialect:  llm.Dialect{Model: "simulated-model"},
		Sampling: task.Sampling{}.WithDefaults(),
	}
	runner := Runner{
		Set:         set,
		Planned:     set.Questions,
		Model:       model,
		Store:       store,
		Concurrency: 1,
		Scrub:       strings.Clone,
		Progress:    func(int) {},
	}
	return runner, store
}

func scoresOf(runner Runner) []results.Score {
	return summary.Scores(runner.Set.ScoreSpec(runner.Planned, nil), runner.Samples())
}

// scripted answers with one delta, or refuses, and keeps the requests' bodies.
func scripted(bodies *[]map[string]any, delta string, refuse func(body map[string]any) (int, string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		_ = json.NewDecoder(r.Body).Decode(&body)
		*bodies = append(*bodies, body)
		if status, message := refuse(body); status != 0 {
			http.Error(w, message, status)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		event := `{"choices":[{"delta":` + delta + `,"finish_reason":"stop"}]}`
		fmt.Fprintf(w, ": ping\n\ndata: %s\n\ndata: [DONE]\n\n", event)
	}
}

func accept(map[string]any) (int, string) { return 0, "" }

func TestNullContentIsNoAnswerAndBothFieldsAreStored(t *testing.T) {
	for _, field := range []string{"reasoning", "reasoning_content"} {
		var bodies []map[string]any
		server := scripted(&bodies, `{"content":null,"`+field+`":"18"}`, accept)
		runner, store := newRunner(t, inventedSet(t, "gsm8k"), server)
		if err := runner.Run(t.Context()); err != nil || len(bodies) != 2 {
			t.Fatalf("%v after %d requests", err, len(bodies))
		}
		a, _ := store.Answer("gsm8k", "0")
		if a.Sample.Outcome != results.NoAnswer || !a.Sample.OnlyThinking || a.Reply.Reasoning != "18" {
			t.Errorf("got %+v, %+v", a.Sample, a.Reply)
		}
	}
}

func TestStopsAreSentOnlyWithThinkingOff(t *testing.T) {
	for _, thinking := range []*bool{nil, new(true), new(false)} {
		var bodies []map[string]any
		runner, _ := newRunner(t, inventedSet(t, "gsm8k"), scripted(&bodies, `{"content":"18"}`, accept))
		runner.Model.Thinking = thinking
		runner.Model.Sampling = task.Sampling{"top_k": 20}.WithDefaults()
		err := runner.Run(t.Context())
		body := bodies[0]
		sentStops := body["stop"] != nil
		thinkingOff := thinking != nil && !*thinking
		sentSampling := body["temperature"] == 0.0 && body["max_tokens"] == 4096.0 && body["top_k"] == 20.0
		if err != nil || sentStops != thinkingOff || !sentSampling {
			t.Errorf("%v: %v", err, body)
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		status, requests int
		message          string
		fails            bool
	}{
		"overloaded is retried":            {503, 8, "busy", true},
		"a bad request is not":             {400, 2, "nonsense", true},
		"a short context lowers the limit": {400, 14, "maximum context length is 2048", false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var bodies []map[string]any
			refuse := func(body map[string]any) (int, string) {
				if body["max_tokens"].(float64) < 2048 {
					return 0, ""
				}
				return c.status, c.message
			}
			runner, _ := newRunner(t, inventedSet(t, "gsm8k"), scripted(&bodies, `{"content":"18"}`, refuse))
			err := runner.Run(t.Context())
			score := scoresOf(runner)[0]
			failed := err != nil
			unscored := score.Score == nil
			if len(bodies) != c.requests || failed != c.fails || unscored != c.fails || score.Incomplete() != c.fails {
				t.Errorf("%s: %v after %d requests: %s", name, err, len(bodies), results.MarshalRow(score))
			}
		})
	}
}

func TestALongQueueCompletesAndPrivateTextIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := sim.New(sim.Config{ITL: time.Second, Reply: func(q string) string { return q + " (C)" }})
		runner, store := newRunner(t, inventedSet(t, "gpqa_diamond"), server)
		runner.Concurrency = 4
		runner.Model.Client.Silence = 2 * time.Second // each reply takes far longer than that
		if err := runner.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		if score := *scoresOf(runner)[0].Score; score < 0.17 || score > 0.33 {
			t.Errorf("a constant letter scores %v", score)
		}
		journal, _ := os.ReadFile(filepath.Join(store.Dir, results.JournalFile))
		if len(journal) == 0 || strings.Contains(string(journal), "zorb") || len(store.Replies) > 0 {
			t.Error("a private task's text was stored")
		}
	})
}

func TestANewAnswerKeyRegradesWithoutAsking(t *testing.T) {
	withKey := func(answer string) *QuestionSet {
		return mustPrepare(t, "own.toml", writeFiles(t, map[string]string{
			"own.toml": "prompt = '{{q}}'\nscorer = 'number'\n[dataset]\nfile = 'q.csv'",
			"q.csv":    "q,answer\nSum?," + answer,
		}))
	}
	var bodies []map[string]any
	runner, store := newRunner(t, withKey("17"), scripted(&bodies, `{"content":"18"}`, accept))
	if err := runner.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	store.SetScores("own", scoresOf(runner))
	find := func(string) *task.Task { return withKey("18").Task }
	n, err := RegradeRun(t.Context(), store, find, Source{}, t.Logf)
	if err != nil || n != 1 || *store.Scores[0].Score != 1 || store.Samples[0].Outcome != results.Right {
		t.Errorf("%v: %s", err, results.MarshalRow(store.Scores[0]))
	}
	if err := runner.Run(t.Context()); err != nil || len(bodies) != 1 || runner.Samples()[0].Outcome != results.Wrong {
		t.Errorf("%v: %d requests, then %s", err, len(bodies), runner.Samples()[0].Outcome)
	}
}
