package estimate

import (
	"time"

	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// assumedLadder is how a search climbs.
var assumedLadder = []float64{1, 4, 16, 64, 256, 1024, 4096}

// fittedLevelTime is the mean over the loads that are given, or else over a climb to the first that would fail.
// It reports false without a model, or for a workload that the model cannot serve.
func fittedLevelTime(profile plan.Profile, model *predict.Model) (time.Duration, bool) {
	if model == nil {
		return 0, false
	}
	loads := profile.Given()
	climbs := len(loads) == 0
	if climbs {
		loads = assumedLadder
	}
	var total, levels time.Duration
	for _, amount := range loads {
		level := results.Level{Protocol: profile.Note().Protocol}
		level.SetLoad(results.Load{Kind: profile.LoadKind(), Amount: amount})
		requests := burstSize(profile, amount)
		level.BurstRequests = new(int(requests))
		predicted, ok := model.Predict(level)
		if !ok || predicted.E2E.Mean == nil {
			return 0, false
		}
		if profile.Start == results.Burst {
			total += time.Duration(requests / *predicted.RequestS * float64(time.Second))
		} else {
			total += levelTime(profile, time.Duration(*predicted.E2E.Mean*float64(time.Millisecond)))
		}
		levels++
		level.Figures = predicted.Figures
		if climbs && judge.NewLevel([]results.Level{level}, profile.Limits(), judge.Price{}).Verdict == judge.Fail {
			break
		}
	}
	return total / levels, true
}
