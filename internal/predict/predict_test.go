package predict

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"infercard/internal/summary"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

var h100 = Engine{
	Floor: 6.8e-3, PerToken: 23e-6, PerReply: 11e-6, PerKVToken: 48e-9, Attention: 1e-9, Delay: 8e-3,
	Budget: 8192, Slots: 1024, KVTokens: 377_024,
}

func asked(input, output, users int) results.Level {
	l := results.Level{Profile: strconv.Itoa(input), Users: &users, Repeat: 1}
	l.Input, l.Output = strconv.Itoa(input), strconv.Itoa(output)
	l.Arrivals, l.Start = results.Closed, results.Steady
	return l
}

func served(e Engine, l results.Level) results.Level {
	w, _ := WorkloadOf(l)
	o := outcomeOf(e, w, 200)
	l.Figures = o.figures(w)
	return l
}

func runOn(e Engine, inputs ...int) results.Stored {
	stored := results.Stored{Run: results.Run{Source: results.Measured, Status: results.Complete}}
	for _, input := range inputs {
		for _, users := range []int{1, 2, 8, 24, 48} {
			stored.Levels = append(stored.Levels, served(e, asked(input, 64, users)))
		}
	}
	return stored
}

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got/want-1) > share {
		t.Errorf("%s = %.4g, want %.4g within %.0f%%", what, got, want, 100*share)
	}
}

func TestAnEngineKeepsToItsConstants(t *testing.T) {
	plain := Engine{Floor: 0.01, Delay: 0.005, Budget: 100, Slots: 2, KVTokens: math.Inf(1)}
	alone := served(plain, asked(250, 11, 1))
	near(t, "TTFT of a prompt in three chunks", *alone.TTFT.P50, 35, 1e-6)
	near(t, "TPOT", *alone.TPOT.P50, 10, 1e-6)
	near(t, "tok/s with two slots", *served(plain, asked(10, 100, 8)).OutputTokS, 200, 0.02)

	plain.Slots, plain.KVTokens, plain.Reserves = 100, 350, true
	near(t, "tok/s with room for three", *served(plain, asked(10, 100, 8)).OutputTokS, 300, 0.02)
}

func TestAFitIsRepeatableAndFindsAKnownEngine(t *testing.T) {
	stored := runOn(h100, 100, 1000, 4000)
	m := mustFit(t, stored)
	if again := mustFit(t, stored); !reflect.DeepEqual(m.Machine(), again.Machine()) {
		t.Errorf("%+v, and then %+v", m.Machine(), again.Machine())
	}
	near(t, "the floor", m.Machine().StepFloorMS, 6.8, 0.03)
	near(t, "the cost of context", m.Machine().ContextMS, 4.8, 0.2)
	truth := served(h100, asked(2500, 400, 32))
	got, _ := m.Predict(truth)
	near(t, "TPOT", *got.TPOT.P50, *truth.TPOT.P50, 0.05)
	near(t, "tok/s", *got.OutputTokS, *truth.OutputTokS, 0.05)

	width := func(l results.Level) float64 {
		p, _ := m.Predict(l)
		return *p.High.TPOT.P50 / *p.Low.TPOT.P50
	}
	if measured, far := width(asked(1000, 64, 1)), width(asked(30_000, 2000, 1)); far <= measured {
		t.Errorf("an interval spans %.2f times far from the levels, and %.2f at one", far, measured)
	}
	if got.Beyond {
		t.Error("32 users are beyond a run of 48")
	}
	if crowd, _ := m.Predict(asked(1000, 64, 400)); !crowd.Beyond {
		t.Error("400 users are not marked as beyond a run of 48")
	}
}

func TestWhatTheModelCannotSpeakForIsRefused(t *testing.T) {
	eachLevel := func(change func(int, *results.Level)) func(*results.Stored) {
		return func(s *results.Stored) {
			for i := range s.Levels {
				change(i, &s.Levels[i])
			}
		}
	}
	cases := map[string]func(*results.Stored){
		"of a hosted API":       func(s *results.Stored) { s.Run.TokenPrice.Input = new(1.0) },
		"retracted":             func(s *results.Stored) { s.Run.Retracted = "noisy" },
		"speculative decoding":  func(s *results.Stored) { s.Run.Settings = `{"speculative-config":"ngram"}` },
		"several tokens":        eachLevel(func(_ int, l *results.Level) { l.TokensPerChunk = new(2.5) }),
		"several replicas":      func(s *results.Stored) { s.Run.Replicas = new(4) },
		"one replica by itself": func(s *results.Stored) { s.Run.DP = new(2) },
		"shared among":          eachLevel(func(_ int, l *results.Level) { l.MetricsCoverage = new(0.25) }),
		"it has 4":              func(s *results.Stored) { s.Levels = s.Levels[:4] },
		"it has 0":              eachLevel(func(_ int, l *results.Level) { l.CachedTokensMean = l.InputTokensMean }),
		"some other way": eachLevel(func(i int, l *results.Level) {
			l.TPOT.Mean = new(*l.TPOT.Mean * float64(1+i*i%7*3))
			l.ITL = results.Latency{}
		}),
		"may be a hosted API": func(s *results.Stored) {
			*s = runOn(Engine{Floor: 0.01, Budget: 1e6, Slots: 1e6, KVTokens: 1e9}, 100, 1000)
			s.Run.Engine = results.GenericEngine
		},
	}
	for want, change := range cases {
		stored := runOn(h100, 100, 1000)
		change(&stored)
		_, err := Fit(judge.New(stored, judge.Terms{}))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "infercard collect") {
			t.Errorf("want %q and what to measure, got %v", want, err)
		}
	}
}

func TestOneLengthSaysNothingOfLongerOnes(t *testing.T) {
	m := mustFit(t, runOn(h100, 128))
	for input, isAnswered := range map[int]bool{200: true, 3000: false} {
		_, err := m.Answer(Question{Level: asked(input, 64, 1), Loads: []float64{4}, Limits: slo.Default()})
		if (err == nil) != isAnswered {
			t.Errorf("%d tokens: %v", input, err)
		}
	}
}

func TestARateThatTheEngineCannotSustainFailsAnySLO(t *testing.T) {
	m := mustFit(t, runOn(h100, 100, 1000, 4000))
	q := Question{Level: asked(4000, 64, 1), Search: true}
	q.Users, q.Arrivals = nil, results.Poisson
	q.Limits, _ = slo.Parse("ttft_p99=1h")
	answer, err := m.Answer(q)
	if err != nil {
		t.Fatal(err)
	}
	most := *served(h100, asked(4000, 64, 90)).RequestS
	near(t, "the highest rate", *answer.Levels[len(answer.Levels)-2].Rate, most, 0.15)
}

func TestTheTargetCardsCapacitiesArePredictedFromItsOtherProfiles(t *testing.T) {
	stored := sweep(t, targetCard)[0]
	for _, p := range judge.New(stored, judge.Terms{}).Profiles {
		m := mustFit(t, without(stored, p.Name))
		answer, err := m.Answer(Question{Level: results.Level{Protocol: p.Protocol}, Search: true, Limits: p.Limits})
		if err != nil {
			t.Fatal(err)
		}
		predicted := float64(*answer.Levels[len(answer.Levels)-2].Users)
		t.Logf("%s: measured %s, predicted %v in %v", p.Name, p.Capacity(), predicted, answer.Capacity)
		// The card leaves the truth open between its last pass and its first fail.
		measured := p.Best.Capacity
		nearest := min(max(predicted, measured.Max), cmp.Or(measured.FirstFail, math.Inf(1))-1)
		near(t, p.Name, predicted, nearest, 0.1)
	}
	outliers := mustFit(t, stored).Machine().Outliers
	isCached := func(o Outlier) bool { return o.Profile == "prefill-1024-128" && o.Load == "4 users" }
	if !slices.ContainsFunc(outliers, isCached) || len(outliers) > 3 {
		t.Errorf("outliers: %+v", outliers)
	}
}

func TestALeftOutProfileIsPredictedWithinItsIntervals(t *testing.T) {
	got := leaveEachOut(sweep(t, "llama-70b/h200x2-fp8-vllm.csv"))
	got.add(leaveEachOut(sweep(t, "llama-70b/h200x8-fp8-vllm.csv")))
	if summary.Percentile(got.errors[waits], 50) > 0.1 || summary.Percentile(got.errors[paces], 50) > 0.04 ||
		mean(got.covered[paces]) < 0.85 {
		t.Error(&got)
	}
}
