package evals

import (
	"slices"
	"strings"

	"infercard/evals/internal/scorer"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// ScorerVersion and ScorerRevision name this build's scoring rules, and how it reads replies by them.
const (
	ScorerVersion  = scorer.Version
	ScorerRevision = scorer.Revision
)

const (
	atTokenLimit = "length"
	maxExtracted = 200
)

// Grade gives a reply its verdicts. stops end the final text, as a server would have.
func (s *QuestionSet) Grade(q Question, reply llm.Reply, thinking bool, stops []string) results.Sample {
	text, thought := finalText(reply, thinking)
	sample := results.Sample{
		Task:         s.Task.Name,
		ID:           q.ID,
		Index:        q.Index,
		Subject:      q.Subject,
		Metrics:      map[string][]bool{},
		FinishReason: reply.FinishReason,
		OutputTokens: reply.OutputTokens,
		Thought:      thought,
		OnlyThinking: thought && strings.TrimSpace(text) == "",
	}
	for _, stop := range stops {
		if before, _, stopped := strings.Cut(text, stop); stopped {
			text = before
			sample.FinishReason = "stop"
		}
	}
	var headline scorer.Verdict
	for i, grade := range q.graders {
		verdict := grade(text)
		sample.Metrics[s.Task.Metrics[i].Name] = verdict.Correct
		if i == 0 {
			headline = verdict
		}
	}
	kept := min(len(headline.Extracted), maxExtracted)
	sample.Extracted = strings.ToValidUTF8(headline.Extracted[:kept], "")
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
func (s *QuestionSet) ScoreSpec(planned []Question, sampling Sampling) summary.ScoreSpec {
	var keys, prompts []string
	for _, q := range s.Questions {
		keys = append(keys, q.ID, q.key.Gold)
		prompts = append(prompts, digest(q.Messages))
	}
	headline := s.Task.Metrics[0]
	protocol := results.TaskProtocol{
		Data:          digest(keys),
		Prompt:        digest(prompts, s.Task.Stop),
		Shots:         s.Task.Shots.Count,
		Scorer:        headline.Scorer + ":" + digest(headline),
		ScorerVersion: scorer.Version,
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
			TaskProtocol:   protocol,
			ScorerRevision: scorer.Revision,
		},
	}
}
