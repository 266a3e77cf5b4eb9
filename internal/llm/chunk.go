package llm

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A chunk is what one event says. Its slices point into the event.
type chunk struct {
	// hasChoice is also set for a chunk that shows nothing, such as a role or a special token.
	hasChoice bool
	hasRole   bool
	// text and reasoning are the reply's own, with their escapes.
	text, reasoning []byte
	// otherBytes counts the rest of what the model wrote: tool calls, and a refusal.
	otherBytes  int
	finish      []byte
	fingerprint []byte
	usage       Usage
	drafts      Drafts
	isError     bool
	// moreOutput means that usage.Output adds to the count so far, as Triton's does.
	moreOutput bool
}

// size is the bytes of all that the model wrote in the event.
func (c *chunk) size() int { return len(c.text) + len(c.reasoning) + c.otherBytes }

func parseChunk(event []byte) (c chunk, ok bool) {
	c.usage = noUsage
	s := scanner{data: event}
	if !s.enter('{') {
		return c, false
	}
	for s.more() {
		switch string(s.key()) {
		case "choices":
			c.readChoices(&s)
		case "usage":
			c.usage.read(&s)
		case "timings":
			c.drafts.read(&s)
		case "system_fingerprint":
			c.fingerprint = s.text()
		case "error":
			if !bytes.HasPrefix(s.value(), []byte("null")) {
				c.isError = true
			}
		case "object":
			if string(s.text()) == "error" {
				c.isError = true
			}
		case "text_output": // this case and those below are Triton's
			c.readContent(&s, &c.text)
		case "finish_reason":
			if reason := s.text(); len(reason) > 0 && string(reason) != "None" {
				c.finish = reason
			}
		case "num_input_tokens":
			c.usage.Input = s.count()
		case "num_output_tokens":
			c.usage.Output = s.count()
			c.moreOutput = c.usage.Output >= 0
		default:
			s.value()
		}
	}
	return c, !s.bad
}

func (c *chunk) readChoices(s *scanner) {
	if !s.enter('[') {
		return
	}
	for s.more() {
		c.readChoice(s)
	}
}

func (c *chunk) readChoice(s *scanner) {
	if !s.enter('{') {
		return
	}
	c.hasChoice = true
	for s.more() {
		switch string(s.key()) {
		case "delta":
			c.readDelta(s)
		case "text":
			c.readContent(s, &c.text)
		case "usage":
			c.usage.read(s)
		case "finish_reason":
			if reason := s.text(); len(reason) > 0 {
				c.finish = reason
			}
		default:
			s.value()
		}
	}
}

// An output is a kind of thing that a model writes.
type output int

const (
	noOutput output = iota
	textOutput
	reasoningOutput
	otherOutput
)

// deltaField says what a field of a delta holds. A switch, unlike a map, costs the timed path next to nothing.
func deltaField(name []byte) output {
	switch string(name) {
	case "content":
		return textOutput
	case "reasoning", "reasoning_content", "reasoning_details":
		return reasoningOutput
	case "refusal", "tool_calls", "function_call":
		return otherOutput
	}
	return noOutput
}

// partFields says the same of a part, where a field holds a list of parts in place of a text.
var partFields = map[string]output{
	"text":      textOutput,
	"thinking":  reasoningOutput,
	"reasoning": reasoningOutput,
	"summary":   reasoningOutput,
}

func (c *chunk) readDelta(s *scanner) {
	if !s.enter('{') {
		return
	}
	for s.more() {
		name := s.key()
		switch kind := deltaField(name); {
		case kind == textOutput:
			c.readContent(s, &c.text)
		case kind == reasoningOutput && len(c.reasoning) == 0: // servers repeat it under its other names
			c.readContent(s, &c.reasoning)
		case kind == otherOutput:
			c.otherBytes += s.filledSize()
		case string(name) == "role":
			c.hasRole = len(s.text()) > 0
		default:
			s.value()
		}
	}
}

// mostPartDepth is that of a list of parts, one of which holds another list.
const mostPartDepth = 4

// readContent adds a text, or the texts of a list of parts.
func (c *chunk) readContent(s *scanner, to *[]byte) {
	if s.peek() == '"' {
		*to = joined(*to, s.text())
		return
	}
	if parts := gjson.ParseBytes(s.value()); parts.IsArray() || parts.IsObject() {
		text, reasoning := textsIn(parts, 1)
		*to = joined(*to, text)
		c.reasoning = joined(c.reasoning, reasoning)
	}
}

// textsIn gathers what a part, or a list of them, holds. All that is inside a part of thinking is reasoning.
func textsIn(parts gjson.Result, depth int) (text, reasoning []byte) {
	if parts.Type == gjson.String {
		return []byte(strings.TrimSuffix(parts.Raw[1:], `"`)), nil
	}
	if parts.Type != gjson.JSON || depth > mostPartDepth {
		return nil, nil
	}
	partType, _, _ := strings.Cut(parts.Get("type").Str, ".")
	parts.ForEach(func(name, value gjson.Result) bool {
		kind := partFields[name.Str]
		if kind == noOutput && parts.IsObject() {
			return true
		}
		innerText, innerReasoning := textsIn(value, depth+1)
		if kind == reasoningOutput || partFields[partType] == reasoningOutput {
			innerText, innerReasoning = nil, append(innerText, innerReasoning...)
		}
		text = append(text, innerText...)
		reasoning = append(reasoning, innerReasoning...)
		return true
	})
	return text, reasoning
}

// joined allocates only where there are two pieces, and never writes into the event.
func joined(first, second []byte) []byte {
	if len(first) == 0 {
		return second
	}
	return append(slices.Clip(first), second...)
}
