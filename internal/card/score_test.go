package card_test

import (
	"fmt"
	"strings"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
)

func TestAUnanimousScoreClaimsNoCertainty(t *testing.T) {
	for questions, want := range map[int]string{2: "33.3%", 99: "1.0%", 12032: "0.008%"} {
		stored := run()
		stored.Scores = []results.Score{{Task: "t", Score: new(1.0), Stderr: new(0.0), N: &questions}}
		c := newCard(stored, judge.Terms{})
		if row := fmt.Sprint(c.Accuracy().Rows); !strings.Contains(row, want) || *c.Scores[0].Stderr != 0 {
			t.Errorf("%d of %d: got %s, want ± %s", questions, questions, row, want)
		}
	}
}
