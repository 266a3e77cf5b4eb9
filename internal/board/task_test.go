package board

import (
	"slices"
	"testing"

	"infercard/internal/judge"
)

func TestAScoreIsFlaggedOnlyForItsOwnGrading(t *testing.T) {
	row := TaskRow{Digest: &Digest{}}
	row.Unverified.Grading = map[string]string{"private": "whose replies are not stored"}
	for task, want := range map[string]bool{"private": true, "public": false} {
		row.Score.Task = task
		if got := slices.Contains(row.Flags(), judge.GradingUnverified); got != want {
			t.Errorf("%s is flagged: %t, want %t", task, got, want)
		}
	}
}
