package evals

import (
	"slices"
	"strings"

	"infercard/evals/internal/scorer"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// ScorerVersion names this build's scoring rules.
const ScorerVersion = scorer.Version

const (
	atTokenLimit = "length"
	maxExtracted = 200
)

var thinkingTags = []struct{ open, close string }{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}, {"<seed:think>", "</seed:think>"},
}

// finalText is the reply without its thinking. The opening tag may have been in
// the prompt, so a model that was told to think, was cut off, and never closed
// or set apart its thinking has given no final text.
func finalText(r llm.Reply, thinking bool) (text string, thought bool) {
	text, thought = r.Content, r.Reasoning != ""
	for _, tag := range thinkingTags {
		if end := strings.LastIndex(text, tag.close); end >= 0 {
			text, thought = strings.TrimLeft(text[end+len(tag.close):], " \t\r\n"), true
		}
		if before, _, unclosed := strings.Cut(text, tag.open); unclosed {
			text, thought = before, true
		}
	}
	if thinking && !thought && r.FinishReason == atTokenLimit {
		return "", true
	}
	return text, thought
}

// Grade gives a reply its verdicts. stops end the final text, as a server would have.
func (e *QuestionSet) Grade(q Question, reply llm.Reply, thinking bool, stops []string) results.Sample {
	text, thought := finalText(reply, thinking)
	sample := results.Sample{
		Task: e.Task.Name, ID: q.ID, Index: q.Index, Subject: q.Subject, Metrics: map[string][]bool{},
		FinishReason: reply.FinishReason, OutputTokens: reply.OutputTokens, Thought: thought, OnlyThinking: thought && strings.TrimSpace(text) == "",
	}
	for _, stop := range stops {
		if before, _, stopped := strings.Cut(text, stop); stopped {
			text, sample.FinishReason = before, "stop"
		}
	}
	var headline scorer.Verdict
	for i, grade := range q.graders {
		verdict := grade(text)
		sample.Metrics[e.Task.Metrics[i].Name] = verdict.Correct
		if i == 0 {
			headline = verdict
		}
	}
	sample.Extracted = strings.ToValidUTF8(headline.Extracted[:min(len(headline.Extracted), maxExtracted)], "")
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

// ScoreSpec describes a sitting of the planned questions, for summary.Scores.
func (e *QuestionSet) ScoreSpec(planned []Question, sampling Sampling) summary.ScoreSpec {
	var keys, prompts []string
	for _, q := range e.Questions {
		keys, prompts = append(keys, q.ID, q.key.Gold), append(prompts, digest(q.Messages))
	}
	return summary.ScoreSpec{
		Metrics: e.Task.MetricNames(), Planned: countBySubject(planned), Total: countBySubject(e.Questions),
		Common: results.Score{
			Task: e.Task.Name, TaskLabel: e.Task.Label, Dataset: e.origin, Sampling: sampling.String(),
			TaskProtocol: results.TaskProtocol{
				Data: digest(keys), Prompt: digest(prompts, e.Task.Stop), Shots: e.Task.Shots.Count,
				Scorer: e.Task.Metrics[0].Scorer + ":" + digest(e.Task.Metrics[0]), ScorerVersion: scorer.Version,
			},
		},
	}
}
