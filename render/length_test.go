package render_test

import (
	"slices"
	"testing"

	"infercard/internal/results"
)

func TestRepliesOfAnotherLengthDoNotRank(t *testing.T) {
	o := project(t)
	withReplies := func(tokens float64) func(*results.Stored) {
		return func(s *results.Stored) {
			for i := range s.Levels {
				s.Levels[i].OutputTokensMean = &tokens
			}
		}
	}
	addRun(t, o, "kept", 100, withReplies(8))
	addRun(t, o, "long", 900, withReplies(100))
	addRun(t, o, "short", 500, withReplies(4))
	site := build(t, o)
	if got, want := boards(t, site), []string{"1 kept, – long, – short"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	holds(t, rowOf(site["boards/index.html"], "long"), "long-outputs")
	holds(t, rowOf(site["boards/index.html"], "short"), "short-outputs")
	holds(t, site["runs/short/index.html"], "Replies were 50% of the length asked for")
}
