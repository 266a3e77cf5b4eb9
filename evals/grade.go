package evals

import (
	"slices"
	"strings"

	"infercard/evals/internal/scorer"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
	"infercard/internal/task"
)

const (
	atTokenLimit = "length"
	maxExtracted = 200
)

// Grade gives a reply its verdicts. stops end the final text, as a server would have.
func (s *QuestionSet) Grade(q Question, reply llm.Reply, thinking bool, stops []string) results.Sample {
	text, thought := finalText(reply, thinking)
	sample := s.blankSample(q)
	sample.FinishReason = reply.FinishReason
	sample.InputTokens = reply.InputTokens
	sample.CachedTokens = reply.CachedTokens
	sample.CacheWriteTokens = reply.CacheWriteTokens
	sample.OutputTokens = reply.OutputTokens
	sample.Thought = thought
	sample.OnlyThinking = thought && strings.TrimSpace(text) == "" && len(reply.ToolCalls) == 0
	if q.tools != "" {
		sample.Calls = new(len(reply.ToolCalls))
	}
	for _, stop := range stops {
		if before, _, stopped := strings.Cut(text, stop); stopped {
			text = before
			sample.FinishReason = "stop"
		}
	}
	switch {
	case s.Task.IsDrift() && s.Task.Dataset.Private: // a digest still tells whether two replies differ
		return withTokens(sample, llm.Reply{Content: task.Digest(reply.Reasoning, reply.Content)})
	case s.Task.IsDrift():
		return withTokens(sample, reply)
	case q.wasCut(reply):
		return s.notRight(sample, results.PromptCut)
	case s.Task.CutOffIsWrong && sample.FinishReason == atTokenLimit:
		return s.notRight(sample, results.CutOff)
	}
	return s.withVerdicts(sample, q, scorer.Reply{Text: text, Calls: reply.ToolCalls})
}

func (s *QuestionSet) blankSample(q Question) results.Sample {
	return results.Sample{Task: s.Task.Name, ID: q.ID, Attempt: q.Attempt, Index: q.Index, Subject: q.Subject}
}

// wasCut reports whether the server counted fewer tokens than a needle's text has words.
func (q Question) wasCut(reply llm.Reply) bool {
	return q.needle != nil && reply.InputTokens != nil && *reply.InputTokens < q.needle.Words()
}

func withTokens(sample results.Sample, reply llm.Reply) results.Sample {
	sample.Outcome = results.Recorded
	sample.Tokens = reply.Tokens
	if text := reply.Reasoning + reply.Content; len(reply.Tokens) == 0 && text != "" {
		sample.Tokens = []results.Token{{Text: text}}
	}
	return sample
}

// notRight fails a sample on every metric, without reading its reply.
func (s *QuestionSet) notRight(sample results.Sample, outcome string) results.Sample {
	sample.Outcome = outcome
	sample.Correct = new(false)
	sample.Metrics = map[string][]bool{}
	for i, metric := range s.Task.Metrics {
		if i == 0 || !metric.Is(task.ToolSchema) {
			sample.Metrics[metric.Name] = []bool{false}
		}
	}
	return sample
}

// gradedBy is empty unless a program grades the task.
func (s *QuestionSet) gradedBy(q Question) string {
	if !s.Task.RunsProgram() {
		return ""
	}
	return task.Digest(s.Task.Metrics, q.key.Row.Fields)
}

func shortened(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxExtracted)], "")
}

func (s *QuestionSet) withVerdicts(sample results.Sample, q Question, reply scorer.Reply) results.Sample {
	metrics := map[string][]bool{}
	var headline scorer.Verdict
	for i, grade := range q.graders {
		verdict := grade(reply)
		if verdict.Err != nil {
			sample.Outcome = results.RequestFailed
			sample.Error = verdict.Err.Error()
			return sample
		}
		metrics[s.Task.Metrics[i].Name] = verdict.Correct
		if i == 0 {
			headline = verdict
		}
	}
	if len(headline.Correct) == 0 { // a headline judges every reply
		return s.notRight(sample, results.NoAnswer)
	}
	sample.Metrics = metrics
	sample.GradedBy = s.gradedBy(q)
	if !s.Task.Dataset.Private { // beside its verdict, even a letter gives the gold away
		sample.Extracted = shortened(headline.Extracted)
		sample.Why = shortened(headline.Why)
	}
	sample.Correct = new(!slices.Contains(headline.Correct, false))
	switch {
	case *sample.Correct:
		sample.Outcome = results.Right
	case sample.FinishReason == atTokenLimit:
		sample.Outcome = results.CutOff
	case !headline.Found:
		sample.Outcome = results.NoAnswer
	default:
		sample.Outcome = results.Wrong
	}
	return sample
}

// ScoreSpec tells summary.Scores which questions were planned, and how they are asked and graded.
func (s *QuestionSet) ScoreSpec(planned []Question, sampling task.Sampling) summary.ScoreSpec {
	var keys, prompts []string
	for _, q := range s.Questions {
		keys = append(keys, q.ID, q.key.Gold)
		prompts = append(prompts, task.Digest(q.content()))
	}
	headline := s.Task.Metrics[0]
	protocol := results.TaskProtocol{
		Data:          task.Digest(keys),
		Prompt:        task.Digest(prompts, s.Task.Stop),
		Shots:         s.Task.Shots.Count,
		Scorer:        headline.Scorer + ":" + task.Digest(headline),
		ScorerVersion: scorer.Version(s.Task),
	}
	var samples *int
	if count := samplesIn(planned); count > 1 {
		samples = &count
	}
	return summary.ScoreSpec{
		Metrics: s.Task.MetricNames(),
		Planned: countBySubject(planned),
		Total:   countBySubject(s.Questions),
		Common: results.Score{
			Task:           s.Task.Name,
			TaskLabel:      s.Task.Label,
			Dataset:        s.origin,
			Sampling:       sampling.String(),
			Samples:        samples,
			TaskProtocol:   protocol,
			ScorerRevision: scorer.Revision,
		},
	}
}
