package batched

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/sim/simtest"
)

func roomy() predict.Engine {
	return predict.Engine{
		Floor: 0.0068, PerToken: 23e-6, PerReply: 11e-6, PerKVToken: 48e-9, PerPrompt: 0.001, Attention: 1e-9,
		Delay: 0.005, Lag: 0.5, Budget: 1024, Slots: math.Inf(1), KVTokens: math.Inf(1),
	}
}

type client struct {
	*testing.T
	http  *http.Client
	epoch time.Time
}

func serve(t *testing.T, e predict.Engine) client {
	server := simtest.Serve(t, sim.New(Config(sim.Config{Model: "m"}, e)))
	return client{T: t, http: &http.Client{Transport: &http.Transport{DialContext: server.Dial}}, epoch: time.Now()}
}

// ask returns the time of each token. Prompts with one salt share the cache.
func (c client) ask(ctx context.Context, salt string, input, output int) (times []float64) {
	const form = `{"model":"m","stream":true,"ignore_eos":true,"cache_salt":%q,"prompt":%q,"max_tokens":%d}`
	body := strings.NewReader(fmt.Sprintf(form, salt, strings.Repeat("a ", input), output))
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, simtest.URL+"/v1/completions", body)
	response, err := c.http.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), " word") {
			times = append(times, time.Since(c.epoch).Seconds())
		}
	}
	return times
}

func (c client) metric(name string) float64 {
	request, _ := http.NewRequestWithContext(c.Context(), http.MethodGet, simtest.URL+"/metrics", nil)
	response, err := c.http.Do(request)
	if err != nil {
		c.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	_, rest, _ := strings.Cut(string(page), "\nvllm:"+name+" ")
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(line, 64)
	if err != nil {
		c.Fatalf("no %s in %s", name, page)
	}
	return value
}

func (c client) expect(name string, want float64) {
	c.Helper()
	if got := c.metric(name); got != want {
		c.Errorf("%s is %v, want %v", name, got, want)
	}
}

// replay sends one of the model's requests at its time. Only those of the window were seen to their end.
func (c client) replay(name string, r *predict.Request, isInWindow bool) {
	time.Sleep(time.Duration(r.Due * float64(time.Second)))
	times := c.ask(c.Context(), name, int(r.Input), int(r.Output))
	if len(times) != int(r.Output) {
		c.Errorf("request %s got %d tokens", name, len(times))
		return
	}
	first, last := times[0], times[len(times)-1]
	if isInWindow && max(math.Abs(first-r.First), math.Abs(last-r.Last)) > 1e-5 {
		c.Errorf("request %s: %v to %v, want %v to %v", name, first, last, r.First, r.Last)
	}
}

func TestEveryRequestTakesAsLongAsInTheModel(t *testing.T) {
	const input, output = 600, 40
	fewSlots, smallCache, reserving := roomy(), roomy(), roomy()
	fewSlots.Slots = 4
	smallCache.KVTokens = 3050
	reserving.KVTokens = 3050
	reserving.Reserves = true
	engines := map[string]predict.Engine{"roomy": roomy(), "slots": fewSlots, "cache": smallCache, "reserve": reserving}
	for name, e := range engines {
		for _, arrivals := range []string{results.Closed, results.Poisson} {
			t.Run(name+"/"+arrivals, func(t *testing.T) {
				level := results.Level{Protocol: results.Protocol{Input: "600", Output: "40", Arrivals: arrivals}}
				level.SetLoad(results.Load{Kind: level.LoadKind(), Amount: 20})
				w, _ := predict.WorkloadOf(level)
				record := predict.Serve(e, w, predict.Trial{Warmup: 1, Window: 3, Seed: 1})
				synctest.Test(t, func(t *testing.T) {
					c := serve(t, e)
					var all sync.WaitGroup
					for i, r := range record.Requests {
						all.Go(func() { c.replay(strconv.Itoa(i), r, record.Holds(r)) })
					}
					all.Wait()
					if preemptions := c.metric("num_preemptions_total"); (preemptions > 0) != (name == "cache") {
						t.Errorf("%v preemptions", preemptions)
					}
					c.expect("num_requests_running", 0)
					c.expect("prompt_tokens_total", float64(input*len(record.Requests)))
					c.expect("generation_tokens_total", float64(output*len(record.Requests)))
				})
			})
		}
	}
}

func TestTheMetricsFollowTheBatchAsClientsLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := serve(t, predict.Engine{Floor: 1, Delay: 0.1, Budget: 1024, Slots: 2, KVTokens: 1000})
		var leave []context.CancelFunc
		for i := range 5 {
			ctx, cancel := context.WithCancel(t.Context())
			leave = append(leave, cancel)
			go c.ask(ctx, strconv.Itoa(i), 100, 50)
			time.Sleep(time.Millisecond)
		}
		leave[4]() // before it reaches the engine
		time.Sleep(2500 * time.Millisecond)
		c.expect("num_requests_running", 2)
		c.expect("num_requests_waiting", 2)
		c.expect("kv_cache_usage_perc", (103+102)/1000.0)

		leave[0]()
		leave[2]()
		time.Sleep(time.Second)
		c.expect("num_requests_running", 2)
		c.expect("num_requests_waiting", 0)
		c.expect("kv_cache_usage_perc", (103+101)/1000.0)

		leave[1]()
		leave[3]()
		time.Sleep(time.Second)
		c.expect("num_requests_running", 0)
		c.expect("kv_cache_usage_perc", 0)
	})
}

func TestACachedPromptIsNotReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := serve(t, roomy())
		first := c.ask(t.Context(), "", 4096, 1)[0]
		second := c.ask(t.Context(), "", 4096, 1)[0] - first
		if first < 0.1 || second > 0.015 {
			t.Errorf("it took %v s, and then %v s", first, second)
		}
		c.expect("prefix_cache_hits_total", 4096)
	})
}
