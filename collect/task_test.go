package collect

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"infercard/internal/results"
	"infercard/internal/sim"
)

// writeDoublingTask lays out forty invented questions as GSM8K, and returns the plan's settings.
func writeDoublingTask(f *fixture) string {
	var rows strings.Builder
	for n := range 40 {
		fmt.Fprintf(&rows, `{"question": "What is twice %d?", "answer": "Double it.\n#### %d"}`+"\n", n, 2*n)
	}
	write(f.t, filepath.Join(f.options.Cache, "gsm8k", "test.jsonl"), rows.String())
	write(f.t, filepath.Join(f.options.Cache, "gsm8k", "train.jsonl"), rows.String())
	return `profiles = []; tasks = "gsm8k"; datasets = "."; concurrency = 2`
}

// threeInFour is a model that is wrong on every fourth question.
func threeInFour(asked *atomic.Int32) sim.Config {
	config := healthy
	config.Reply = func(question string) string {
		var n int
		_, _ = fmt.Sscanf(question, "Question: What is twice %d?", &n)
		asked.Add(1)
		answer := 2 * n
		if n%4 == 3 {
			answer++
		}
		return fmt.Sprintf("It is %d.", answer)
	}
	return config
}

func TestRightOnThreeInFourScores75(t *testing.T) {
	for name, faults := range map[string]map[string]int{
		"healthy": nil,
		"retried": {sim.FaultHTTP: 7, sim.FaultCut: 11, sim.FaultEvent: 13},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				config := threeInFour(new(atomic.Int32))
				config.Faults = faults
				config.Comments = true
				f := newFixture(t, sim.New(config))
				score := f.collect(writeDoublingTask(f)).Scores[0].Score
				rightScore := score.Metric == "exact_match" && *score.Score == 0.75
				allGraded := *score.N == 40 && *score.Failed == 0
				if !rightScore || !allGraded || score.Verdicts != strings.Repeat("1110", 10) {
					t.Errorf("got %s", results.MarshalRow(score))
				}
				if want := 0.06933752452815364; *score.Stderr != want {
					t.Errorf("stderr %v, want %v", *score.Stderr, want)
				}
			})
		})
	}
}

func TestNoQuestionIsAskedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		f := newFixture(t, sim.New(threeInFour(&asked)))
		settings := writeDoublingTask(f)
		ctx, interrupt := context.WithTimeout(t.Context(), 700*ms)
		defer interrupt()
		f.try(ctx, settings)
		kept := f.runs()[0].Scores[0]
		if !kept.Incomplete() || *kept.N == 0 {
			t.Fatalf("after the interrupt: %s", results.MarshalRow(kept))
		}
		asked.Store(0)
		score := f.collect(settings).Scores[0]
		if *score.Score.Score != 0.75 || int(asked.Load()) != 40-*kept.N {
			t.Errorf("score %v; asked %d more after %d", *score.Score.Score, asked.Load(), *kept.N)
		}
		score = f.collect(settings, "limit = 5").Scores[0]
		if *score.N != 40 {
			t.Errorf("a smaller limit left a score of %d questions", *score.N)
		}
		asked.Store(0)
		f.collect(settings, "sampling = { temperature = 0.5 }")
		if asked.Load() != 40 {
			t.Errorf("new sampling asked %d questions, want all", asked.Load())
		}
	})
}

func TestFailedRequestsAreNeverWrongAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, sim.New(threeInFour(new(atomic.Int32))))
		time.AfterFunc(700*ms, f.server.Kill)
		err := f.try(t.Context(), writeDoublingTask(f)).Err
		score := f.runs()[0].Scores[0]
		graded := strings.TrimRight(score.Verdicts, "-")
		cutShort := score.Incomplete() && *score.Failed != 0
		gradedRightly := len(graded) == *score.N && strings.HasPrefix(strings.Repeat("1110", 10), graded)
		if !errors.Is(err, errServerDied) || !cutShort || !gradedRightly {
			t.Errorf("%v: %s", err, results.MarshalRow(score))
		}
	})
}
