package llm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// written adds up a reply's text as the timed reader finds it, so that its variants are read in one place.
type written struct {
	// content and reasoning keep their escapes, since a character's two halves may come in two events.
	content, reasoning []byte
	model              string
}

func (w *written) add(c *chunk, event []byte) {
	w.content = append(w.content, c.text...)
	w.reasoning = append(w.reasoning, c.reasoning...)
	// A gateway's keep-alive, which neither adds to the reply nor ends it, may name any model.
	isFromModel := c.size() > 0 || len(c.finish) > 0
	if isFromModel && w.model == "" {
		w.model = gjson.GetBytes(event, "model").Str
	}
}

func unescaped(escaped []byte) (text string) {
	quote := []byte(`"`)
	_ = json.Unmarshal(slices.Concat(quote, escaped, quote), &text) // the SDK fails an event whose escapes are broken
	return text
}

// isKnownContent is false of what the reader passes over, which would be graded as if the model had not written it.
func isKnownContent(raw string) bool {
	content := gjson.Parse(raw)
	if content.Type == gjson.String {
		return true
	}
	isUnknown := func(part gjson.Result) bool { return !isKnownPart(part) }
	return !slices.ContainsFunc(content.Array(), isUnknown) // null is an empty list, and a lone value a list of one
}

func isKnownPart(part gjson.Result) bool {
	partType, _, _ := strings.Cut(part.Get("type").Str, ".")
	if partFields[partType] == reasoningOutput {
		return true
	}
	for field, kind := range partFields {
		value := part.Get(field)
		if value.Type == gjson.String || kind == reasoningOutput && value.IsArray() {
			return true
		}
	}
	return false
}
