package summary

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"infercard/internal/results"
)

// ScoreSpec describes a sitting of a task: what was to be asked, and how it is graded.
type ScoreSpec struct {
	// Common holds the columns that all of the task's rows share.
	Common results.Score
	// Metrics starts with the headline one.
	Metrics []string
	// Planned and Total count questions by subject; a task without subjects uses "".
	Planned, Total map[string]int
}

// Scores computes a row for each metric, then one of the headline metric for each subject.
func Scores(paper ScoreSpec, samples []results.Sample) []results.Score {
	planned, total := sumCounts(paper.Planned), sumCounts(paper.Total)
	var rows []results.Score
	for i, metric := range paper.Metrics {
		row := Score(paper.Common, metric, samples)
		row.Headline, row.NPlanned, row.NTotal = i == 0, &planned, &total
		row.Verdicts = Verdicts(metric, samples, total)
		rows = append(rows, row)
	}
	for _, subject := range slices.Sorted(maps.Keys(paper.Planned)) {
		if subject == "" {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(samples), func(s results.Sample) bool { return s.Subject != subject })
		row := Score(paper.Common, paper.Metrics[0], own)
		row.Subject, row.NPlanned, row.NTotal = subject, new(paper.Planned[subject]), new(paper.Total[subject])
		rows = append(rows, row)
	}
	return rows
}

func sumCounts(counts map[string]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// Score fills in one metric's figures. A failed request is counted, and never graded.
func Score(row results.Score, metric string, samples []results.Sample) results.Score {
	row.Metric, row.Stderr = metric, nil
	row.N, row.NoAnswer, row.CutOff, row.OnlyThinking, row.Failed = new(0), new(0), new(0), new(0), new(0)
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
	row.Score, row.OutputTokensMean = right.value(), length.value()
	// Instructions of one prompt are not independent, so pooled ones get no error.
	if n := float64(*row.N); n > 1 && right.n == n {
		p := *row.Score
		row.Stderr = new(math.Sqrt(p * (1 - p) / (n - 1)))
	}
	return row
}

// Verdicts gives a mark for each question of the task. It is empty for a metric that has several verdicts a question.
func Verdicts(metric string, samples []results.Sample, total int) string {
	marks := bytes.Repeat([]byte{'-'}, total)
	for _, sample := range samples {
		switch own := sample.Metrics[metric]; {
		case len(own) > 1:
			return ""
		case len(own) == 0 || sample.Index < 0 || sample.Index >= total:
		case own[0]:
			marks[sample.Index] = '1'
		default:
			marks[sample.Index] = '0'
		}
	}
	return string(marks)
}
