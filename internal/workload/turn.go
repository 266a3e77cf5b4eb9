package workload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"infercard/internal/dataset"
)

// roles maps the names that files use to the API's. Any other name is the assistant, and is reported.
var roles = map[string]string{
	"user":        "user",
	"human":       "user",
	"assistant":   "assistant",
	"gpt":         "assistant",
	"model":       "assistant",
	"system":      "system",
	"developer":   "developer",
	"tool":        "tool",
	"observation": "tool",
	"ipython":     "tool",
	"function":    "function",
}

// messageFields are what the chat API takes in a message, beside its role and content.
// Datasets add others, such as a rating, which a strict server would refuse.
var messageFields = []string{
	"name", "tool_calls", "tool_call_id", "function_call", "refusal", "audio", "reasoning", "reasoning_content",
}

// A turn is one message of a recorded conversation.
type turn struct {
	role string
	// content is text, a list of parts, or nil.
	content any
	fields  map[string]any
	// unsent names the fields that are no part of a request.
	unsent []string
	// isUnrecorded marks the place of a reply that the file does not hold.
	isUnrecorded bool
}

func readTurns(value any) ([]turn, error) {
	list, ok := decoded(value).([]any)
	if !ok {
		return nil, errors.New("its conversation is not a list of turns")
	}
	turns := make([]turn, len(list))
	for i, item := range list {
		object, _ := item.(map[string]any)
		t, ok := readTurn(object)
		if !ok {
			return nil, fmt.Errorf("turn %d needs a role, and its content as text or a list of parts", i+1)
		}
		turns[i] = t
	}
	return turns, nil
}

func readTurn(object map[string]any) (t turn, ok bool) {
	source := newFields(dataset.Row{Fields: object})
	speaker, _ := source.take("role", "from")
	role := roles[dataset.Fold(dataset.AsText(speaker))]
	t = turn{role: cmp.Or(role, "assistant")}
	content, _ := source.take("content", "value")
	t.content, ok = readContent(content, t.isToolResult())
	t.fields = source.takeFilled(messageFields)
	t.unsent = source.rest()
	if role == "" {
		t.unsent = append(t.unsent, fmt.Sprintf("role %.16s, read as assistant", dataset.AsText(speaker)))
	}
	return t, ok && speaker != nil
}

func readContent(value any, isToolResult bool) (content any, ok bool) {
	_, isText := value.(string)
	if isText || value == nil {
		return value, true
	}
	parts, ok := readParts(value)
	if !ok && isToolResult { // datasets keep as an object what the API takes as text
		return dataset.AsText(value), true
	}
	return parts, ok
}

func readParts(value any) (parts []any, ok bool) {
	parts, ok = value.([]any)
	for _, item := range parts {
		part, _ := item.(map[string]any)
		if part["type"] == nil {
			return nil, false
		}
	}
	for _, item := range parts {
		part, _ := item.(map[string]any)
		// Parquet gives every part the fields of all kinds, as nulls.
		maps.DeleteFunc(part, func(_ string, field any) bool { return field == nil })
	}
	return parts, ok
}

func (t turn) isUser() bool { return t.role == "user" }

func (t turn) isSystem() bool { return t.role == "system" || t.role == "developer" }

func (t turn) isToolResult() bool { return t.role == "tool" || t.role == "function" }

// exceedsText reports whether there is more to the turn than text, and a role that every server knows.
func (t turn) exceedsText() bool {
	_, hasParts := t.content.([]any)
	hasPlainRole := t.role == "system" || t.role == "user" || t.role == "assistant"
	return hasParts || len(t.fields) > 0 || !hasPlainRole
}

func (t turn) text() string {
	parts, hasParts := t.content.([]any)
	if !hasParts {
		return dataset.AsText(t.content)
	}
	var texts []string
	for _, item := range parts {
		part, _ := item.(map[string]any)
		if text, isText := part["text"].(string); isText {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (t turn) message() map[string]any {
	message := map[string]any{"role": t.role, "content": t.content}
	maps.Copy(message, t.fields)
	return message
}

func isNotText(item any) bool {
	part, _ := item.(map[string]any)
	return part["type"] != "text"
}

// isImageMark reports whether a part only marks the place of a picture that the record names elsewhere.
func isImageMark(item any) bool {
	part, _ := item.(map[string]any)
	return part["type"] == "image" && part["source"] == nil
}
