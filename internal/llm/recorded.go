package llm

import (
	"maps"
	"slices"
)

// Recorded is what a replayed chat request holds beyond roles and text.
type Recorded struct {
	// Messages, if there are any, are sent in place of the prompt's Before and Text.
	Messages []map[string]any
	// Fields are the request's own, such as tools.
	Fields map[string]any
}

func (p Prompt) addRecorded(body object) {
	maps.Copy(body, p.Recorded.Fields)
	if len(p.Recorded.Messages) > 0 {
		body["messages"] = p.recordedMessages()
	}
}

// recordedMessages puts the prompt's images at the start of the last user turn.
func (p Prompt) recordedMessages() []object {
	if len(p.Images) == 0 {
		return p.Recorded.Messages
	}
	messages := slices.Clone(p.Recorded.Messages)
	for i, message := range slices.Backward(messages) {
		if message["role"] == "user" {
			messages[i] = maps.Clone(message)
			messages[i]["content"] = p.afterImages(message["content"])
			break
		}
	}
	return messages
}

func (p Prompt) afterImages(content any) (parts []any) {
	imagesAndText, _ := p.content().([]object)
	for _, image := range imagesAndText[:len(p.Images)] {
		parts = append(parts, image)
	}
	if recorded, isList := content.([]any); isList {
		return append(parts, recorded...)
	}
	return append(parts, object{"type": "text", "text": content})
}
