package render

import (
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"sort"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/predict"
	"infercard/internal/results"
	"infercard/internal/slo"
)

var gridRuns = flag.String("grid-runs", "*qwen3-[83]*bf16*", "the sample's runs whose grids are checked")

type askedOfGrid struct {
	Lengths      lengths      `json:"lengths"`
	Limits       judge.Limits `json:"limits"`
	IsOutOfReach bool         `json:"isOutOfReach"`
	Users        int          `json:"users"`
	// Rate is the most requests a second that may arrive at random.
	Rate float64 `json:"rate"`
}

func askModel(t *testing.T, d dice, model *predict.Model, hasTails bool) askedOfGrid {
	t.Helper()
	between := func(least, most float64) float64 { return math.Round(least * math.Pow(most/least, d.Float64())) }
	asked := askedOfGrid{Lengths: lengths{Input: between(32, 32768), Output: between(16, 8192)}}
	text := "ttft_mean=%vms,tpot_mean=%vms"
	if hasTails {
		text = "ttft_p99=%vms,itl_p50=%vms"
	}
	limits, err := slo.Parse(fmt.Sprintf(text, between(300, 5000), between(15, 100)))
	if err != nil {
		t.Fatal(err)
	}
	asked.Limits = limits.Milliseconds()
	level := predict.SteadyLevel(asked.Lengths.Input, asked.Lengths.Output)
	_, err = model.Answer(predict.Question{Level: level})
	asked.IsOutOfReach = err != nil
	asked.Rate = highestRate(model, asked.Lengths, limits)
	fails := func(users int) bool {
		level.Users = &users
		p, _ := model.Predict(level)
		return judge.NewLevel([]results.Level{p.Level}, limits, judge.Price{}).Verdict != judge.Pass
	}
	const mostUsers = 1024 // more than any grid has
	failing := 1
	for failing < mostUsers && !fails(failing) {
		failing *= 2
	}
	passing := failing / 2
	asked.Users = passing + sort.Search(failing-passing-1, func(i int) bool { return fails(passing + 1 + i) })
	return asked
}

func highestRate(model *predict.Model, asked lengths, limits slo.SLO) (passing float64) {
	level := predict.SteadyLevel(asked.Input, asked.Output)
	level.Arrivals = results.Poisson
	answer, _ := model.Answer(predict.Question{Level: level, Search: true, Limits: limits}) // out of reach, it is empty
	for _, p := range answer.Levels {
		if judge.NewLevel([]results.Level{p.Level}, limits, judge.Price{}).Verdict != judge.Pass {
			break
		}
		passing = *p.Rate
	}
	return passing
}

func TestInterpolatedCapacitiesAreTheModels(t *testing.T) {
	dirs, _ := filepath.Glob("../content/results/" + *gridRuns)
	d := newDice()
	var cases []map[string]any
	for _, dir := range dirs {
		stored, err := results.Read(dir)
		if err != nil {
			t.Fatal(err)
		}
		judged := judge.New(stored, judge.Terms{})
		model, err := predict.Fit(judged)
		if err != nil {
			continue
		}
		var questions []askedOfGrid
		for range 8 {
			questions = append(questions, askModel(t, d, model, stored.Levels[0].ITL.P50 != nil))
		}
		cases = append(cases, map[string]any{"grid": model.Grid(predictedFigures(judged)), "questions": questions})
	}
	checkGeneratedInNode(t, "testdata/predictions.js", cases)
}
