package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"infercard/internal/card"
	"infercard/internal/compare"
	"infercard/internal/drift"
	"infercard/internal/engine"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

func TestJavaScriptComparesRunsAsGoDoes(t *testing.T) {
	d := newDice()
	var cases []compareVector
	for range 800 {
		cases = append(cases, newCompareVector(d.storedRun(), d.storedRun()))
	}
	// No split has a p-value of exactly the significance level, but some of these lie close on either side.
	for onlyA := range 40 {
		for onlyB := range onlyA {
			cases = append(cases, splitVector(onlyA, onlyB))
		}
	}
	checkGeneratedInNode(t, "testdata/compare_vectors.js", cases)
}

func TestJavaScriptComparesSeveralRunsAsGoDoes(t *testing.T) {
	type vector struct {
		Runs     []compare.Run `json:"runs"`
		Answers  []string      `json:"answers"`
		Rows     [][]string    `json:"rows"`
		Settings [][]string    `json:"settings"`
		Alone    []string      `json:"alone"`
	}
	d := newDice()
	cases := make([]vector, 200)
	for i := range cases {
		v := &cases[i]
		for range 3 + d.IntN(4) {
			v.Runs = append(v.Runs, compare.NewRun(judge.New(d.storedRun(), judge.Terms{})))
		}
		want := compare.Several(v.Runs)
		v.Answers = want.Answers()
		isOtherWarning := func(text string) bool { return !strings.Contains(text, "no other run") }
		v.Alone = slices.DeleteFunc(want.Warnings, isOtherWarning)
		for _, table := range want.Tables()[:len(want.Workloads)] {
			for _, row := range table.Rows {
				var texts []string
				for _, cell := range row.Cells {
					texts = append(texts, cell.Text)
				}
				v.Rows = append(v.Rows, texts)
			}
		}
		for _, row := range want.Settings {
			v.Settings = append(v.Settings, append([]string{row.Name}, row.Values...))
		}
	}
	checkGeneratedInNode(t, "testdata/several_vectors.js", cases)
}

func TestJavaScriptMeasuresDriftAsGoDoes(t *testing.T) {
	type vector struct {
		A, B []drift.Prompt
		Want compare.Comparison
		Rows figure.Table
	}
	d := newDice()
	var cases []vector
	for range 200 {
		a, b := d.greedyRun(), d.greedyRun()
		want := compare.Runs(compare.NewRun(a), compare.NewRun(b))
		cases = append(cases, vector{A: a.Greedy, B: b.Greedy, Want: want, Rows: want.DriftTable()})
	}
	checkGeneratedInNode(t, "testdata/drift_vectors.js", cases)
}

func (d dice) greedyRun() (c judge.Judged) {
	c.Scores = make([]judge.Score, 1)
	c.Scores[0].TaskProtocol = results.TaskProtocol{Prompt: "p", Scorer: results.DriftScorer + ":"}
	hasLogprobs := !d.oneIn(5)
	usual := oneOf(d, "the", "the", "thé")
	inputTokens := oneOf(d, 0, 9, 9, 9, 12)
	for id := range 1 + d.IntN(12) {
		prompt := drift.Prompt{ID: fmt.Sprint(id)}
		for pass := range drift.Passes {
			reply := drift.Reply{Tokens: []results.Token{}, Ended: d.oneIn(3), InputTokens: inputTokens}
			for range oneOf(d, 0, 7, 7, 7, 7, 9) {
				token := results.Token{Text: oneOf(d, usual, usual, usual, usual, usual, usual, "a", "")}
				if hasLogprobs && !d.oneIn(8) {
					token.Top = map[string]float64{token.Text: -0.5 - d.Float64(), "constructor": -2 - d.Float64()}
				}
				reply.Tokens = append(reply.Tokens, token)
			}
			prompt.Replies[pass] = reply
		}
		c.Greedy = append(c.Greedy, prompt)
	}
	return c
}

type compareVector struct {
	A    compared           `json:"a"`
	B    compared           `json:"b"`
	Want compare.Comparison `json:"want"`
}

func newCompareVector(a, b results.Stored) compareVector {
	ofA := newCompared(card.Of(a, judge.Terms{}, engine.About(a.Run)))
	ofB := newCompared(card.Of(b, judge.Terms{}, engine.About(b.Run)))
	return compareVector{A: ofA, B: ofB, Want: compare.Runs(ofA.Run, ofB.Run)}
}

// splitVector has one task, with so many questions that only A, and only B, got right.
func splitVector(onlyA, onlyB int) compareVector {
	scored := func(verdicts string) results.Stored {
		score := results.Score{Task: "t", Metric: "m", Headline: true, Score: new(0.5), Verdicts: verdicts}
		return results.Stored{Scores: []results.Score{score}}
	}
	a := scored(strings.Repeat("1", onlyA) + strings.Repeat("0", onlyB))
	b := scored(strings.Repeat("0", onlyA) + strings.Repeat("1", onlyB))
	return newCompareVector(a, b)
}

// storedRun draws on few choices, so that two runs often have a part in common.
func (d dice) storedRun() results.Stored {
	var stored results.Stored
	stored.Run.Status = results.Complete
	stored.Run.PricePerHour = oneOf(d, nil, new(2.0), new(2.05), new(3.0))
	if d.oneIn(3) {
		stored.Run.TokenPrice = results.TokenPrice{Input: new(0.15), Output: new(oneOf(d, 0.6, 60))}
	}
	stored.Run.SLO = oneOf(d, "", "", "ttft_p90=700ms", "ttft_p99=1s,tpot_p95=40ms", "e2e_p99=2s")
	stored.Run.Precision = oneOf(d, "", "fp8", "bf16")
	stored.Run.Settings = oneOf(d, "", `{"seqs":8}`, `{"seqs":16,"eager":true}`, `{"seqs":null}`)
	for range d.IntN(4) {
		stored.Levels = append(stored.Levels, d.profileLevels()...)
	}
	for _, task := range []string{"gsm8k", "arc"} {
		if !d.oneIn(4) {
			stored.Scores = append(stored.Scores, d.score(task))
		}
	}
	return stored
}

func (d dice) profileLevels() (levels []results.Level) {
	shared := results.Level{Profile: oneOf(d, "chat", "chat", "rag", "mine")}
	shared.DurationS = oneOf(d, nil, nil, new(60.0)) // another window is another profile of the same name
	shared.Protocol = oneOf(d,
		results.Protocol{Endpoint: "chat", Input: "128", Output: "128", Start: results.Steady},
		results.Protocol{Endpoint: "chat", SharedPrefix: 64},
		results.Protocol{Endpoint: "chat", Arrivals: "poisson"},
		results.Protocol{Endpoint: "chat", Arrivals: results.Paused, Pause: oneOf(d, "8s", "8s", "15s")},
		results.Protocol{Endpoint: "chat", Arrivals: results.Timed, PromptSource: "trace:abc"},
		results.Protocol{Endpoint: results.Embeddings, Input: "128"},
	)
	for range 1 + d.IntN(4) {
		level := shared
		level.Figures = d.figures()
		load := results.Load{Kind: level.LoadKind(), Amount: oneOf[float64](d, 1, 4, 16)}
		if !load.Kind.Whole {
			load.Amount /= 2
		}
		level.SetLoad(load)
		if d.oneIn(6) {
			level.Stopped = oneOf(d, "ttft_p99=2s", "ttft_p90=700ms", "failed")
		}
		if level.IsEmbedding() {
			level.Batch = oneOf(d, nil, new(1), new(8))
		}
		levels = append(levels, level)
	}
	return levels
}

func (d dice) figures() results.Figures {
	anyFigure := func() *float64 { return oneOf(d, nil, new(0.0), new(100.0), new(3000*d.Float64())) }
	// Two of these are often just alike, or just unlike.
	mean := func(alikeUpTo float64) *float64 {
		const base = 128
		return oneOf(d, nil, new(float64(base)), new(base*alikeUpTo), new(justAbove(base*alikeUpTo)))
	}
	const requests = 1000
	const mostFailed = slo.MaxFailedShare * requests
	return results.Figures{
		Requests:         new(oneOf(d, requests, requests, 12)),
		Failed:           new(oneOf[int](d, 0, 0, mostFailed, mostFailed+1)),
		OutputTokS:       anyFigure(),
		RequestS:         new(oneOf(d, 0.5, 1.784, 40)),
		InputsS:          anyFigure(),
		InputTokS:        anyFigure(),
		TTFT:             results.Latency{P90: anyFigure(), P99: anyFigure()},
		TPOT:             results.Latency{P95: new(60 * d.Float64())},
		ITL:              results.Latency{P50: oneOf(d, anyFigure(), new(60*d.Float64()))},
		E2E:              results.Latency{P99: anyFigure()},
		InFlightMean:     mean(1.25),
		InputTokensMean:  mean(1.1),
		OutputTokensMean: mean(1.1),
	}
}

func (d dice) score(task string) results.Score {
	score := results.Score{
		Task:     task,
		Metric:   oneOf(d, "exact", "exact", "exact", "loose"),
		Headline: true,
		Score:    new(d.Float64()),
		Sampling: fmt.Sprintf(`{"temperature":%d}`, d.IntN(2)),
	}
	score.Shots = oneOf(d, 0, 0, 0, 5)
	for range oneOf(d, 0, 30, 30, 30, 31) {
		score.Verdicts += oneOf(d, "1", "1", "0", "-")
	}
	if d.oneIn(3) {
		score.Samples = new(4)
		counts := make([]string, len(score.Verdicts))
		for i := range counts {
			counts[i] = oneOf(d, "", "0", "1", "3", "4", "4")
		}
		score.RightCounts = strings.Join(counts, ",")
	}
	return score
}
