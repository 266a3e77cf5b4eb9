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

	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/sim"
)

func TestAnOpenLoopKeepsItsSchedule(t *testing.T) {
	// The gaps of Poisson arrivals vary as much as their mean.
	spreadByArrivals := map[string]float64{results.Constant: 0, results.Poisson: 1}
	for arrivals, wantSpread := range spreadByArrivals {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, sim.New(healthy))
			level := f.firstLevel(`profiles = "p-12-4"; rates = 1000; duration = "1s"`, `arrivals = "`+arrivals+`"`)
			expect(t, level, map[string]float64{
				"arrival_s":       1000,
				"requests":        1000,
				"goodput_s":       1000,
				"ttft_p99_ms":     50,
				"send_lag_p99_ms": 0,
				"backlog_growth":  0,
			})
			var squares float64
			bySending := func(a, b results.Request) int { return a.SentUS - b.SentUS }
			requests := slices.SortedFunc(f.raw().Requests.All, bySending)
			for i := 1; i < len(requests); i++ {
				gapMS := float64(requests[i].SentUS-requests[i-1].SentUS) / 1000
				offMean := gapMS - 1
				squares += offMean * offMean
			}
			spread := math.Sqrt(squares / float64(len(requests)-1))
			if math.Abs(spread-wantSpread) > 0.1 || level.Verdict != judge.Pass || level.Arrivals != arrivals {
				t.Errorf("%s: gaps vary by %v ms, and the verdict is %q", arrivals, spread, level.Verdict)
			}
		})
	}
}

func TestAnOpenLoopFailsWhenItFallsBehindHoweverLooseTheSLO(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Slots = 1 // five requests a second
		f := newFixture(t, sim.New(config))
		const settings = `profiles = "p-12-16"; rates = [4, 10]; arrivals = "constant"; duration = "6s"`
		levels := f.collect(settings, `slo = { ttft_p99 = "1h" }`).Explained[0].Levels
		light, heavy := levels[0], levels[1]
		expect(t, heavy, map[string]float64{"arrival_s": 10, "request_s": 5, "failed": 0, "running_max": 1})
		fellBehind := *heavy.BacklogGrowth >= 15 && *heavy.LatencyClimb >= 0.1 && *heavy.WaitingMax >= 25
		if light.Verdict != judge.Pass || heavy.Verdict != judge.Fail || !fellBehind {
			t.Errorf("got %q, then %s", light.Verdict, results.MarshalRow(heavy))
		}
	})
}

func TestABacklogIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Slots = 1
		f := newFixture(t, sim.New(config))
		const settings = `profiles = "p-12-16"; rates = 10; max_in_flight = 3; duration = "10s"`
		level := f.firstLevel(settings, `slo = { ttft_p99 = "300ms" }`)
		bounded := level.Failures[results.Dropped] >= 45 && *level.Backlog <= 3 && *level.WaitingMax <= 2
		if !bounded || *level.GoodputS >= 4 || level.Verdict != judge.Fail {
			t.Errorf("got %s", results.MarshalRow(level))
		}
	})
}

func TestSearchFindsTheHighestRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := healthy
		config.Slots = 2
		f := newFixture(t, sim.New(config))
		const settings = `profiles = "p-12-16"; rates = 3; search = true; arrivals = "constant"; duration = "8s"`
		c := f.collect(settings, `slo = { ttft_p99 = "60ms" }`)
		var points []judge.Outcome
		for _, l := range c.Explained[0].Levels {
			points = append(points, judge.Outcome{Load: *l.Rate, Verdict: l.Verdict})
		}
		found := judge.CapacityOf(points)
		if found.Max > 10.02 || found.FirstFail <= 10 || found.FirstFail > 1.05*found.Max {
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
		f := newFixture(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/embeddings" {
				count(1)
				defer count(-1)
			}
			server.ServeHTTP(w, r)
		}))
		levels := f.collect(`profiles = "E(8)"; users = [1, 32]; batch = [1, 8]; duration = "1s"`).Explained[0].Levels
		last := levels[len(levels)-1]
		expect(t, last, map[string]float64{
			"users": 32, "batch": 8, "in_flight_mean": 32, "e2e_p99_ms": 100,
			"request_s": 320, "inputs_s": 2560, "input_tok_s": 20480,
		})
		hasTokenFigures := last.TTFT.P50 != nil || last.OutputTokS != nil
		storedSLO := f.runs()[0].Run.Profiles[0].SLO
		if len(levels) != 4 || peak != 32 || hasTokenFigures || storedSLO != "e2e_p99=500ms" {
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
	options := realNetworkOptions(b)
	for b.Loop() {
		_ = Run(b.Context(), p.Pairs, options, func(o Outcome) {
			stored, err := results.Read(o.Dir)
			if err != nil {
				b.Fatal(o.Err, err)
			}
			level := stored.Levels[0]
			inside := 0
			origin, _ := time.Parse(time.RFC3339, level.StartedAt)
			for _, at := range seen {
				us := int(at.Sub(origin).Microseconds())
				if *level.WindowStartUS <= us && us < *level.WindowEndUS {
					inside++
				}
			}
			b.ReportMetric(float64(inside)/10, "seen/s")
			b.ReportMetric(*level.SendLagP99MS, "p99-late-ms")
		})
	}
}
