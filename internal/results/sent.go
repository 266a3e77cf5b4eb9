package results

import (
	"encoding/json"
	"strings"
)

// Fields of a request that the columns sent and refused speak of.
const (
	MaxTokens           = "max_tokens"
	MaxCompletionTokens = "max_completion_tokens"
	// IgnoreEOS makes most engines write all of the token limit.
	IgnoreEOS = "ignore_eos"
)

// The failures that come after the server has taken a request.
const (
	ErrorEvent = "error-event"
	CutStream  = "cut-stream"
)

// BrokeOff reports whether a failure of this class came after the server had taken the request.
func BrokeOff(class string) bool { return class == ErrorEvent || class == CutStream }

// effectsOfRefusal holds the fields whose absence changes what is measured.
var effectsOfRefusal = map[string]string{
	IgnoreEOS:              "replies may be shorter than a profile asks",
	"temperature":          "the server's own sampling applies",
	"stream_options":       "the server may not count tokens",
	"cache_salt":           "a repeated prompt may be found in the server's cache",
	"chat_template_kwargs": "only this API's own switch, in the plan's body, can set thinking",
}

// Remedy says what became of a field that the server refused.
func Remedy(field string) string {
	if field == MaxTokens {
		return field + ", so it is sent as " + MaxCompletionTokens
	}
	if effect, matters := effectsOfRefusal[field]; matters {
		return field + ", so it is left out, and " + effect
	}
	return field + ", so it is left out"
}

// DecodeObject keeps numbers as they are written. It is nil for anything but a JSON object.
func DecodeObject(text string) map[string]any {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var members map[string]any
	if err := decoder.Decode(&members); err != nil {
		return nil
	}
	return members
}
