package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// A greedyAPI bills all that it may for each request that it does not turn away, however that ends.
type greedyAPI struct {
	mu     sync.Mutex
	random *rand.Rand
	billed float64
	// victim is killed during a later request.
	victim *os.Process
}

const inputPrice, outputPrice = 100, 4000

func (a *greedyAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Messages  []struct{ Content string }
		MaxTokens int `json:"max_tokens"`
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil || len(body.Messages) == 0 {
		http.NotFound(w, r)
		return
	}
	input := len(strings.Fields(body.Messages[0].Content)) + 8
	const refuse, fail, cut, silent, kill = 0, 1, 2, 3, 4
	a.mu.Lock()
	fate := a.random.IntN(30)
	if fate != refuse {
		a.billed += float64(input*inputPrice+body.MaxTokens*outputPrice) / 1e6
	}
	if fate == kill && a.victim != nil {
		_ = a.victim.Kill()
	}
	a.mu.Unlock()
	switch fate {
	case refuse:
		w.Header().Set("Retry-After", "0.01")
		http.Error(w, "slow down", http.StatusTooManyRequests)
		return
	case fail:
		http.Error(w, "oops", http.StatusInternalServerError)
		return
	}
	time.Sleep(5 * time.Millisecond)
	w.Header().Set("Content-Type", "text/event-stream")
	const usage = `data: {"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}` + "\n\n"
	fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"1"}}]}`+"\n\n")
	if fate == cut {
		fmt.Fprintf(w, usage, input, 1)
		return
	}
	fmt.Fprint(w, `data: {"choices":[{"delta":{},"finish_reason":"length"}]}`+"\n\n")
	if fate != silent {
		fmt.Fprintf(w, usage, input, body.MaxTokens)
	}
}

func TestNoFaultOrKillTakesTheBillPastTheBudget(t *testing.T) {
	work := []string{
		"--task sums.toml --samples 200 --max-tokens 30",
		"--profile p-32-20 --users 6",
		"--profile p-32-20 --rates 200",
	}
	for seed := range 12 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFolder(t)
			f.write("sums.csv", sums)
			f.write("sums.toml", "prompt = '{{question}}'\nscorer = 'number'\ndataset.file = 'sums.csv'")
			api := &greedyAPI{random: rand.New(rand.NewPCG(uint64(seed), 0))}
			budget := 3 + 10*api.random.Float64()
			server := httptest.NewServer(api)
			defer server.Close()
			const line = "collect --url %s --model m --token-price input=%d,output=%d --budget %v %s"
			command := fmt.Sprintf(line, server.URL, inputPrice, outputPrice, budget, work[seed%len(work)])
			var said string
			for try := 0; try < 30 && !strings.Contains(said, "the budget has run out"); try++ {
				r := f.start(command)
				api.mu.Lock()
				api.victim = r.Process
				api.mu.Unlock()
				_ = r.Wait()
				said = r.stderr.String()
				if r.ProcessState.Exited() && r.ProcessState.ExitCode() != exitFailed {
					t.Fatalf("%v\n%s", r.ProcessState, said)
				}
			}
			server.Close()
			contains(t, said, "the budget has run out")
			t.Logf("billed %.2f of %.2f", api.billed, budget)
			if api.billed > budget || api.billed < budget/4 {
				t.Error("the bill is over the budget, or far under it")
			}
		})
	}
}

func TestADryRunEstimatesAnAPIsBill(t *testing.T) {
	f := newFolder(t)
	const line = "collect --url localhost:1 --profile p-100-100 --users 10 --start burst " +
		"--token-price input=100,output=300"
	stdout, _ := f.run(exitDone, line+" --dry-run")
	contains(t, stdout, "$2.44 by the token, and it needs a budget", "To mend before measuring: a token price needs")
	_, stderr := f.run(exitBadInput, line)
	contains(t, stderr, "a token price needs a budget")
}

func TestABudgetThatCoversNothingIsRefused(t *testing.T) {
	f := newFolder(t)
	_, stderr := f.run(exitBadInput, "collect --url localhost:1 --users 1 --price 90 --budget 2")
	contains(t, stderr, "a budget cannot be kept")
	f.write("infercard.toml", "budget = 2\nmodel.m.engine = 'simulator'\nhardware.h.price = 90")
	_, stderr = f.run(exitBadInput, "collect")
	contains(t, stderr, "a budget cannot be kept")
}
