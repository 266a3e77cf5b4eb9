package evals

import (
	"reflect"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// withoutKeys hides any key that the reply quotes. The verdicts stay those of the reply as it came.
func (r Runner) withoutKeys(q Question, reply llm.Reply, answer results.Answer) results.Answer {
	if r.HideKeys == nil {
		return answer
	}
	hidden := reply
	hidden.Content = r.HideKeys(reply.Content)
	hidden.Reasoning = r.HideKeys(reply.Reasoning)
	if hidden.Content == reply.Content && hidden.Reasoning == reply.Reasoning {
		return answer
	}
	regraded := r.Set.Grade(q, hidden, thinkingOn(r.Model.Thinking), r.Set.Task.Stop)
	answer.Sample.Extracted = regraded.Extracted
	// A reply that is stored gets graded again, so it is kept only if that changes no verdict.
	gradesAlike := reflect.DeepEqual(regraded, answer.Sample)
	if answer.Reply == nil || !gradesAlike {
		answer.Reply = nil
		return answer
	}
	answer.Reply.Response = hidden.Content
	answer.Reply.Reasoning = hidden.Reasoning
	return answer
}
