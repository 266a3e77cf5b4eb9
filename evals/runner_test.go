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

	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
	"infercard/internal/summary"
)

func newSitting(t *testing.T, exam *QuestionSet, handler http.Handler) (Runner, *results.Store) {
	store, err := results.Create(t.TempDir(), results.Run{}, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	candidate := Model{Client: simtest.Serve(t, handler).Client(), Sampling: Sampling{}.WithDefaults()}
	candidate.Dialect.Model = "simulated-model"
	return Runner{Set: exam, Planned: exam.Questions, Model: candidate, Store: store, Concurrency: 1, Scrub: strings.Clone, Progress: func(int) {}}, store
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
		fmt.Fprintf(w, ": ping\n\ndata: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", delta)
	}
}

func accept(map[string]any) (int, string) { return 0, "" }

func TestNullContentIsNoAnswerAndBothFieldsAreStored(t *testing.T) {
	for _, field := range []string{"reasoning", "reasoning_content"} {
		var bodies []map[string]any
		s, store := newSitting(t, inventedExam(t, "gsm8k"), scripted(&bodies, `{"content":null,"`+field+`":"18"}`, accept))
		if err := s.Run(t.Context()); err != nil || len(bodies) != 2 {
			t.Fatalf("%v after %d requests", err, len(bodies))
		}
		if a, _ := store.Answer("gsm8k", "0"); a.Sample.Outcome != results.NoAnswer || !a.Sample.OnlyThinking || a.Reply.Reasoning != "18" {
			t.Errorf("got %+v, %+v", a.Sample, a.Reply)
		}
	}
}

func TestStopsAreSentOnlyWithThinkingOff(t *testing.T) {
	for _, thinking := range []*bool{nil, new(true), new(false)} {
		var bodies []map[string]any
		s, _ := newSitting(t, inventedExam(t, "gsm8k"), scripted(&bodies, `{"content":"18"}`, accept))
		s.Model.Thinking, s.Model.Sampling = thinking, Sampling{"top_k": 20}.WithDefaults()
		err := s.Run(t.Context())
		if body := bodies[0]; err != nil || (body["stop"] != nil) != (thinking != nil && !*thinking) || body["temperature"] != 0.0 || body["max_tokens"] != 4096.0 || body["top_k"] != 20.0 {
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
		"overloaded is retried":           {503, 8, "busy", true},
		"a bad request is not":            {400, 2, "nonsense", true},
		"a short context lifts the limit": {400, 4, "maximum context length is 2048", false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var bodies []map[string]any
			s, _ := newSitting(t, inventedExam(t, "gsm8k"), scripted(&bodies, `{"content":"18"}`, func(body map[string]any) (int, string) {
				if body["max_tokens"] == nil {
					return 0, ""
				}
				return c.status, c.message
			}))
			err := s.Run(t.Context())
			score := summary.Scores(s.Set.ScoreSpec(s.Planned, nil), s.Samples())[0]
			if len(bodies) != c.requests || (err != nil) != c.fails || (score.Score == nil) != c.fails || score.Incomplete() != c.fails {
				t.Errorf("%s: %v after %d requests: %s", name, err, len(bodies), results.MarshalRow(score))
			}
		})
	}
}

func TestALongQueueCompletesAndPrivateTextIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, store := newSitting(t, inventedExam(t, "gpqa_diamond"), sim.New(sim.Config{ITL: time.Second, Reply: func(q string) string { return q + " (C)" }}))
		s.Concurrency, s.Model.Client.Silence = 4, 2*time.Second // each reply takes far longer than that
		if err := s.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		if score := *summary.Scores(s.Set.ScoreSpec(s.Planned, nil), s.Samples())[0].Score; score < 0.17 || score > 0.33 {
			t.Errorf("a constant letter scores %v", score)
		}
		journal, _ := os.ReadFile(filepath.Join(store.Dir, results.JournalFile))
		if len(journal) == 0 || strings.Contains(string(journal), "zorb") || len(store.Replies) > 0 {
			t.Error("a private task's text was stored")
		}
	})
}

func TestANewAnswerKeyRegradesWithoutAsking(t *testing.T) {
	exam := func(answer string) *QuestionSet {
		return examFrom(t, "own.toml", writeFiles(t, map[string]string{
			"own.toml": "prompt = '{{q}}'\nscorer = 'number'\n[dataset]\nfile = 'q.csv'", "q.csv": "q,answer\nSum?," + answer,
		}))
	}
	var bodies []map[string]any
	s, store := newSitting(t, exam("17"), scripted(&bodies, `{"content":"18"}`, accept))
	if err := s.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	store.SetScores("own", summary.Scores(s.Set.ScoreSpec(s.Planned, nil), s.Samples()))
	n, err := RegradeRun(t.Context(), store, func(string) *Task { return exam("18").Task }, Source{}, t.Logf)
	if err != nil || n != 1 || *store.Scores[0].Score != 1 || store.Samples[0].Outcome != results.Right {
		t.Errorf("%v: %s", err, results.MarshalRow(store.Scores[0]))
	}
	if err := s.Run(t.Context()); err != nil || len(bodies) != 1 || s.Samples()[0].Outcome != results.Wrong {
		t.Errorf("%v: %d requests, then %s", err, len(bodies), s.Samples()[0].Outcome)
	}
}
