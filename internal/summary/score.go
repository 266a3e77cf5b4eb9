package summary

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"infercard/internal/results"
)

// ScoreSpec says which of a task's questions were to be asked, and how they are graded.
type ScoreSpec struct {
	// Common holds the columns that all of the task's rows share.
	Common results.Score
	// Metrics starts with the headline one.
	Metrics []string
	// Planned and Total count questions by subject; a task without subjects uses "".
	Planned, Total map[string]int
}

// Scores computes a row for each metric, then one of the headline metric for each subject.
func Scores(spec ScoreSpec, samples []results.Sample) []results.Score {
	planned := sumCounts(spec.Planned)
	total := sumCounts(spec.Total)
	var rows []results.Score
	for i, metric := range spec.Metrics {
		row := Score(spec.Common, metric, samples)
		row.Headline = i == 0
		row.NPlanned = &planned
		row.NTotal = &total
		row.Verdicts = Verdicts(metric, samples, total)
		rows = append(rows, row)
	}
	bySubject := BySubject(samples)
	for _, subject := range slices.Sorted(maps.Keys(spec.Planned)) {
		if subject == "" {
			continue
		}
		row := Score(spec.Common, spec.Metrics[0], bySubject[subject])
		row.Subject = subject
		row.NPlanned = new(spec.Planned[subject])
		row.NTotal = new(spec.Total[subject])
		rows = append(rows, row)
	}
	return rows
}

// BySubject groups samples by their subjects.
func BySubject(samples []results.Sample) map[string][]results.Sample {
	groups := map[string][]results.Sample{}
	for _, sample := range samples {
		groups[sample.Subject] = append(groups[sample.Subject], sample)
	}
	return groups
}

func sumCounts(counts map[string]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// Score fills in one metric's figures. A failed request is counted, and never graded.
func Score(row results.Score, metric string, samples []results.Sample) results.Score {
	row.Metric = metric
	row.Stderr = nil
	row.N = new(0)
	row.NoAnswer = new(0)
	row.CutOff = new(0)
	row.OnlyThinking = new(0)
	row.Failed = new(0)
	row.Thought = new(0)
	var right, length mean
	for _, sample := range samples {
		if sample.Outcome == results.RequestFailed {
			*row.Failed++
			continue
		}
		*row.N++
		switch {
		case sample.FinishReason == "length":
			*row.CutOff++
		case sample.OnlyThinking:
			*row.OnlyThinking++
		}
		if sample.Outcome == results.NoAnswer {
			*row.NoAnswer++
		}
		if sample.Thought {
			*row.Thought++
		}
		length.addCount(sample.OutputTokens)
		for _, correct := range sample.Metrics[metric] {
			right.n++
			if correct {
				right.sum++
			}
		}
	}
	row.Score = right.value()
	row.OutputTokensMean = length.value()
	// Several verdicts on one question are not independent, so such a metric gets no standard error.
	questions := float64(*row.N)
	oneVerdictEach := right.n == questions
	if questions > 1 && oneVerdictEach {
		p := *row.Score
		row.Stderr = new(math.Sqrt(p * (1 - p) / (questions - 1)))
	}
	return row
}

// Verdicts gives a mark for each question of the task: 1 if right, 0 if wrong, and - if not graded.
// It is empty for a metric that has several verdicts a question.
func Verdicts(metric string, samples []results.Sample, total int) string {
	marks := bytes.Repeat([]byte{'-'}, total)
	for _, sample := range samples {
		verdicts := sample.Metrics[metric]
		if len(verdicts) > 1 {
			return ""
		}
		inTask := 0 <= sample.Index && sample.Index < total
		if len(verdicts) == 0 || !inTask {
			continue
		}
		if verdicts[0] {
			marks[sample.Index] = '1'
		} else {
			marks[sample.Index] = '0'
		}
	}
	return string(marks)
}
