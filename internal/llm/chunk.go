package llm

import "bytes"

// Usage is the server's own count of a request's tokens. What it did not say is -1.
type Usage struct{ Input, Output, Cached int }

var noUsage = Usage{Input: -1, Output: -1, Cached: -1}

// A chunk is what one event says. Its slices point into the event.
type chunk struct {
	hasToken    bool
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
			c.hasToken = len(s.text()) > 0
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
		case "content", "reasoning", "reasoning_content":
			c.readText(s)
		default:
			s.value()
		}
	}
}

func (c *chunk) readText(s *scanner) {
	if len(s.text()) > 0 {
		c.hasToken = true
	}
}

func (u *Usage) read(s *scanner) {
	if !s.enter('{') {
		return
	}
	for s.more() {
		switch string(s.key()) {
		case "prompt_tokens":
			u.Input = s.count()
		case "completion_tokens":
			u.Output = s.count()
		case "prompt_tokens_details":
			u.readDetails(s)
		default:
			s.value()
		}
	}
}

func (u *Usage) readDetails(s *scanner) {
	if !s.enter('{') {
		return
	}
	for s.more() {
		if string(s.key()) == "cached_tokens" {
			u.Cached = s.count()
		} else {
			s.value()
		}
	}
}
