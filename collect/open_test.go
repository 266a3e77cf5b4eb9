package collect

import (
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/sim"
	"infercard/internal/slo"
)

func TestAnOpenLoopKeepsItsSchedule(t *testing.T) {
	for _, arrivals := range []string{results.Constant, results.Poisson} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, sim.New(healthy))
			level := b.collect(`profiles = "p-12-4"; rates = 1000; duration = "1s"; arrivals = "` + arrivals + `"`).Profiles[0].Levels[0]
			expect(t, level, map[string]float64{"arrival_s": 1000, "requests": 1000, "goodput_s": 1000, "ttft_p99_ms": 50, "send_lag_p99_ms": 0, "backlog_growth": 0})
			// The gaps of Poisson arrivals vary as much as their mean.
			var squares float64
			requests := slices.SortedFunc(b.raw().Requests.All, func(a, b results.Request) int { return a.SentUS - b.SentUS })
			for i := 1; i < len(requests); i++ {
				squares += math.Pow(float64(requests[i].SentUS-requests[i-1].SentUS)/1000-1, 2)
			}
			want := map[string]float64{results.Poisson: 1}[arrivals]
			if spread := math.Sqrt(squares / float64(len(requests)-1)); math.Abs(spread-want) > 0.1 || level.Verdict != slo.Pass || level.Arrivals != arrivals {
				t.Errorf("%s: gaps vary by %v ms, and the verdict is %q", arrivals, spread, level.Verdict)
			}
		})
	}
}

func TestAnOpenLoopFailsWhenItFallsBehindHoweverLooseTheSLO(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Slots = 1 // five requests a second
		b := newBench(t, sim.New(config))
		levels := b.collect(`profiles = "p-12-16"; rates = [4, 10]; arrivals = "constant"; duration = "6s"; slo = { ttft_p99 = "1h" }`).Profiles[0].Levels
		expect(t, levels[1], map[string]float64{"arrival_s": 10, "request_s": 5, "failed": 0, "running_max": 1})
		if levels[0].Verdict != slo.Pass || levels[1].Verdict != slo.Fail || *levels[1].BacklogGrowth < 15 || *levels[1].LatencyClimb < 0.1 || *levels[1].WaitingMax < 25 {
			t.Errorf("got %q, then %s", levels[0].Verdict, results.MarshalRow(levels[1]))
		}
	})
}

func TestABacklogIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Slots = 1
		b := newBench(t, sim.New(config))
		level := b.collect(`profiles = "p-12-16"; rates = 10; max_in_flight = 3; duration = "10s"; slo = { ttft_p99 = "300ms" }`).Profiles[0].Levels[0]
		if level.Failures[results.Dropped] < 45 || *level.Backlog > 3 || *level.WaitingMax > 2 || *level.GoodputS >= 4 || level.Verdict != slo.Fail {
			t.Errorf("got %s", results.MarshalRow(level))
		}
	})
}

func TestSearchFindsTheHighestRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Slots = 2
		b := newBench(t, sim.New(config))
		var points []slo.Point
		for _, l := range b.collect(`profiles = "p-12-16"; rates = 3; search = true; arrivals = "constant"; duration = "8s"; slo = { ttft_p99 = "60ms" }`).Profiles[0].Levels {
			points = append(points, slo.Point{Load: *l.Rate, Verdict: l.Verdict})
		}
		if found := slo.CapacityOf(points); found.Max > 10.02 || found.FirstFail <= 10 || found.FirstFail > 1.05*found.Max {
			t.Errorf("found %+v, want a bracket of 10", found)
		}
	})
}

func TestUsersAndBatchAreSeparateAxes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		inFlight, peak := 0, 0
		count := func(change int) {
			mu.Lock()
			defer mu.Unlock()
			inFlight += change
			peak = max(peak, inFlight)
		}
		server := sim.New(sim.Config{TTFT: 100 * ms})
		b := newBench(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/embeddings" {
				count(1)
				defer count(-1)
			}
			server.ServeHTTP(w, r)
		}))
		levels := b.collect(`profiles = "E(8)"; users = [1, 32]; batch = [1, 8]; duration = "1s"`).Profiles[0].Levels
		last := levels[len(levels)-1]
		expect(t, last, map[string]float64{
			"users": 32, "batch": 8, "in_flight_mean": 32, "e2e_p99_ms": 100, "request_s": 320, "inputs_s": 2560, "input_tok_s": 20480,
		})
		if len(levels) != 4 || peak != 32 || last.TTFT.P50 != nil || last.OutputTokS != nil || b.runs()[0].Run.Profiles[0].SLO != "e2e_p99=500ms" {
			t.Errorf("%d levels, and %d in flight at the server: %s", len(levels), peak, results.MarshalRow(last))
		}
	})
}

// BenchmarkThousandRequestsASecond shows, over loopback and in real time, the rate that the server sees.
func BenchmarkThousandRequestsASecond(b *testing.B) {
	var mu sync.Mutex
	var seen []time.Time
	simulator := sim.New(healthy)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		if r.Method == http.MethodPost {
			seen = append(seen, time.Now())
		}
		mu.Unlock()
		simulator.ServeHTTP(w, r)
	}))
	defer server.Close()
	p, _ := plan.ForURL(plan.Flags{"url": server.URL, "profiles": "p-12-4", "rates": "1000", "duration": "10s"})
	options := Options{Results: b.TempDir(), Cache: b.TempDir(), Progress: &bench{}, Getenv: func(string) string { return "" }}
	for b.Loop() {
		_ = Run(b.Context(), p.Pairs, options, func(o Outcome) {
			stored, err := results.Read(o.Dir)
			if err != nil {
				b.Fatal(o.Err, err)
			}
			level, inside := stored.Levels[0], 0
			origin, _ := time.Parse(time.RFC3339, level.StartedAt)
			for _, at := range seen {
				if us := int(at.Sub(origin).Microseconds()); *level.WindowStartUS <= us && us < *level.WindowEndUS {
					inside++
				}
			}
			b.ReportMetric(float64(inside)/10, "seen/s")
			b.ReportMetric(*level.SendLagP99MS, "p99-late-ms")
		})
	}
}
