package summary

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/results"
	"infercard/internal/stats"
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
		row = WithVerdicts(row, samples, total)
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

// byQuestion groups the replies to each question that has all k of them, and counts the requests that failed.
func byQuestion(samples []results.Sample, k int) (questions [][]results.Sample, failed int) {
	position := map[string]int{}
	for _, sample := range samples {
		i, seen := position[sample.ID]
		switch {
		case sample.Attempt >= k: // it is left from a collect that asked for more
		case sample.Outcome == results.RequestFailed:
			failed++
		case seen && k > 1:
			questions[i] = append(questions[i], sample)
		default:
			position[sample.ID] = len(questions)
			questions = append(questions, []results.Sample{sample})
		}
	}
	lacksReplies := func(replies []results.Sample) bool { return len(replies) < k }
	return slices.DeleteFunc(questions, lacksReplies), failed
}

// Score fills in one metric's figures. A failed request is counted, and never graded.
func Score(row results.Score, metric string, samples []results.Sample) results.Score {
	questions, failed := byQuestion(samples, row.SampleCount())
	replies := slices.Concat(questions...)
	row = withReplyCounts(row, replies)
	row.Metric = metric
	row.N = new(len(questions))
	row.Failed = &failed

	right := rightAmong(metric, replies)
	row.Score = right.value()
	row.AppliesTo = nil
	if int(right.n) < len(replies) {
		row.AppliesTo = new(int(right.n))
	}

	row.Stderr = nil
	row.PassAtK = nil
	if hasSeveralVerdicts(metric, replies) { // they are not independent
		return row
	}
	var shares []float64
	var anyRight mean
	for _, ofQuestion := range questions {
		rightOfQuestion := rightAmong(metric, ofQuestion)
		if share := rightOfQuestion.value(); share != nil {
			shares = append(shares, *share)
			anyRight.add(math.Ceil(*share))
		}
	}
	switch {
	case row.SampleCount() > 1:
		row.PassAtK = anyRight.value()
		row.Stderr = stats.StandardError(shares)
	case len(shares) > 1:
		p := *row.Score
		row.Stderr = new(math.Sqrt(p * (1 - p) / (right.n - 1)))
	}
	return row
}

func rightAmong(metric string, replies []results.Sample) (right mean) {
	for _, reply := range replies {
		for _, correct := range reply.Metrics[metric] {
			right.n++
			if correct {
				right.sum++
			}
		}
	}
	return right
}

func hasSeveralVerdicts(metric string, replies []results.Sample) bool {
	return slices.ContainsFunc(replies, func(reply results.Sample) bool { return len(reply.Metrics[metric]) > 1 })
}

// withReplyCounts fills in the columns that describe the replies, whatever the metric.
func withReplyCounts(row results.Score, replies []results.Sample) results.Score {
	var cutOff, onlyThinking, thought int
	var input, cached, written, output, called mean
	outcomes := map[string]int{}
	for _, reply := range replies {
		outcomes[reply.Outcome]++
		switch {
		case reply.FinishReason == "length":
			cutOff++
		case reply.OnlyThinking:
			onlyThinking++
		}
		if reply.Thought {
			thought++
		}
		if reply.Calls != nil {
			called.add(float64(min(1, *reply.Calls)))
		}
		input.addCount(reply.InputTokens)
		cached.add(countOr(reply.CachedTokens, 0))
		written.add(countOr(reply.CacheWriteTokens, 0))
		output.addCount(reply.OutputTokens)
	}
	row.NoAnswer = new(outcomes[results.NoAnswer])
	row.CutOff = &cutOff
	row.OnlyThinking = &onlyThinking
	row.Thought = &thought
	row.TooLong = nilIfZero(outcomes[results.TooLong])
	row.PromptCut = nilIfZero(outcomes[results.PromptCut])
	row.InputTokensMean = input.value()
	row.OutputTokensMean = output.value()
	row.CachedTokensMean = nil
	if cached.sum > 0 {
		row.CachedTokensMean = cached.value()
	}
	row.CacheWriteTokensMean = nil
	if written.sum > 0 {
		row.CacheWriteTokensMean = written.value()
	}
	row.Called = nil
	if called.n > 0 {
		row.Called = new(int(called.sum))
	}
	return row
}

func nilIfZero(count int) *int {
	if count == 0 {
		return nil
	}
	return &count
}

// WithVerdicts fills in the row's verdicts and right counts, for a task of so many questions.
// A metric that has several verdicts a reply gets neither.
func WithVerdicts(row results.Score, samples []results.Sample, total int) results.Score {
	row.Verdicts = ""
	row.RightCounts = ""
	if hasSeveralVerdicts(row.Metric, samples) {
		return row
	}
	marks := bytes.Repeat([]byte{'-'}, total)
	counts := make([]string, total)
	questions, _ := byQuestion(samples, row.SampleCount())
	for _, replies := range questions {
		first := slices.MinFunc(replies, func(a, b results.Sample) int { return a.Attempt - b.Attempt })
		if first.Index < 0 || first.Index >= total {
			continue
		}
		marks[first.Index] = markOf(first, row.Metric)
		if right := rightAmong(row.Metric, replies); int(right.n) == len(replies) {
			counts[first.Index] = strconv.Itoa(int(right.sum))
		}
	}
	row.Verdicts = string(marks)
	if row.SampleCount() > 1 {
		row.RightCounts = strings.Join(counts, ",")
	}
	return row
}

func markOf(sample results.Sample, metric string) byte {
	verdicts := sample.Metrics[metric]
	switch {
	case sample.Outcome == results.Recorded:
		return 'r'
	case len(verdicts) == 0:
		return '-'
	case verdicts[0]:
		return '1'
	}
	return '0'
}
