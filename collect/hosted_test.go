package collect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/reproduce"
	"infercard/internal/results"
	"infercard/internal/sim"
)

const oneLevel = `profiles = "p-32-20"; users = 2; start = "burst"; requests = 4`

// A hostedAPI is the simulator behind a gateway of no known engine.
type hostedAPI struct {
	// list replaces the page of models.
	list http.HandlerFunc
	// intercept reports whether it has answered the request itself.
	intercept func(w http.ResponseWriter, asked llm.Fields) bool

	model  http.Handler
	mu     sync.Mutex
	served []llm.Fields
}

func newHosted(t *testing.T) (*hostedAPI, *fixture) {
	api := &hostedAPI{model: sim.New(threeInFour(new(atomic.Int32)))}
	api.list = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data":[{"id":"simulated-model"}]}`) }
	api.intercept = func(http.ResponseWriter, llm.Fields) bool { return false }
	return api, newFixture(t, api)
}

func (a *hostedAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/v1/models" {
		a.list(w, r)
		return
	}
	if r.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	var asked llm.Fields
	_ = json.Unmarshal(body, &asked)
	a.mu.Lock()
	answered := a.intercept(w, asked)
	if !answered {
		a.served = append(a.served, asked)
	}
	a.mu.Unlock()
	if !answered {
		r.Body = io.NopCloser(bytes.NewReader(body))
		a.model.ServeHTTP(w, r)
	}
}

func (a *hostedAPI) last() llm.Fields { return a.served[len(a.served)-1] }

// refuse makes the API refuse one of these fields at a time, naming it only in param.
func (a *hostedAPI) refuse(fields ...string) {
	a.intercept = func(w http.ResponseWriter, asked llm.Fields) bool {
		for _, field := range fields {
			if asked[field] != nil {
				return turnAway(w, 400, `{"error":{"message":"Not for this model","param":"`+field+`"}}`)
			}
		}
		return false
	}
}

func turnAway(w http.ResponseWriter, status int, message string) bool {
	http.Error(w, message, status)
	return true
}

func writeEvent(w http.ResponseWriter, event string) bool {
	fmt.Fprintf(w, "data: %s\n\n", event)
	return true
}

func isQuestion(asked llm.Fields) bool {
	return strings.Contains(fmt.Sprint(asked["messages"]), "twice")
}

func taskAndLevel(f *fixture) string {
	return strings.Replace(writeDoublingTask(f), "profiles = []", oneLevel, 1)
}

func TestRefusedFieldsAreRenamedOrDroppedAndRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		api.refuse("ignore_eos", "max_tokens", "temperature", "seed")
		settings := taskAndLevel(f)
		for range 2 { // the second time, nothing is asked
			c := f.collect(settings)
			profile, score := c.Explained[0], c.Scores[0]
			level := profile.Levels[0]
			const sent = `{"max_completion_tokens":20,"stream_options":{"include_usage":true}}`
			if level.Sent != sent || level.Refused != "ignore_eos,max_tokens,temperature" || *level.Failed != 0 {
				t.Errorf("sent %s, after %s were refused", level.Sent, level.Refused)
			}
			if score.Sampling != `{"max_completion_tokens":4096}` || *score.Score.Score != 0.75 {
				t.Errorf("got %s", results.MarshalRow(score))
			}
			const renamed = "refuses max_tokens, so it is sent as max_completion_tokens"
			footnotes := fmt.Sprint(c.Accuracy().Footnotes)
			notes := fmt.Sprint(profile.Notes)
			onCard := strings.Contains(notes, renamed) && strings.Contains(footnotes, score.Sampling)
			if !onCard || !f.said(renamed) || !strings.Contains(reproduce.Plan(c.Judged, nil), "max_tokens = 4096") {
				t.Errorf("%v\n%s\n%s", profile.Notes, footnotes, f.output())
			}
		}
		if kept := f.collect(settings, "limit = 5").Scores[0]; *kept.N != 40 {
			t.Errorf("a smaller limit left %d questions", *kept.N)
		}
	})
}

func TestTheTokenLimitIsNeverDropped(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter) bool{
		"timeout": func(w http.ResponseWriter) bool { return writeEvent(w, `{"error":"context deadline exceeded"}`) },
		"rate":    func(w http.ResponseWriter) bool { return turnAway(w, 413, "too large for 9 tokens per minute") },
		"refused": func(w http.ResponseWriter) bool { return turnAway(w, 400, "max_tokens, max_completion_tokens") },
	} {
		synctest.Test(t, func(t *testing.T) {
			api, f := newHosted(t)
			api.intercept = func(w http.ResponseWriter, asked llm.Fields) bool {
				if !isQuestion(asked) {
					return false
				}
				if asked["max_tokens"] != 4096.0 && asked["max_completion_tokens"] != 4096.0 {
					t.Errorf("%s: sent %v", name, asked)
				}
				return answer(w)
			}
			if f.try(t.Context(), writeDoublingTask(f), "limit = 2").Err == nil || f.said("refuses") {
				t.Errorf("%s: %s", name, f.output())
			}
		})
	}
}

func TestALoweredLimitIsOnTheScore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		api.intercept = func(w http.ResponseWriter, asked llm.Fields) bool {
			return asked["max_tokens"].(float64) > 3200 && turnAway(w, 400, "max_tokens may be at most 3200")
		}
		score := f.collect(writeDoublingTask(f), "limit = 2").Scores[0]
		if score.Sampling != `{"max_tokens":3136,"seed":1234,"temperature":0}` || *score.N != 2 {
			t.Errorf("got %s", results.MarshalRow(score))
		}
	})
}

func TestProbesSuitAReasoningAPI(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		api.intercept = func(w http.ResponseWriter, asked llm.Fields) bool {
			limit := asked["max_tokens"].(float64)
			switch {
			case asked["top_p"] != nil:
				return turnAway(w, 400, "Choose one way to sample")
			case limit < 16:
				return turnAway(w, 400, "max_tokens has a minimum of 16")
			case limit == 16 || isQuestion(asked):
				return turnAway(w, 400, "Still thinking when the max_tokens limit was reached")
			}
			return false
		}
		c := f.collect(taskAndLevel(f), "limit = 2")
		if *c.Explained[0].Levels[0].Failed != 0 || *c.Scores[0].CutOff != 2 {
			t.Errorf("got %s", f.output())
		}
	})
}

func TestTheListOfModelsIsAdvice(t *testing.T) {
	catalogue := `[{"id":"first"}` + strings.Repeat(`,{"id":"other"}`, 29) + "]"
	for page, status := range map[string]int{"bad key": 401, "down": 500, "<html>": 200, catalogue: 200} {
		synctest.Test(t, func(t *testing.T) {
			api, f := newHosted(t)
			api.list = func(w http.ResponseWriter, _ *http.Request) { turnAway(w, status, page) }
			c := f.collect(oneLevel, `model = "simulated-model"`)
			explained := f.said("Trying it") && f.said("and 20 more") == (page == catalogue)
			if c.Run.Model != "simulated-model" || !explained {
				t.Errorf("%s: %s", page, f.output())
			}
			if err := f.try(t.Context(), oneLevel, `model = "nope"`).Err; !badinput.Is(err) {
				t.Errorf("%s: got %v", page, err)
			}
		})
	}
}

func TestProbesAndTasksWaitAsTheyAreTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		began := time.Now()
		taken := map[time.Duration]int{0: 3} // by minute; the first is used up
		api.intercept = func(w http.ResponseWriter, _ llm.Fields) bool {
			minute := time.Since(began).Truncate(time.Minute)
			taken[minute]++
			left := minute + time.Minute - time.Since(began)
			if taken[minute] <= 3 {
				return false
			}
			w.Header().Set("Retry-After", fmt.Sprint(left.Seconds()+0.01))
			return turnAway(w, http.StatusTooManyRequests, "Slow down")
		}
		settings := strings.Replace(writeDoublingTask(f), "concurrency = 2", "concurrency = 40", 1)
		score := f.collect(settings).Scores[0]
		if minutes := int(time.Since(began).Minutes()); *score.N != 40 || minutes != 14 {
			t.Errorf("%d questions in %d minutes", *score.N, minutes)
		}
	})
}

func TestATaskStopsWhenTheModelChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		const reply = `{"model":"%s","choices":[{"delta":{"content":"0"},"finish_reason":"stop"}]}`
		questions := 0
		api.intercept = func(w http.ResponseWriter, asked llm.Fields) bool {
			if isQuestion(asked) {
				questions++
			}
			if questions > 10 {
				return writeEvent(w, fmt.Sprintf(reply, "second"))
			}
			return writeEvent(w, fmt.Sprintf(reply, "first"))
		}
		settings := writeDoublingTask(f)
		for range 2 { // resuming does not mix them either
			err := f.try(t.Context(), settings).Err
			score := f.runs()[0].Scores[0]
			if !strings.Contains(fmt.Sprint(err), `came from "second"`) || *score.N > 10 || !score.Incomplete() {
				t.Errorf("%v, with %d graded", err, *score.N)
			}
		}
	})
}

func TestThinkingIsSwitchedByBothNamesOrNotClaimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		f.collect(oneLevel, "thinking = false", "body = { chat_template_kwargs = { tone = 1 } }")
		want := map[string]any{"enable_thinking": false, "thinking": false, "tone": 1.0}
		if got := api.last()["chat_template_kwargs"]; !reflect.DeepEqual(got, want) {
			t.Errorf("sent %v", got)
		}
		api.refuse("chat_template_kwargs")
		if f.collect(oneLevel, "thinking = false").Run.Thinking != nil {
			t.Error("the run names a mode that was never sent")
		}
		if f.collect(oneLevel, "thinking = false", `body = { reasoning_effort = "none" }`).Run.Thinking == nil {
			t.Error("the user's own switch does not count")
		}
	})
}

func TestRepliesThatBreakOffPointToIgnoreEOS(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		every, long := 2, 0
		api.intercept = func(w http.ResponseWriter, asked llm.Fields) bool {
			if asked["ignore_eos"] == nil || asked["max_tokens"] != 20.0 {
				return false
			}
			long++
			return long%every == 0 && writeEvent(w, `{"error":"past the end"}`)
		}
		const advice = "ignore_eos = false"
		notes := f.collect(oneLevel).Explained[0].Notes
		if !f.said(advice) || !strings.Contains(fmt.Sprint(notes), advice) {
			t.Errorf("%v\n%s", notes, f.output())
		}
		if level := f.firstLevel(oneLevel, advice); *level.Failed != 0 || len(f.runs()) != 2 {
			t.Errorf("%d failed, in %d runs", *level.Failed, len(f.runs()))
		}
		every = 1
		anotherLoad := strings.Replace(oneLevel, "users = 2", "users = 3", 1)
		if err := f.try(t.Context(), anotherLoad).Err; !strings.Contains(fmt.Sprint(err), advice) {
			t.Errorf("got %v", err)
		}
	})
}

func TestABodyIsSentAndIsPartOfTheSetup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		const secret = "open-sesame"
		const chosen = `ignore_eos = false; body = { top_k = 5, "a.b" = [{ api_key = "%s" }], remove = ["seed"] }`
		usual := f.collect(taskAndLevel(f))
		c := f.collect(taskAndLevel(f), fmt.Sprintf(chosen, secret))
		if sent := api.last(); !strings.Contains(fmt.Sprint(sent), secret) || sent["seed"] != nil {
			t.Errorf("sent %v", sent)
		}
		if c.Run.Key() == usual.Run.Key() {
			t.Error("the body is not part of the setup and the plan")
		}
		published, _ := json.Marshal(c)
		sampling := c.Scores[0].Sampling
		if bytes.Contains(published, []byte(secret)) || sampling != `{"max_tokens":4096,"temperature":0,"top_k":5}` {
			t.Errorf("got %s", published)
		}
		if got := bodyOfPlan(t, c); got != c.Run.Body {
			t.Errorf("the card's plan has the body %s, want %s", got, c.Run.Body)
		}

		api.intercept = func(w http.ResponseWriter, _ llm.Fields) bool { return turnAway(w, 400, "top_k: "+secret) }
		err := f.try(t.Context(), oneLevel, fmt.Sprintf(chosen, secret)).Err
		if !badinput.Is(err) || !strings.Contains(err.Error(), "refuses top_k (HTTP 400: top_k: REDACTED)") {
			t.Errorf("got %v", err)
		}
	})
}

func bodyOfPlan(t *testing.T, c card.Card) string {
	path := filepath.Join(t.TempDir(), plan.DefaultPath)
	write(t, path, reproduce.Plan(c.Judged, []string{"gsm8k"}))
	p, err := plan.Read(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	body, _ := json.Marshal(p.Pairs[0].Body)
	return string(body)
}
