package llm

import "bytes"

// Usage is the server's own count of a request's tokens. What it did not say is -1.
type Usage struct {
	Input, Output, Cached int
	// Reasoning is the part of Output that was thinking, or 0 if the server did not say.
	Reasoning int
}

var noUsage = Usage{Input: -1, Output: -1, Cached: -1}

// A chunk is what one event says. Its slices point into the event.
type chunk struct {
	// hasToken is set by anything that the model wrote: text, reasoning or a tool call.
	hasToken    bool
	isReasoning bool
	// hasChoice is also set for a chunk that shows nothing, such as a role or a special token.
	hasChoice bool
	hasRole   bool
	// text is the reply's own, with its escapes.
	text        []byte
	finish      []byte
	fingerprint []byte
	usage       Usage
	isError     bool
	// moreOutput means that usage.Output adds to the count so far, as Triton's does.
	moreOutput bool
}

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
			c.readText(&s)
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
			c.readText(s)
		case "finish_reason":
			if reason := s.text(); len(reason) > 0 {
				c.finish = reason
			}
		default:
			s.value()
		}
	}
}

func (c *chunk) readDelta(s *scanner) {
	if !s.enter('{') {
		return
	}
	for s.more() {
		switch string(s.key()) {
		case "content":
			c.readText(s)
		case "refusal", "tool_calls", "function_call":
			c.readOutput(s)
		case "reasoning", "reasoning_content":
			if c.readOutput(s) {
				c.isReasoning = true
			}
		case "role":
			c.hasRole = len(s.text()) > 0
		default:
			s.value()
		}
	}
}

func (c *chunk) readText(s *scanner) {
	if s.peek() != '"' {
		c.readOutput(s)
		return
	}
	c.text = s.text()
	c.hasToken = c.hasToken || len(c.text) > 0
}

// readOutput reads a field that the model writes to, and reports whether it held anything.
func (c *chunk) readOutput(s *scanner) bool {
	if !s.isFilled() {
		return false
	}
	c.hasToken = true
	return true
}

func (u *Usage) read(s *scanner) {
	if !s.enter('{') {
		return
	}
	total := 0
	for s.more() {
		switch string(s.key()) {
		case "prompt_tokens":
			u.Input = s.count()
		case "completion_tokens":
			u.Output = s.count()
		case "prompt_tokens_details":
			u.Cached = max(u.Cached, readDetail(s, "cached_tokens"))
		case "prompt_cache_hit_tokens": // DeepSeek's
			u.Cached = max(u.Cached, s.count())
		case "total_tokens":
			total = s.count()
		case "completion_tokens_details":
			u.Reasoning = max(0, readDetail(s, "reasoning_tokens"))
		default:
			s.value()
		}
	}
	// Gemini bills its thoughts as output, and counts them only in the total.
	if thoughts := total - u.Input - u.Output; thoughts > 0 && u.Input > 0 && u.Output >= 0 {
		u.Output += thoughts
		u.Reasoning = max(u.Reasoning, thoughts)
	}
}

// readDetail returns one count of an object, or -1.
func readDetail(s *scanner, name string) int {
	count := -1
	if !s.enter('{') {
		return count
	}
	for s.more() {
		if string(s.key()) == name {
			count = s.count()
		} else {
			s.value()
		}
	}
	return count
}
