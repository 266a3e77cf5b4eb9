package compare

import (
	"math/rand/v2"
	"testing"

	"infercard/internal/judge"
)

func TestReplicatedScoresAreJudgedAgainstTheTruth(t *testing.T) {
	const trials, questions = 300, 500
	random := rand.New(rand.NewPCG(3, 4))
	var equals, unpairedEquals, worse float64
	disagrees := func(a, b judge.Score) float64 {
		if AgreementOfScores(a, b).Verdict == judge.Disagrees {
			return 100.0 / trials
		}
		return 0
	}
	for range trials {
		chances := make([]float64, questions)
		lower := make([]float64, questions)
		for i := range chances {
			u := random.Float64()
			chances[i] = 1 - u*u
			lower[i] = 0.8 * chances[i]
		}
		first, again := sampledScore(random, chances, 1), sampledScore(random, chances, 1)
		equals += disagrees(first, again)
		worse += disagrees(first, sampledScore(random, lower, 1))
		again.Verdicts = ""
		unpairedEquals += disagrees(first, again)
	}
	t.Logf("disagree: %.1f%% of equals, %.1f%% if imported, %.1f%% if a fifth worse", equals, unpairedEquals, worse)
	if equals > 6 || unpairedEquals > 4 || worse < 98 {
		t.Error("the verdict is off")
	}
	few := sampledScore(random, []float64{1, 1, 0, 1}, 1)
	if got := AgreementOfScores(few, few); got.Verdict != judge.NotKnown {
		t.Errorf("four questions: %+v", got)
	}
}
