package check

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// scoredSamples returns the samples that a task's headline row says it rests on.
// Others may be left from an earlier collect.
func scoredSamples(headline results.Score, samples []results.Sample) (scored []results.Sample) {
	for _, sample := range samples {
		if sample.Task != headline.Task {
			continue
		}
		inTask := 0 <= sample.Index && sample.Index < len(headline.Verdicts)
		graded := inTask && headline.Verdicts[sample.Index] != '-'
		countedAsFailed := sample.Outcome == results.RequestFailed && headline.Incomplete()
		if graded || countedAsFailed {
			scored = append(scored, sample)
		}
	}
	return scored
}

func (r *Report) checkScores(scores []results.Score, samples []results.Sample) {
	for _, row := range scores {
		place := strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", results.ScoresFile, row.Task, row.Metric, row.Subject))
		headlineAt := slices.IndexFunc(scores, func(s results.Score) bool { return s.Task == row.Task && s.Headline })
		if headlineAt < 0 {
			r.problem("%s: its task has no headline row", place)
			continue
		}
		compare(r, place, row, recomputeScore(row, scores[headlineAt], samples))
		if row.Headline && row.Incomplete() {
			const remedy = "run the same collect again"
			r.problem("%s: only %d of %d questions were answered; %s", place, *row.N, *row.NPlanned, remedy)
		}
		r.Scores++
	}
}

// recomputeScore gives the row as the samples would have it.
func recomputeScore(row, headline results.Score, samples []results.Sample) results.Score {
	samples = scoredSamples(headline, samples)
	if row.Subject != "" {
		return summary.Score(row, row.Metric, summary.OfSubject(samples, row.Subject))
	}
	questions := len(headline.Verdicts)
	recomputed := summary.Score(row, row.Metric, samples)
	recomputed.NTotal = &questions
	recomputed.Verdicts = summary.Verdicts(row.Metric, samples, questions)
	return recomputed
}
