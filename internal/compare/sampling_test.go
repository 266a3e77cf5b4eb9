package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

func scoredWith(sampling, verdicts string) results.Stored {
	stored := run()
	score := results.Score{Task: "t", Metric: "m", Headline: true, Score: new(0.5), Verdicts: verdicts}
	score.Sampling = sampling
	stored.Scores = []results.Score{score}
	return stored
}

func TestCompareSaysWhenATaskWasAskedDifferently(t *testing.T) {
	usual := scoredWith(`{"max_tokens":4096,"seed":1234,"temperature":0,"top_p":1}`, "11111111")
	for sampling, want := range map[string]string{
		`{"max_completion_tokens":4096,"temperature":0}`:  "",
		`{"max_completion_tokens":2,"temperature":0}`:     "A with max_tokens 4096, and B with max_tokens 2.",
		`{"max_tokens":4096}`:                             "A with temperature 0, and B with temperature not set.",
		`{"max_tokens":4096,"temperature":0,"top_p":0.9}`: "A with top_p not set, and B with top_p 0.9.",
	} {
		c := compare(usual, scoredWith(sampling, "00000000"))
		differs := want != ""
		warnings := strings.Join(c.Warnings, "\n")
		if !strings.Contains(warnings, want) || strings.Contains(warnings, "asked differently") != differs {
			t.Errorf("%s: warned %q", sampling, warnings)
		}
		table := fmt.Sprint(c.AccuracyTable().Rows)
		if c.Scores[0].AskedDifferently != differs || strings.Contains(table, "real") == differs {
			t.Errorf("%s: got %s", sampling, table)
		}
		isListed := slices.ContainsFunc(c.Settings, func(d Difference) bool { return d.Name == "t sampling" })
		if isListed != differs {
			t.Errorf("%s: settings %v", sampling, c.Settings)
		}
	}
}

func TestALoweredLimitCountsOnlyIfAReplyReachedIt(t *testing.T) {
	score := results.Score{Sampling: `{"max_tokens":3136}`, PlannedSampling: `{"max_tokens":4096}`}
	for cutOff, want := range map[int]string{0: "max_tokens 4096", 1: "max_tokens 3136"} {
		score.CutOff = &cutOff
		if got := judge.NewScore(score).Asking().String(); got != want {
			t.Errorf("with %d cut off: got %q, want %q", cutOff, got, want)
		}
	}
}
