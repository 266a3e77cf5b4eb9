package summary

import (
	"math"
	"math/rand/v2"
	"testing"

	"infercard/internal/results"
)

func expect(t *testing.T, what string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is null, want %g", what, want)
	} else if math.Abs(*got-want) > 1e-9 {
		t.Errorf("%s is %g, want %g", what, *got, want)
	}
}

func TestPercentilesAreNumPys(t *testing.T) {
	// numpy.percentile([15, 20, 35, 40, 50, 1000], [50, 90, 95, 99])
	l := Latency([]float64{1000, 15, 50, 20, 40, 35})
	expect(t, "p50", l.P50, 37.5)
	expect(t, "p90", l.P90, 525)
	expect(t, "p95", l.P95, 762.5)
	expect(t, "p99", l.P99, 952.5)
	expect(t, "p99 of one value", Latency([]float64{7}).P99, 7)
	if Latency(nil) != (results.Latency{}) {
		t.Error("no values must give nulls")
	}
}

func TestGapsAreWithinOnePercent(t *testing.T) {
	for us := 0; us < 1e9; us += 1 + us/5000 {
		upper := GapBucket(us)
		withinOnePercent := us <= upper && 100*(upper-us) <= us
		if !withinOnePercent || GapBucket(upper) != upper {
			t.Fatalf("%d µs falls in the bucket up to %d", us, upper)
		}
	}
	if GapBucket(50_000) != 50_000 {
		t.Error("the default limit is not a bound")
	}
	random := rand.New(rand.NewPCG(1, 2))
	var counts, request GapCounts
	var raw []float64
	for i := range 5000 {
		us := int(20_000 * random.ExpFloat64())
		request.Add(us)
		if i%1000 == 999 || i == 7 {
			counts.Merge(&request)
			request.Reset()
		}
		raw = append(raw, millis(us))
	}
	pooled := Level(results.Measurement{Gaps: counts.Rows()}).ITL
	exact := Latency(raw)
	for _, ratio := range []float64{*pooled.P50 / *exact.P50, *pooled.P99 / *exact.P99, *pooled.Mean / *exact.Mean} {
		if ratio < 1 || ratio > 1.01 {
			t.Errorf("pooled gaps are %g times the raw ones", ratio)
		}
	}
}

// measured has a window from 1 s to 11 s.
func measured(requests ...results.Request) results.Measurement {
	m := results.Measurement{Level: results.Level{WindowStartUS: new(1_000_000), WindowEndUS: new(11_000_000)}}
	m.Requests.Add(requests...)
	return m
}

func request(phase, outcome string, sentS, endS, chunks, inside int) results.Request {
	r := results.Request{
		Phase:          phase,
		Outcome:        outcome,
		ScheduledUS:    sentS * 1e6,
		SentUS:         sentS * 1e6,
		EndUS:          endS * 1e6,
		FirstUS:        new(sentS*1e6 + 50_000),
		LastUS:         new(endS * 1e6),
		Chunks:         chunks,
		ChunksInWindow: inside,
	}
	if outcome == results.OK {
		r.InputTokens = new(10)
		r.OutputTokens = new(100)
	}
	return r
}

func TestWindowRule(t *testing.T) {
	f := Level(measured(
		request(results.WarmUp, results.OK, 0, 2, 50, 25),        // 50 tokens
		request(results.InWindow, results.OK, 2, 7, 50, 50),      // 100
		request(results.InWindow, "cut-stream", 7, 8, 40, 40),    // none
		request(results.WarmUp, results.Cancelled, 0, 12, 20, 5), // 10, at the level's 2 a chunk
	))
	expect(t, "output_tok_s", f.OutputTokS, 16)
	expect(t, "request_s", f.RequestS, 0.16)
	expect(t, "in_flight_mean", f.InFlightMean, 1.7)
	expect(t, "tokens_per_chunk", f.TokensPerChunk, 2)
	expect(t, "ttft", f.TTFT.P99, 50)
	expect(t, "tpot", f.TPOT.P50, 50)
	expect(t, "e2e", f.E2E.P50, 5000)
	if *f.Requests != 2 || *f.Failed != 1 || f.Failures["cut-stream"] != 1 || *f.FailedOutside != 0 {
		t.Errorf("got %s", results.MarshalRow(f))
	}

	uncounted := request(results.InWindow, results.OK, 2, 7, 50, 50)
	uncounted.OutputTokens = nil
	for _, r := range []results.Request{uncounted, request(results.WarmUp, results.Cancelled, 0, 12, 20, 5)} {
		if f := Level(measured(r)); f.OutputTokS != nil {
			t.Errorf("%g tokens a second, though the server counted none", *f.OutputTokS)
		}
	}
}

func TestWattsInterpolateTheCounter(t *testing.T) {
	watts := func(secondsAndJoules ...[2]int) *float64 {
		m := measured()
		for _, s := range secondsAndJoules {
			m.Telemetry = append(m.Telemetry, results.Telemetry{AtUS: s[0] * 1e6, EnergyJ: new(float64(s[1]))})
		}
		return Level(m).Watts
	}
	expect(t, "watts", watts([2]int{0, 0}, [2]int{2, 200}, [2]int{10, 2600}, [2]int{14, 4600}), 300)
	for name, got := range map[string]*float64{
		"no GPU":     watts(),
		"ends early": watts([2]int{0, 0}, [2]int{10, 3000}),
		"reset":      watts([2]int{0, 100}, [2]int{5, 0}, [2]int{12, 3000}),
	} {
		if got != nil {
			t.Errorf("%s: got %g W", name, *got)
		}
	}
}

func TestRepeatsMerge(t *testing.T) {
	level := func(users int, speed float64) results.Level {
		figures := results.Figures{Requests: new(10), OutputTokS: &speed, Failures: map[string]int{"timeout": 1}}
		return results.Level{Users: &users, Figures: figures}
	}
	groups := ByLoad([]results.Level{level(8, 900), level(4, 1), level(8, 100), level(8, 200)})
	merged := Merge(groups[1])
	expect(t, "the median", merged.OutputTokS, 200)
	expect(t, "the first repeat", groups[1][0].OutputTokS, 900)
	if len(groups) != 2 || *merged.Requests != 30 || merged.Failures["timeout"] != 3 || merged.Watts != nil {
		t.Errorf("got %s", results.MarshalRow(merged))
	}
}

func TestScoresLeaveOutFailedRequests(t *testing.T) {
	samples := []results.Sample{{Index: 4, Subject: "a", Outcome: results.RequestFailed}}
	for i, right := range []bool{true, false, true, true} {
		samples = append(samples, results.Sample{Index: i, Subject: "a", Metrics: map[string][]bool{"m": {right}}})
	}
	spec := ScoreSpec{Metrics: []string{"m"}, Planned: map[string]int{"a": 5}, Total: map[string]int{"a": 6}}
	rows := Scores(spec, samples)
	expect(t, "score", rows[0].Score, 0.75)
	expect(t, "stderr", rows[0].Stderr, 0.25)
	whole, bySubject := rows[0], rows[1]
	if whole.Verdicts != "1011--" || *whole.Failed != 1 || !whole.Incomplete() || !whole.Headline {
		t.Errorf("got %s", results.MarshalRow(whole))
	}
	if bySubject.Subject != "a" {
		t.Errorf("got %s", results.MarshalRow(bySubject))
	}
}
