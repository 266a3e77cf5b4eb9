package workload

import "infercard/internal/llm"

// readRequestFields takes the fields that shape a request's prompt, or its reply's form. The model and the
// sampling are the run's own, so that every server does the same work. It returns nil if there are none.
func readRequestFields(source *fields) map[string]any {
	// A table may have a column of one of these names for its own ends, so each counts only in the API's form.
	var names []string
	if isFilledList(source.peek("tools")) {
		names = append(names, "tools", "tool_choice", "parallel_tool_calls")
	}
	if isFilledList(source.peek("functions")) {
		names = append(names, "functions", "function_call")
	}
	if _, isObject := decoded(source.peek("response_format")).(map[string]any); isObject {
		names = append(names, "response_format")
	}
	sent := source.takeFilled(names)
	for name, value := range sent {
		sent[name] = decoded(value)
	}
	tools, _ := sent["tools"].([]any)
	for i, tool := range tools {
		tools[i] = asTool(tool)
	}
	return sent
}

func isFilledList(value any) bool {
	list, _ := decoded(value).([]any)
	return len(list) > 0
}

// asTool wraps the bare function that datasets list in the form that the API takes.
func asTool(value any) any {
	tool, _ := value.(map[string]any)
	if tool["type"] == nil && tool["parameters"] != nil {
		return map[string]any{"type": "function", "function": tool}
	}
	return value
}

// recorded is what the record sends on the chat endpoint beyond roles and text.
func (rec record) recorded() llm.Recorded {
	recorded := llm.Recorded{Fields: rec.fields}
	for i, t := range rec.turns {
		_, isText := t.content.(string)
		if isText && i == len(rec.turns)-1 {
			t.content = rec.text // which has its template
		}
		recorded.Messages = append(recorded.Messages, t.message())
	}
	return recorded
}

// exceedsText reports whether the record loses anything where only text can be sent.
func (rec record) exceedsText() bool { return len(rec.turns) > 0 || len(rec.fields) > 0 }
