package llm

import (
	"fmt"
	"maps"

	"infercard/internal/results"
)

// The two names of the token limit.
const (
	MaxTokens           = results.MaxTokens
	MaxCompletionTokens = results.MaxCompletionTokens
)

// IgnoreEOS is the field that makes most engines write all of the token limit.
const IgnoreEOS = results.IgnoreEOS

// CacheSalt is the field by which some engines keep a prefix cache for each of its values.
const CacheSalt = "cache_salt"

// These fields hold a question's own JSON. Messages then takes the place of its turns.
const (
	Tools    = "tools"
	Messages = "messages"
)

// Fields are the members of a request, other than its model and prompt.
type Fields = map[string]any

// LoadFields are the fields of a load's request for the prompt.
func (d Dialect) LoadFields(endpoint string, prompt Prompt) Fields {
	if endpoint == Embeddings {
		// base64 is what OpenAI's own clients ask for, and spares the server writing floats as text.
		return d.settle(endpoint, Fields{"encoding_format": "base64"})
	}
	fields := d.recordedFields(endpoint, prompt)
	fields[MaxTokens] = prompt.OutputTokens
	if prompt.Recorded.IsLogged {
		d.Generic = false // which would drop a logged top_p
	} else { // servers and models disagree on default sampling, and it changes speed
		fields["temperature"] = 0
		fields["top_p"] = 1
	}
	if !prompt.MayStop {
		maps.Copy(fields, d.ExactLength)
	}
	if d.Triton {
		return d.settle(endpoint, fields)
	}
	if prompt.CacheSalt != "" && d.TakesSalt {
		fields[CacheSalt] = prompt.CacheSalt
	}
	return d.streamFields(endpoint, fields)
}

// SendsSalt is false where the server takes none, has refused it, or is sent the plan's own.
func (d Dialect) SendsSalt(endpoint string) bool {
	const salt = "a new one"
	return d.LoadFields(endpoint, Prompt{CacheSalt: salt})[CacheSalt] == salt
}

// TaskFields are the fields of a task's request with this sampling.
func (d Dialect) TaskFields(sampling Fields) Fields { return d.streamFields(Chat, sampling) }

func (d Dialect) streamFields(endpoint string, own Fields) Fields {
	fields := Fields{"stream_options": object{"include_usage": true}}
	maps.Copy(fields, own)
	if endpoint == Chat {
		for name, value := range d.Fields {
			fields[name] = overlay(fields[name], value)
		}
	}
	return d.settle(endpoint, fields)
}

// settle changes the usual fields as the user chose, and then as the server demands.
func (d Dialect) settle(endpoint string, fields Fields) Fields {
	for name, value := range d.Body {
		if value == nil {
			delete(fields, name)
		} else {
			fields[name] = overlay(fields[name], value)
		}
	}
	// At temperature 0 this top_p changes nothing, and some APIs refuse the two together.
	idleTopP := fmt.Sprint(fields["temperature"]) == "0" && fmt.Sprint(fields["top_p"]) == "1"
	if d.Generic && idleTopP && d.Body["top_p"] == nil {
		delete(fields, "top_p")
	}
	for _, name := range d.Negotiation.Refused(endpoint) {
		value, wouldSend := fields[name]
		delete(fields, name)
		delete(fields, dependents[name])
		if newName := newNames[name]; wouldSend && newName != "" {
			fields[newName] = value
		}
	}
	return fields
}

// overlay adds a table to a table, so that a user's template argument leaves the switch for thinking in place.
func overlay(usual, chosen any) any {
	usualTable, wasTable := usual.(object)
	chosenTable, isTable := chosen.(object)
	if !wasTable || !isTable {
		return chosen
	}
	merged := maps.Clone(usualTable)
	maps.Copy(merged, chosenTable)
	return merged
}

var aboutThinking = anyOf(`think`, `reason`)

// SwitchesThinking reports whether chat requests hold a switch for thinking, the engine's or the user's.
func (d Dialect) SwitchesThinking() bool {
	return aboutThinking.Match(encode(d.TaskFields(nil)))
}
