package llm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"

	"infercard/internal/results"
)

// callParts adds up the tool calls of a stream, whose arguments come a piece at a time.
type callParts struct {
	calls []*partialCall
	size  int
}

type partialCall struct {
	index     int64
	id, name  string
	arguments strings.Builder
}

func (p *callParts) add(part openai.ChatCompletionChunkChoiceDeltaToolCall) {
	call := p.continuedBy(part)
	if call == nil {
		call = &partialCall{index: part.Index, id: part.ID}
		p.calls = append(p.calls, call)
	}
	call.name = cmp.Or(call.name, part.Function.Name)
	call.arguments.WriteString(part.Function.Arguments)
	p.size += 1 + len(part.Function.Name) + len(part.Function.Arguments)
}

// continuedBy is nil where the part begins a call. Some servers number every call 0, and give each a new id and name.
func (p *callParts) continuedBy(part openai.ChatCompletionChunkChoiceDeltaToolCall) *partialCall {
	for _, call := range slices.Backward(p.calls) {
		if call.index != part.Index {
			continue
		}
		namedAgain := call.name != "" && part.Function.Name != ""
		hasNewID := part.ID != "" && part.ID != call.id
		if namedAgain && hasNewID {
			return nil
		}
		return call
	}
	return nil
}

func (p *callParts) whole() (calls []results.ToolCall) {
	for _, call := range p.calls {
		// A tool that takes nothing may be streamed with no arguments at all.
		calls = append(calls, results.ToolCall{Name: call.name, Arguments: cmp.Or(call.arguments.String(), "{}")})
	}
	return calls
}
