package compare

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// sampledScore asks each question k times. A question is right with its own chance.
func sampledScore(random *rand.Rand, chances []float64, k int) judge.Score {
	var samples []results.Sample
	for i, chance := range chances {
		for attempt := range k {
			metrics := map[string][]bool{"m": {random.Float64() < chance}}
			samples = append(samples, results.Sample{ID: strconv.Itoa(i), Index: i, Attempt: attempt, Metrics: metrics})
		}
	}
	questions := map[string]int{"": len(chances)}
	spec := summary.ScoreSpec{Metrics: []string{"m"}, Planned: questions, Total: questions}
	spec.Common.Samples = &k
	return judge.NewScore(summary.Scores(spec, samples)[0])
}

func TestClusteredIntervalsAndPairedTestsKeepTheirPromises(t *testing.T) {
	const trials, questions = 1000, 30
	// As on AIME, most questions are nearly always right or nearly never.
	difficulties := map[float64]func(u float64) float64{
		0.5:     func(u float64) float64 { return (1 - math.Cos(math.Pi*u)) / 2 },
		2.0 / 3: func(u float64) float64 { return 1 - u*u },
	}
	for truth, chanceOf := range difficulties {
		for _, k := range []int{2, 8} {
			random := rand.New(rand.NewPCG(1, uint64(k)))
			var covered, alarms float64
			for range trials {
				chances := make([]float64, questions)
				for i := range chances {
					chances[i] = chanceOf(random.Float64())
				}
				a, b := sampledScore(random, chances, k), sampledScore(random, chances, k)
				if *a.Low <= truth && truth <= *a.High {
					covered += 100.0 / trials
				}
				if compareScores(a, b).Verdict == realDifference {
					alarms += 100.0 / trials
				}
			}
			t.Logf("truth %.2f, k %d: %.1f%% covered, %.1f%% called different", truth, k, covered, alarms)
			if covered < 93 || covered > 97 || alarms > 6 {
				t.Error("outside the bounds")
			}
		}
	}
}
