package evals

import (
	"reflect"
	"slices"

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
	hidden.ToolCalls = slices.Clone(reply.ToolCalls)
	for i, call := range reply.ToolCalls {
		hidden.ToolCalls[i] = results.ToolCall{Name: r.HideKeys(call.Name), Arguments: r.HideKeys(call.Arguments)}
	}
	if reflect.DeepEqual(hidden, reply) {
		return answer
	}
	hidden.Tokens = nil // they spell the key out
	regraded := r.Set.Grade(q, hidden, results.OrZero(r.Model.Thinking), r.Set.Task.Stop)
	answer.Sample.Extracted = regraded.Extracted
	answer.Sample.Why = regraded.Why
	answer.Sample.Tokens = regraded.Tokens
	// A reply that is stored gets graded again, so it is kept only if that changes no verdict.
	gradesAlike := reflect.DeepEqual(regraded, answer.Sample)
	if answer.Reply == nil || !gradesAlike {
		answer.Reply = nil
		return answer
	}
	answer.Reply = storedReply(q, hidden)
	return answer
}
