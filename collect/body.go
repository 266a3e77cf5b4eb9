package collect

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"infercard/internal/llm"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// firstPrompt stands for all. The level itself reports one that cannot be read.
func (c class) firstPrompt() llm.Prompt {
	first, _ := c.prompts.At(0)
	return first
}

// sentBy says how a class's requests are written, for a level's row. Of a log's own fields, it has only the sampling.
func (s *server) sentBy(c class) string {
	first := c.firstPrompt()
	first.Recorded.Fields = maps.Clone(first.Recorded.Fields)
	maps.DeleteFunc(first.Recorded.Fields, func(name string, value any) bool {
		_, isNumber := value.(json.Number)
		return !isNumber || !slices.Contains(llm.Sampling, name)
	})
	fields := c.dialect.LoadFields(c.Endpoint, first)
	delete(fields, llm.CacheSalt)
	return publicFields(fields, s.redactor)
}

// refusedOf lists the refused fields that the classes would have sent. Tasks may have had others refused.
func (s *server) refusedOf(classes []class) string {
	wouldSend := llm.Fields{}
	for _, c := range classes {
		usual := c.dialect
		usual.Negotiation = nil
		maps.Copy(wouldSend, usual.LoadFields(c.Endpoint, c.firstPrompt()))
	}
	refused := s.negotiation.Refused(classes[0].Endpoint)
	refused = slices.DeleteFunc(refused, func(field string) bool { return wouldSend[field] == nil })
	return strings.Join(refused, ",")
}

// publicFields writes fields as JSON that is fit to publish, or nothing if there are none.
func publicFields(fields llm.Fields, redactor redact.Redactor) string {
	if len(fields) == 0 {
		return ""
	}
	public := editTexts(fields, redactor, func(text string, secret bool) string {
		if secret {
			return redact.Hidden
		}
		edited := redactor.Setting("", text)
		isCredential := strings.Contains(edited, redact.Hidden) && !redact.IsOpaque(text)
		if edited == text || isCredential {
			return edited
		}
		return edited + "#" + results.Checksum([]byte(text))[:8] // two addresses, or two ids, are two setups
	})
	encoded, _ := json.Marshal(public) // it was decoded from JSON
	return string(encoded)
}

// holdsCredential reports whether a field goes by the name of one.
func holdsCredential(fields llm.Fields) (holds bool) {
	editTexts(fields, redact.Redactor{}, func(text string, secret bool) string {
		holds = holds || secret
		return text
	})
	return holds
}

// withBody returns a Redactor that also knows the keys in the fields, whatever their names.
func withBody(fields llm.Fields, redactor redact.Redactor) redact.Redactor {
	editTexts(fields, redactor, func(text string, secret bool) string {
		redactor = redactor.WithValue(text)
		if secret {
			redactor = redactor.WithCredential(text)
		}
		return text
	})
	return redactor
}

// A textEdit is told whether the text goes by the name of a credential.
type textEdit func(text string, secret bool) string

// editTexts returns a copy of the fields, with each text at any depth edited.
func editTexts(fields llm.Fields, redactor redact.Redactor, edit textEdit) any {
	encoded, _ := json.Marshal(fields) // the plan has checked them
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var copied any
	_ = decoder.Decode(&copied)
	return editValue(copied, false, redactor, edit)
}

func editValue(value any, secret bool, redactor redact.Redactor, edit textEdit) any {
	switch value := value.(type) {
	case string:
		return edit(value, secret)
	case json.Number:
		if secret {
			return edit(value.String(), secret)
		}
	case []any:
		for i, item := range value {
			value[i] = editValue(item, secret, redactor, edit)
		}
	case map[string]any:
		for name, member := range value {
			value[name] = editValue(member, secret || redactor.NamesCredential(name), redactor, edit)
		}
	}
	return value
}
