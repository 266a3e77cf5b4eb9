package check

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"infercard/internal/results"
	"infercard/internal/summary"
)

func TestManySubjectsAreCheckedWithoutACopyOfTheTaskForEach(t *testing.T) {
	const subjects, each = 500, 4
	counts := map[string]int{}
	var samples []results.Sample
	for i := range subjects * each {
		subject := fmt.Sprint("subject ", i%subjects)
		counts[subject]++
		verdicts := map[string][]bool{"accuracy": {i < subjects}}
		samples = append(samples, results.Sample{Task: "own", Index: i, Subject: subject, Metrics: verdicts})
	}
	spec := summary.ScoreSpec{
		Common:  results.Score{Task: "own", TaskProtocol: results.TaskProtocol{ScorerVersion: 1}},
		Metrics: []string{"accuracy"},
		Planned: counts,
		Total:   counts,
	}
	scores := summary.Scores(spec, samples)
	scores[1].Score = new(0.5)

	var report Report
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	report.checkScores(scores, samples)
	runtime.ReadMemStats(&after)

	problems := strings.Join(report.Problems, "\n")
	const want = "scores.parquet: own accuracy subject 0: score is 0.5, and the raw rows give 0.25"
	if report.Scores != subjects+1 || problems != want {
		t.Errorf("checked %d scores, and found: %s", report.Scores, problems)
	}
	usedMiB := (after.TotalAlloc - before.TotalAlloc) >> 20
	if usedMiB > 50 {
		t.Errorf("it allocated %d MiB", usedMiB)
	}
}
