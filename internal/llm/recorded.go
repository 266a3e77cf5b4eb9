package llm

import (
	"maps"
	"net/http"
	"slices"
)

// Recorded is what a replayed request holds beyond roles and text.
type Recorded struct {
	// Messages, if there are any, are sent to the chat endpoint in place of the prompt's Before and Text.
	Messages []map[string]any
	// Fields are the request's own, such as its sampling and tools.
	Fields Fields
	Header http.Header
	// IsLogged leaves to the server any sampling that Fields lack, as the logged request did.
	IsLogged bool
}

var (
	// Sampling lists the fields that say, with a number, how tokens are drawn.
	Sampling = []string{
		"temperature", "top_p", "top_k", "min_p", "presence_penalty", "frequency_penalty", "repetition_penalty",
	}
	// endingFields say where a reply ends, so a forced length overrules them.
	endingFields = []string{"stop", "stop_token_ids", "min_tokens", IgnoreEOS}
	// toolFields are for the chat endpoint alone.
	toolFields = []string{Tools, "tool_choice", "parallel_tool_calls", "functions", "function_call"}
)

// recordedFields are those of the prompt's own that the endpoint can take.
func (d Dialect) recordedFields(endpoint string, prompt Prompt) Fields {
	fields := Fields{}
	for name, value := range prompt.Recorded.Fields {
		endsReply := slices.Contains(endingFields, name)
		switch {
		case endsReply && !prompt.MayStop:
		case endpoint != Chat && slices.Contains(toolFields, name):
		case d.Triton && !endsReply && !slices.Contains(Sampling, name) && name != "seed":
		default:
			fields[name] = value
		}
	}
	return fields
}

// KeepsRecorded reports whether a recorded field reaches the server as it is.
func (d Dialect) KeepsRecorded(endpoint, field string, mayStop bool) bool {
	type asRecorded struct{}
	prompt := Prompt{MayStop: mayStop, Recorded: Recorded{Fields: Fields{field: asRecorded{}}, IsLogged: true}}
	_, isKept := d.LoadFields(endpoint, prompt)[field].(asRecorded)
	return isKept
}

// KeepsRecordedHeader is false for a header that the plan sets.
func (d Dialect) KeepsRecordedHeader(name string) bool {
	return d.Header[name] == nil && !slices.Contains(d.ClientHeaders, name)
}

func (d Dialect) headerWith(recorded http.Header) http.Header {
	if len(recorded) == 0 {
		return d.Header
	}
	header := recorded.Clone()
	maps.DeleteFunc(header, func(name string, _ []string) bool { return !d.KeepsRecordedHeader(name) })
	maps.Copy(header, d.Header)
	return header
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
