package collect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"infercard/collect/internal/spend"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/sim/simtest"
)

// A paidAPI writes so many tokens whatever the limit, and keeps its own bill.
type paidAPI struct {
	t       *testing.T
	fixture *fixture
	home    string
	tokens  int
	usage   string
	// refusal is an error's body, under status.
	status  int
	refusal string

	mu     sync.Mutex
	served int
}

func newPaidAPI(t *testing.T, tokens int, usage string) *paidAPI {
	a := &paidAPI{t: t, home: t.TempDir(), tokens: tokens, usage: usage}
	a.fixture = newFixture(t, a)
	a.fixture.env["HOME"] = a.home
	return a
}

func (a *paidAPI) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if a.status != 0 {
		http.Error(w, a.refusal, a.status)
		return
	}
	a.mu.Lock()
	a.served++
	a.mu.Unlock()
	fmt.Fprint(w, strings.Repeat(`data: {"choices":[{"delta":{"content":" ab"}}]}`+"\n\n", a.tokens))
	fmt.Fprintf(w, `data: {"choices":[{"delta":{},"finish_reason":"stop"}],"usage":%s}`+"\n\ndata: [DONE]\n\n", a.usage)
}

func (a *paidAPI) billed() float64 { return float64(a.served*a.tokens) / 1000 }

func dollarPair(name string) plan.Pair {
	price := results.TokenPrice{Input: new(0.0), Output: new(1000.0)}
	return plan.Pair{Name: name, URL: simtest.URL, TokenPrice: price, Budget: 1}
}

// ask sends up to count requests, with a results folder of their own unless one is given.
func (a *paidAPI) ask(pair plan.Pair, limit, count int, resultsDir ...string) error {
	options := a.fixture.options
	options.Results = append(resultsDir, a.t.TempDir())[0]
	return withinBudget(a.t.Context(), pair, options, func(ctx context.Context, meter llm.Meter) error {
		client := llm.NewClient(simtest.URL, "", options.Dial)
		defer client.HTTP.CloseIdleConnections()
		client.Meter = meter
		stream := llm.Stream{Client: client}
		body := fmt.Appendf(nil, `{"messages":[],"max_tokens":%d}`, limit)
		for range count {
			if result := stream.Do(ctx, llm.Request{Path: "/v1/chat/completions", Body: body}); result.Failure != nil {
				return result.Failure
			}
		}
		return nil
	})
}

func (a *paidAPI) wantAccount(usd float64) {
	a.t.Helper()
	if got := spend.Peek(accountPath(dollarPair(""), a.fixture.options)); math.Abs(got-usd) > 1e-9 {
		a.t.Errorf("the account holds %v, want %v", got, usd)
	}
}

const honestUsage = `{"prompt_tokens":9,"completion_tokens":150}`

func TestNoCountFolderOrNameTakesTheBillPastTheBudget(t *testing.T) {
	counting := func(output string) string { return strings.Replace(honestUsage, "150", output, 1) }
	usages := []string{honestUsage, "null", counting("0"), counting("7")}
	for _, usage := range usages {
		for _, limit := range []int{7, 150} {
			api := newPaidAPI(t, 150, usage)
			for _, name := range []string{"one", "other", ""} {
				if err := api.ask(dollarPair(name), limit, 50); !errors.Is(err, spend.ErrSpent) {
					t.Errorf("%s under %d: %v", usage, limit, err)
				}
			}
			api.wantAccount(0.9)
			if api.billed() != 0.9 || !strings.Contains(api.fixture.output(), "Earlier work spent up to $0.9") {
				t.Errorf("%s under %d: billed %v, and said %s", usage, limit, api.billed(), api.fixture.output())
			}
		}
	}
}

func TestCollectsAtOnceShareOneBudget(t *testing.T) {
	api := newPaidAPI(t, 150, honestUsage)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { _ = api.ask(dollarPair("one"), 150, 50) })
	}
	all.Wait()
	api.wantAccount(0.9)
	if api.billed() != 0.9 {
		t.Errorf("billed %v", api.billed())
	}
}

func TestQuestionsAtOnceWaitToSeeWhetherALimitIsKept(t *testing.T) {
	api := newPaidAPI(t, 150, honestUsage)
	options := api.fixture.options
	_ = withinBudget(t.Context(), dollarPair("one"), options, func(ctx context.Context, meter llm.Meter) error {
		client := llm.NewClient(simtest.URL, "", options.Dial)
		defer client.HTTP.CloseIdleConnections()
		client.Meter = meter
		question := llm.Dialect{Model: "m"}.Conversation([]llm.Turn{{Content: "?"}}, llm.Fields{llm.MaxTokens: 7})
		var all sync.WaitGroup
		for range 40 {
			all.Go(func() { _, _ = client.Ask(ctx, question) })
		}
		all.Wait()
		return nil
	})
	api.wantAccount(0.9)
}

func TestFreshRenewsOnceAndOnlyWhenTheAPIAnswers(t *testing.T) {
	api := newPaidAPI(t, 150, honestUsage)
	_ = api.ask(dollarPair("one"), 150, 50)
	jobs := make([]job, 2)
	jobs[0].Pair, jobs[1].Pair = dollarPair("one"), dollarPair("other")
	renewEachBudgetOnce(jobs)
	api.status = http.StatusNotFound
	_ = api.ask(jobs[0].Pair, 150, 1)
	api.wantAccount(0.9)
	api.status = 0
	for _, j := range jobs {
		if err := api.ask(j.Pair, 150, 2); err != nil {
			t.Error(err)
		}
	}
	api.wantAccount(0.6)
}

func TestAnEarlierReleasesSumIsCarriedOverOnce(t *testing.T) {
	api := newPaidAPI(t, 150, honestUsage)
	folder := t.TempDir()
	path := earlierSumPath(folder, dollarPair("one"))
	err := errors.Join(os.Mkdir(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("   0.250\n"), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		_ = api.ask(dollarPair("one"), 150, 1, folder)
	}
	api.wantAccount(0.55)
}

func TestCacheWritesAreCharged(t *testing.T) {
	const details = `"prompt_tokens_details":{"cached_tokens":20,"cache_write_tokens":60}`
	api := newPaidAPI(t, 1, `{"prompt_tokens":100,"completion_tokens":1,`+details+`}`)
	pair := dollarPair("one")
	pair.TokenPrice = results.TokenPrice{Input: new(1000.0), CachedInput: new(100.0), Output: new(0.0)}
	_ = api.ask(pair, 1, 1)
	api.wantAccount(0.02 + 0.002 + 0.075)
}

func TestRefusalsOfMoneyAndOfContent(t *testing.T) {
	api := newPaidAPI(t, 0, "null")
	api.status = http.StatusTooManyRequests
	for _, names := range []string{`"type":"insufficient_quota","code":"n"`, `"code":"project_spend_limit_exceeded"`} {
		api.refusal = `{"error":{"message":"no",` + names + `}}`
		if err := api.ask(dollarPair("one"), 150, 1); !errors.Is(err, llm.ErrNoCredit) {
			t.Errorf("%s: %v", names, err)
		}
	}
	api.wantAccount(0)
	api.status, api.refusal = http.StatusBadRequest, `{"error":{"message":"no","code":"content_filter"}}`
	_ = api.ask(dollarPair("one"), 150, 1)
	api.wantAccount(0.15)
}

func TestAnAPIIsOneHoweverItsAddressIsSpelt(t *testing.T) {
	name := func(address string) string { return apiOf(plan.Pair{URL: address}) }
	if name("https://API.example.org:443") != name("https://api.example.org") ||
		name("http://localhost:81") != name("http://127.0.0.1:81") ||
		name("http://localhost:81") == name("http://localhost:82") {
		t.Error("addresses are grouped wrongly")
	}
}
