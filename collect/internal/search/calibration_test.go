package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/summary"
)

var h100 = predict.Engine{
	Floor: 6.8e-3, PerToken: 23e-6, PerReply: 11e-6, PerKVToken: 48e-9, Attention: 1.5e-9, Delay: 8e-3,
	Budget: 8192, Slots: 1024, KVTokens: 377_024,
}

// servedBy fills in what an engine gives a level. It also says how long that took.
func servedBy(e predict.Engine, level results.Level, trial predict.Trial) (results.Level, float64) {
	w, _ := predict.WorkloadOf(level)
	record := predict.Serve(e, w, trial)
	var ttft, tpot, e2e []float64
	for _, r := range record.Requests {
		if record.Holds(r) {
			ttft = append(ttft, 1000*(r.First-r.Due))
			tpot = append(tpot, 1000*(r.Last-r.First)/(r.Output-1))
			e2e = append(e2e, 1000*(r.Last-r.Due))
		}
	}
	level.TTFT, level.TPOT, level.E2E = summary.Latency(ttft), summary.Latency(tpot), summary.Latency(e2e)
	level.Failed = new(0)
	level.OutputTokS = new(record.Tokens / (record.End - record.Start))
	return level, record.End
}

// calibrated has each level served 2% faster or slower, by chance.
func calibrated(t *testing.T, e predict.Engine, run results.Run, context int) (results.Stored, float64) {
	p, err := plan.ForURL(plan.Flags{"url": "http://localhost:8000", "profiles": "calibration"})
	if err != nil {
		t.Fatal(err)
	}
	c := Calibration{Profile: p.Pairs[0].Profiles[0], Stored: results.Stored{Run: run}, Context: context}
	random := rand.New(rand.NewPCG(1, 1))
	var total float64
	for next, more := c.Next(); more; next, more = c.Next() {
		level := results.Level{Profile: next.Name, Protocol: next.Note().Protocol, Repeat: 1}
		level.SetLoad(results.Load{Kind: results.UsersLoad, Amount: float64(next.Users[0])})
		level.Requests = new(next.Requests)
		level, seconds := servedBy(e.Slowed(1+0.02*random.NormFloat64()), level, predict.Trial{})
		t.Logf("%s, %d users, %d requests: %.1f s", next.Name, next.Users[0], next.Requests, seconds)
		c.Levels = append(c.Levels, level)
		total += seconds
	}
	return c.Stored, total
}

func TestACalibrationPredictsOtherWorkloads(t *testing.T) {
	slower, fewSlots := h100.Slowed(5), h100.Slowed(2)
	slower.Budget, slower.KVTokens = 2048, 60_000
	fewSlots.Slots = 8
	cpu := predict.Engine{
		Floor: 25e-3, PerToken: 6e-3, PerReply: 3e-3, PerKVToken: 40e-6, Attention: 2e-6, Delay: 5e-3,
		Budget: 2048, Slots: 4, KVTokens: 8192, Reserves: true,
	}
	crawling := cpu.Slowed(8)
	llamaCpp := results.Run{Setup: results.Setup{Engine: "llama.cpp", Slots: new(4)}}
	for name, c := range map[string]struct {
		engine           predict.Engine
		run              results.Run
		context          int
		seconds, mostOff float64
	}{
		"H100":                       {h100, results.Run{KVCacheTokens: new(377_024)}, 32_768, 120, 0.07},
		"H100, of unknown cache":     {h100, results.Run{}, 32_768, 120, 0.07},
		"a slower GPU":               {slower, results.Run{KVCacheTokens: new(60_000)}, 32_768, 120, 0.07},
		"eight slots, that it hides": {fewSlots, results.Run{}, 8192, 120, 0.07},
		"a CPU":                      {cpu, llamaCpp, 2048, 180, 0.02},
		"a CPU at 4 tokens a second": {crawling, llamaCpp, 2048, 240, 0.06},
	} {
		t.Run(name, func(t *testing.T) {
			stored, seconds := calibrated(t, c.engine, c.run, c.context)
			judged := judge.New(stored, judge.Terms{})
			if seconds > c.seconds || len(judged.Profiles) < 4 {
				t.Errorf("%d pairs of lengths took %.0f s", len(judged.Profiles), seconds)
			}
			model, err := predict.Fit(judged)
			if err != nil {
				t.Fatal(err)
			}
			var off [3][]float64
			for _, lengths := range [][2]int{{512, 128}, {128, 1024}, {1500, 256}} {
				for _, users := range []float64{1, 6, 32, 100} {
					level := results.Level{Protocol: results.Protocol{
						Input: strconv.Itoa(lengths[0]), Output: strconv.Itoa(lengths[1]), Start: results.Steady,
					}}
					level.SetLoad(results.Load{Kind: results.UsersLoad, Amount: users})
					got, _ := model.Predict(level)
					cycle := *got.E2E.Mean / 1000
					truth, _ := servedBy(c.engine, level, predict.Trial{Warmup: 2 * cycle, Window: 10 * cycle})
					off[0] = append(off[0], math.Abs(*got.TTFT.Mean / *truth.TTFT.Mean - 1))
					off[1] = append(off[1], math.Abs(*got.TPOT.Mean / *truth.TPOT.Mean - 1))
					off[2] = append(off[2], math.Abs(*got.OutputTokS / *truth.OutputTokS - 1))
				}
			}
			t.Logf("%d levels in %.0f s", len(stored.Levels), seconds)
			for i, figure := range []string{"TTFT", "TPOT", "tok/s"} {
				median := *summary.Median(off[i])
				t.Logf("%s is off by %.1f%%, and at worst %.1f%%", figure, 100*median, 100*slices.Max(off[i]))
				if median > c.mostOff {
					t.Errorf("%s is off by %.1f%%", figure, 100*median)
				}
			}
		})
	}
}
