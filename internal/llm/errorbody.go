package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

const maxMessageBytes = 400

// bodyFailure reads an error's body, whichever server wrote it.
func bodyFailure(class string, body []byte) *Failure {
	failure, cause := readError(string(body))
	if cause != "" {
		inner, _ := readError(cause)
		failure.Message += ": " + inner.Message
		failure.Param = cmp.Or(inner.Param, failure.Param)
		failure.Code = cmp.Or(failure.Code, inner.Code)
		failure.Type = cmp.Or(inner.Type, failure.Type)
	}
	line := strings.Join(strings.Fields(failure.Message), " ")
	failure.Message = strings.ToValidUTF8(line[:min(len(line), maxMessageBytes)], "")
	failure.Class = class
	return &failure
}

// ErrorMessage finds the sentence in an error's body.
func ErrorMessage(body []byte) string { return bodyFailure("", body).Message }

// readError also returns the body of the error that a gateway passes on, as OpenRouter does.
func readError(body string) (failure Failure, cause string) {
	failure.Message = strings.TrimPrefix(strings.TrimSpace(body), "data:")
	var value any
	if err := json.Unmarshal([]byte(failure.Message), &value); err != nil {
		return failure, ""
	}
	if list, ok := value.([]any); ok && len(list) > 0 { // Gemini's
		value = list[0]
	}
	for _, key := range []string{"error", "detail", "message"} {
		members, _ := value.(object)
		metadata, _ := members["metadata"].(object)
		failure.Param = cmp.Or(textOf(members["param"]), failure.Param)
		failure.Code = cmp.Or(textOf(members["code"]), failure.Code)
		failure.Type = cmp.Or(textOf(members["type"]), failure.Type)
		cause = cmp.Or(textOf(metadata["raw"]), cause)
		if members[key] != nil {
			value = members[key]
		}
	}
	if sentence, ok := value.(string); ok {
		failure.Message = sentence
	}
	return failure, cause
}

func textOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case object:
		return string(encode(value))
	}
	return fmt.Sprint(value)
}
