package llm

import (
	"encoding/json"
	"maps"
)

// Endpoints that a profile can load.
const (
	Chat        = "chat"
	Completions = "completions"
)

// A Prompt is what one request asks.
type Prompt struct {
	Text string
	// InputTokens is the length that the server should count, or 0 if that is not known.
	InputTokens  int
	OutputTokens int
}

// A Dialect is how one server wants its requests written.
type Dialect struct {
	Model string
	// Fields go into every generation request, such as the switch for thinking.
	Fields map[string]any
	// ExactLength holds the fields that make the server write all of max_tokens.
	ExactLength map[string]any
}

// A Request is ready to send, so that building it is never timed.
type Request struct {
	Path string
	Body []byte
}

// Request writes a streaming request for exactly the prompt's output length.
func (d Dialect) Request(endpoint string, prompt Prompt) Request {
	// Servers and models disagree on default sampling, and it changes speed.
	body := map[string]any{
		"model": d.Model, "max_tokens": prompt.OutputTokens, "temperature": 0, "top_p": 1,
		"stream": true, "stream_options": map[string]bool{"include_usage": true},
	}
	maps.Copy(body, d.ExactLength)
	path := "/v1/completions"
	if endpoint == Chat {
		path = "/v1/chat/completions"
		body["messages"] = []map[string]any{{"role": "user", "content": prompt.Text}}
		maps.Copy(body, d.Fields)
	} else {
		body["prompt"] = prompt.Text
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(err) // the body holds only text, numbers and maps of them
	}
	return Request{Path: path, Body: encoded}
}
