package render

import (
	"fmt"
	"math"
	"testing"
	"time"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// The cases lie on and beside Go's thresholds, so a constant that is changed in one language alone fails here.
func TestJavaScriptJudgesAndPrintsBoardsAsGoDoes(t *testing.T) {
	d := newDice()
	var boards []boardVector
	for range 1000 {
		boards = append(boards, d.boardVector())
	}
	cases := map[string]any{"boards": boards, "printed": d.printedVectors(), "standIns": d.standInVectors()}
	checkGeneratedInNode(t, "testdata/board_vectors.js", cases)
}

type boardVector struct {
	Rows      []scriptRow `json:"rows"`
	Terms     judge.View  `json:"terms"`
	Step      float64     `json:"step"`
	LoadWords string      `json:"loadWords"`
	Task      string      `json:"task"`
	Want      struct {
		Ranking    judge.Ranking     `json:"ranking"`
		Answer     answer            `json:"answer"`
		BreakEvens []string          `json:"breakEvens"`
		Cells      []map[string]cell `json:"cells"`
	} `json:"want"`
}

func (d dice) boardVector() boardVector {
	v := boardVector{Terms: d.terms(), Step: oneOf(d, results.UsersLoad.Step, results.RateLoad.Step), Task: "task"}
	var entries []judge.Entry
	for i := range 1 + d.IntN(7) {
		row := scriptRow{Entry: d.entry(v.Terms, v.Step), PriceNote: "spot", Scores: map[string]cited{}}
		row.Name = fmt.Sprint("setup ", i)
		row.Model = oneOf(d, "a", "a", "a", "b", "c", "d", "e", "f")
		row.Facets = map[string]string{"model": row.Model}
		row.Caveats = oneOf(d, nil, []string{"imported"})
		if d.oneIn(2) {
			row.Scores[v.Task] = cited{Score: 0.777, Text: "77.7", Note: oneOf(d, "", "imported")}
		}
		v.Rows = append(v.Rows, row)
		entries = append(entries, row.Entry)
	}

	v.Want.Ranking = judge.Rank(entries, v.Terms)
	p := boardPage{Tasks: []link{{Path: v.Task}}, Script: boardScript{Rows: v.Rows, Step: v.Step, Tokens: "output"}}
	v.LoadWords = oneOf(d, "", "requests a second")
	p.Script.LoadWords = v.LoadWords
	v.Want.Answer = newAnswer(p.Script, v.Want.Ranking)
	v.Want.BreakEvens = answerer{boardScript: p.Script, ranking: v.Want.Ranking}.breakEvens(v.Terms)
	for i, standing := range v.Want.Ranking.Standings {
		row := v.Rows[i]
		if standing.Price != row.Price { // only a reader can set a price, so Go never prints this
			row.PriceNote = "yours"
		}
		cells := p.cells(standing, row)
		cells["rank"] = cell{Text: standing.Label(), Value: float64(standing.Rank)}
		v.Want.Cells = append(v.Want.Cells, cells)
	}
	return v
}

var vectorFigures = []string{"ttft_p99", "itl_p50", "e2e_p90", "tpot_mean", "a.itl_p50", "itl_p9.1.ttft_p50"}

func (d dice) terms() judge.View {
	terms := judge.View{
		Limits: map[string]float64{},
		Need:   oneOf(d, 0, 2.1, 100, 100.000001, 12345), // in floats, 2.1 over 0.3 is just above 7
		Unit:   oneOf(d, "users", "people", "rps"),
	}
	for _, name := range vectorFigures {
		if d.oneIn(2) {
			terms.Limits[name] = oneOf(d, 0.3, 50, 2000)
		}
	}
	terms.Average = oneOf(d, 0, 0, 1.5, 200)
	terms.Headroom = oneOf(d, nil, new(0.0), new(0.5))
	terms.Spare = d.oneIn(3)
	terms.Batch = d.oneIn(4)
	if d.oneIn(4) {
		terms.GPUPrices = map[string]float64{"k": oneOf(d, 0, 1.5)}
	}
	return terms
}

func (d dice) entry(terms judge.View, step float64) judge.Entry {
	entry := judge.Entry{
		Hardware: oneOf(d, "a", "b", "", "constructor"), // every JavaScript object has a constructor
		Kind:     oneOf(d, "k", "constructor"),
		Price:    oneOf(d, 0, 0, 0, 0.9, 3.6, 20*d.Float64()),
		GPUs:     oneOf(d, 0.0, 0, 1, 3),
		Complete: !d.oneIn(6),
		Guest:    d.oneIn(3),
	}
	if d.oneIn(2) {
		low := oneOf(d, 50.0, 100, 110, 111, 300)
		entry.Replies = &judge.Replies{Model: oneOf(d, "m", "m", "n"), Low: low, High: low + oneOf(d, 0.0, 20)}
	}
	load := oneOf(d, 0.0, 1, 4, 20, 40, 1000) // an imported level may have no load
	for range 1 + d.IntN(4) {
		level := d.level(load, terms)
		level.Tokens = oneOf(d, results.Tokens{}, results.Tokens{1000, 300, 200, 90}, results.Tokens{64, 0, 0})
		entry.Levels = append(entry.Levels, level)
		load = d.nextLoad(load, step)
	}
	if d.oneIn(4) {
		entry.Rates = &results.Tokens{d.Float64(), 0.07, 3 * d.Float64(), 0.4}
		entry.Price = 0
	}
	return entry
}

// nextLoad often leaves the widest gap at which a capacity is exact, or one that is barely wider.
func (d dice) nextLoad(load float64, step float64) float64 {
	if (step == 0 || d.oneIn(2)) && load > 0 {
		widest := load + judge.RateGap*load
		return oneOf(d, widest, justAbove(widest), 2*load)
	}
	return load + oneOf(d, 1, step, step+1, 64)
}

func (d dice) level(load float64, terms judge.View) judge.Point {
	level := judge.Point{
		Load:        load,
		MS:          map[string]float64{},
		FailsAnySLO: d.oneIn(8),
		Unranked:    map[bool]string{true: "it did other work"}[d.oneIn(8)],
		Void:        d.oneIn(8),
		Scatter:     oneOf(d, 0.025, 0.025, 0.11),
		Leeway:      oneOf(d, 0, 0, 0, 1.2, 2),
		Stopped:     d.oneIn(8),
		Lossy:       d.oneIn(8),
		Requests:    oneOf(d, 0, 1, judge.EnoughRequests-1, judge.EnoughRequests),
		TokS:        oneOf(d, 0, 96, 100, 104, 4000, 9000*d.Float64()),
		RequestS:    oneOf(d, 0, 0.3, 50*d.Float64()),
		InFlight:    load,
		Even:        d.oneIn(4),
		People:      oneOf(d, 0, 10*load),
		Cached:      oneOf(d, nil, new(0.0), new(61.2)),
		Speed:       oneOf(d, 0, 200*d.Float64()),
		PerJoule:    oneOf(d, 0, 9*d.Float64()),
		Warnings:    oneOf(d, nil, []string{"errors", "throttled"}),
	}
	if level.Stopped {
		level.TokS = 0
	}
	if d.oneIn(2) { // the ranges of 96, 100 and 104 then touch or overlap
		level.Spread = []float64{max(0, level.TokS-4), level.TokS + 4}
	}
	for _, name := range vectorFigures {
		if d.oneIn(12) {
			continue
		}
		limit := terms.Limits[name]
		level.MS[name] = oneOf(d, 0, limit/4, limit/2, justAbove(limit/2), limit, justAbove(limit))
	}
	return level
}

func (d dice) standInVectors() (vectors []map[string]any) {
	for range 200 {
		var known []string
		var asked slo.SLO
		for _, name := range slo.Figures() {
			if d.oneIn(4) {
				known = append(known, name)
			}
			if d.oneIn(6) {
				asked = append(asked, slo.Limit{Figure: name, Max: oneOf(d, time.Second, time.Minute)})
			}
		}
		standIns := slo.StandInsAmong(known)
		vectors = append(vectors, map[string]any{
			"asked":    asked.Milliseconds(),
			"standIns": standIns,
			"limits":   asked.With(standIns).Milliseconds(),
			"note":     judge.DescribeStandIns(asked, standIns),
		})
	}
	return vectors
}

type printedVector struct {
	Value   float64 `json:"value"`
	Figure  string  `json:"figure"`
	Dollars string  `json:"dollars"`
}

func (d dice) printedVectors() (vectors []printedVector) {
	values := []float64{0}
	for _, threshold := range []float64{0.001, 0.01, 0.1, 0.9995, 1, 10, 100, 1000} {
		values = append(values, justBelow(threshold), threshold, justAbove(threshold))
	}
	for range 2000 {
		// One in ten of these has a half to round.
		fourDigits := float64(1000 + d.IntN(9000))
		values = append(values, fourDigits/math.Pow10(d.IntN(8)), math.Pow(10, 12*d.Float64()-5))
	}
	for _, value := range values {
		vectors = append(vectors, printedVector{value, figure.Brief(value), figure.Dollars(value)})
	}
	return vectors
}
