package review

import (
	"testing"

	"infercard/internal/board"
	"infercard/internal/judge"
)

func TestARowWithNoVerdictIsNotSaidToFail(t *testing.T) {
	for isKnown, want := range map[bool]string{false: "no verdict", true: "no load within the SLO"} {
		standing := judge.Standing{Capacity: judge.Capacity{Known: isKnown, At: -1}}
		if got := boardFigures(board.Board{}, standing); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
