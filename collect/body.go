package collect

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"infercard/internal/llm"
	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/workload"
)

// noteSent records in a level's row how its requests are written.
func (s *server) noteSent(row *results.Level, prompts workload.Prompts) {
	first, _ := prompts.At(0) // the level itself reports a prompt that cannot be read
	fields := s.dialect.LoadFields(row.Endpoint, first)
	delete(fields, "cache_salt")
	row.Sent = publicFields(fields, s.redactor)

	// Tasks use the chat endpoint too, and may have had other fields refused.
	usual := s.dialect
	usual.Negotiation = nil
	wouldSend := usual.LoadFields(row.Endpoint, first)
	refused := s.negotiation.Refused(row.Endpoint)
	refused = slices.DeleteFunc(refused, func(field string) bool { return wouldSend[field] == nil })
	row.Refused = strings.Join(refused, ",")
}

// publicFields writes fields as JSON that is fit to publish, or nothing if there are none.
func publicFields(fields llm.Fields, redactor redact.Redactor) string {
	if len(fields) == 0 {
		return ""
	}
	public := editTexts(fields, func(text string, secret bool) string {
		if secret {
			return redact.Hidden
		}
		edited := redactor.Text(text)
		if edited == text || strings.Contains(edited, redact.Hidden) {
			return edited
		}
		return edited + "#" + results.Checksum([]byte(text))[:8] // two addresses are two setups
	})
	encoded, _ := json.Marshal(public) // it was decoded from JSON
	return string(encoded)
}

// secretsIn lists the values that are named as credentials, which a server may quote in an error.
func secretsIn(fields llm.Fields) (secrets []string) {
	editTexts(fields, func(text string, secret bool) string {
		if secret {
			secrets = append(secrets, text)
		}
		return text
	})
	return secrets
}

// editTexts returns a copy of the fields, with each text at any depth edited. secret tells of its name.
func editTexts(fields llm.Fields, edit func(text string, secret bool) string) any {
	encoded, _ := json.Marshal(fields) // the plan has checked them
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var copied any
	_ = decoder.Decode(&copied)
	return editValue(copied, false, edit)
}

func editValue(value any, secret bool, edit func(text string, secret bool) string) any {
	switch value := value.(type) {
	case string:
		return edit(value, secret)
	case json.Number:
		if secret {
			return edit(value.String(), secret)
		}
	case []any:
		for i, item := range value {
			value[i] = editValue(item, secret, edit)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = editValue(member, secret || redact.IsSecret(name), edit)
		}
	}
	return value
}
