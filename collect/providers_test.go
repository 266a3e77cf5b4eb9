package collect

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
)

const priced = `model = "simulated-model"; token_price = { input = 1000, output = 2000 }`

// A provider is what one hosted API refuses, by its SDK and users' reports.
type provider struct {
	// models is its list, or the status with which it refuses that.
	models  any
	refuses []string
	// refusal is the body of the 400, with %s for the field.
	refusal    string
	leastLimit float64
	// quota is the status that every third question gets.
	quota int
	// exclusive refuses temperature beside top_p.
	exclusive bool
}

const (
	byParam   = `{"error":{"message":"Unsupported parameter","param":"%s"}}`
	byMessage = `{"error":{"message":"property '%s' is unsupported"}}`
	listed    = `{"data":[{"id":"simulated-model"}]}`
)

var (
	ofEngines   = []string{"ignore_eos", "chat_template_kwargs"}
	ofReasoners = slices.Concat(ofEngines, []string{"max_tokens", "temperature", "top_p", "stop"})
)

var providers = map[string]provider{
	"openai":           {models: listed, refuses: ofEngines, refusal: byParam, quota: 429},
	"openai-reasoning": {models: listed, refuses: ofReasoners, refusal: byParam, leastLimit: 16},
	"azure":            {models: `{"data":[{"id":"catalogue-model"}]}`, refuses: ofReasoners, refusal: byParam},
	"openrouter":       {models: `{"data":[{"id":"other"}]}`, leastLimit: 16},
	"together":         {models: `[{"id":"simulated-model"}]`},
	"fireworks":        {models: `{"data":[]}`, refuses: []string{"chat_template_kwargs"}, refusal: byMessage},
	"groq":             {models: listed, refuses: ofEngines, refusal: byMessage, quota: 413},
	"deepseek":         {models: listed},
	"gemini": {
		models:  404,
		refuses: append([]string{"seed", "top_k", "frequency_penalty"}, ofEngines...),
		refusal: `[{"error":{"code":400,"message":"Invalid JSON payload received. Unknown name \"%s\""}}]`,
	},
	"anthropic": {models: 401, exclusive: true, quota: 429},
}

func (p provider) list(w http.ResponseWriter, _ *http.Request) {
	if status, refuses := p.models.(int); refuses {
		turnAway(w, status, "invalid x-api-key")
		return
	}
	fmt.Fprint(w, p.models)
}

func (p provider) intercept(questions *atomic.Int32) func(http.ResponseWriter, llm.Fields) bool {
	return func(w http.ResponseWriter, asked llm.Fields) bool {
		for _, field := range p.refuses {
			if asked[field] != nil {
				return turnAway(w, 400, fmt.Sprintf(p.refusal, field))
			}
		}
		limit, _ := asked[llm.MaxTokens].(float64)
		renamed, _ := asked[llm.MaxCompletionTokens].(float64)
		switch {
		case max(limit, renamed) < p.leastLimit:
			return turnAway(w, 400, "max_tokens is below the minimum of 16")
		case p.exclusive && asked["temperature"] != nil && asked["top_p"] != nil:
			return turnAway(w, 400, "`temperature` and `top_p` cannot both be specified")
		case p.quota > 0 && isQuestion(asked) && questions.Add(1)%3 == 0:
			w.Header().Set("Retry-After", "20")
			return turnAway(w, p.quota, "Rate limit reached on tokens per minute (TPM)")
		}
		return false
	}
}

func TestEachProvidersRefusalsLeaveAPricedLoadAndTask(t *testing.T) {
	for name, p := range providers {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				api, f := newHosted(t)
				api.list = p.list
				api.intercept = p.intercept(new(atomic.Int32))
				const sampling = "sampling = { temperature = 0.5, top_p = 0.9, max_tokens = 64 }"
				c := f.collect(taskAndLevel(f), priced, "budget = 100; thinking = false", sampling)
				if got := c.Explained[0].Levels[0].USDPerKRequest; got == nil || *got < 32 || *got > 72.1 {
					t.Errorf("1,000 requests of 32 tokens in and up to 20 out cost %v", results.OrZero(got))
				}
				if score := c.Scores[0]; score.IsIncomplete || results.OrZero(score.USD) == 0 {
					t.Errorf("got %+v", score)
				}
			})
		})
	}
}

func TestAQuotaEndsTheSearchAndIsNoCapacity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, f := newHosted(t)
		var minute time.Time
		used := 0
		api.intercept = func(w http.ResponseWriter, _ llm.Fields) bool {
			if time.Since(minute) > time.Second {
				minute, used = time.Now(), 0
			}
			used++
			return used > 30 && turnAway(w, 429, "Too many requests")
		}
		profile := f.collect(`profiles = "p-32-20"; duration = "2s"`).Explained[0]
		if profile.Answer.Cause != "rate-limited" || profile.FirstFail != nil || *profile.MaxUsers > 8 {
			t.Errorf("got %+v and %+v", profile.Answer, profile.MaxLoad)
		}
	})
}

func TestOnlyAnUnboundedSearchOfARemoteAPIIsWarnedOf(t *testing.T) {
	search := []plan.Profile{{Search: true}}
	const remote = "https://api.example.org"
	for _, c := range []struct {
		pair          plan.Pair
		generic, want bool
	}{
		{plan.Pair{URL: remote, Profiles: search}, true, true},
		{plan.Pair{URL: remote, Profiles: search}, false, false},
		{plan.Pair{URL: "http://[::1]:8000", Profiles: search}, true, false},
		{plan.Pair{URL: remote, Profiles: []plan.Profile{{Users: []int{4}}}}, true, false},
		{plan.Pair{URL: remote, Profiles: search, TokenPrice: results.TokenPrice{Input: new(1.0)}}, true, false},
	} {
		s := server{pair: c.pair, dialect: llm.Dialect{Generic: c.generic}}
		if s.mayRunUpABill() != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestHeadersAreSentAndNeverStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, _ := newHosted(t)
		var asked atomic.Int32
		f := newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sent := r.Header.Get("X-Team") + " " + r.Header.Get("X-Pass")
			if sent != "zebras from-the-environment" {
				t.Errorf("%s got %q", r.URL.Path, sent)
			}
			if r.Header.Get("Content-Type") != "" && asked.Add(1)%7 == 0 {
				turnAway(w, 500, "no room for "+sent)
				return
			}
			api.ServeHTTP(w, r)
		}))
		f.env["PASS"] = "from-the-environment"
		dir := f.try(t.Context(), oneLevel, `headers = { X-Team = "zebras", X-Pass = "${PASS}" }`, "repeats = 4").Dir
		stored, _ := results.Read(dir)
		raw, _ := stored.ReadRaw()
		all := fmt.Sprint(stored, slices.Collect(raw.Requests.All), f.output())
		leaks := strings.Contains(all, "zebras") || strings.Contains(all, "from-the")
		if leaks || !strings.Contains(all, "no room for") {
			t.Errorf("stored %s", all)
		}
	})
}

func TestASpentBudgetKeepsFinishedWorkAndARaisedOneGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, f := newHosted(t)
		const loads = `profiles = "p-32-20"; users = [1, 8]; duration = "10s"`
		if err := f.try(t.Context(), loads, priced).Err; !strings.Contains(fmt.Sprint(err), "needs a budget") {
			t.Errorf("with no budget: %v", err)
		}
		outcome := f.try(t.Context(), loads, priced, "budget = 20")
		stored, _ := results.Read(outcome.Dir)
		if !strings.Contains(fmt.Sprint(outcome.Err), "of $20.00 is spent") || len(stored.Levels) != 1 {
			t.Fatalf("%v, with %d levels", outcome.Err, len(stored.Levels))
		}
		f.collect(loads, priced, "budget = 200")
		if runs := f.runs(); len(runs) != 1 || len(runs[0].Levels) != 2 {
			t.Errorf("went on to %+v", runs)
		}
		ledgers, _ := filepath.Glob(filepath.Join(f.options.Results, ".spend", "*"))
		if err := os.WriteFile(ledgers[0], []byte("lots"), 0o644); err != nil {
			t.Fatal(err)
		}
		err := f.try(t.Context(), loads, priced, "budget = 200").Err
		if !strings.Contains(fmt.Sprint(err), "USD spent") {
			t.Errorf("with a broken ledger: %v", err)
		}
	})
}
