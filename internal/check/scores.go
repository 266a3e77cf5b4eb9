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

// A scoredTask is the samples that one task's rows rest on.
type scoredTask struct {
	questions int
	samples   []results.Sample
	bySubject map[string][]results.Sample
}

// scoredTasks returns each task that has a headline row, by its name.
func scoredTasks(scores []results.Score, samples []results.Sample) map[string]scoredTask {
	tasks := map[string]scoredTask{}
	for _, row := range scores {
		_, seen := tasks[row.Task]
		if seen || !row.Headline {
			continue
		}
		scored := scoredSamples(row, samples)
		tasks[row.Task] = scoredTask{
			questions: len(row.Verdicts),
			samples:   scored,
			bySubject: summary.BySubject(scored),
		}
	}
	return tasks
}

func (r *Report) checkScores(scores []results.Score, samples []results.Sample) {
	r.checkUnanswered(samples)
	tasks := scoredTasks(scores, samples)
	for _, row := range scores {
		place := strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", results.ScoresFile, row.Task, row.Metric, row.Subject))
		task, hasHeadline := tasks[row.Task]
		if !hasHeadline {
			r.problem("%s: its task has no headline row", place)
			continue
		}
		if !row.HasKnownRules() {
			r.unknownRules(place, row)
		}
		compare(r, place, row, task.recompute(row))
		if row.Headline && row.Incomplete() {
			const remedy = "run the same collect again"
			r.problem("%s: only %d of %d questions were answered; %s", place, *row.N, *row.NPlanned, remedy)
		}
		r.Scores++
	}
}

// checkUnanswered wants nothing right where a sample says that there is no reply to regrade.
func (r *Report) checkUnanswered(samples []results.Sample) {
	for _, sample := range samples {
		if expectsReply(sample) {
			continue
		}
		for _, verdicts := range sample.Metrics {
			if slices.Contains(verdicts, true) {
				const message = "%s: %s question %s is stored as %s, yet had no reply"
				r.problem(message, results.SamplesFile, sample.Task, sample.ID, gradeText(sample))
				break
			}
		}
	}
}

func expectsReply(sample results.Sample) bool {
	return sample.Outcome != results.RequestFailed && sample.Outcome != results.TooLong
}

// recompute gives the row as the samples would have it.
func (t scoredTask) recompute(row results.Score) results.Score {
	if row.Subject != "" {
		return summary.Score(row, row.Metric, t.bySubject[row.Subject])
	}
	recomputed := summary.Score(row, row.Metric, t.samples)
	recomputed.NTotal = &t.questions
	return summary.WithVerdicts(recomputed, t.samples, t.questions)
}
