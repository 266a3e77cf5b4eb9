package workload

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
)

// A request is what a record says beside its prompt.
type request struct {
	fields llm.Fields
	header http.Header
	// limit is its token limit, or 0.
	limit int
	// model is not sent, as a run measures its own.
	model string
}

// A record that is no request's body may hold a dataset's own columns, so only these are sent.
// They are listed by their form, as a table keeps every value as text.
var (
	plainFields = []string{"min_tokens", "logprobs", "top_logprobs", llm.IgnoreEOS, "skip_special_tokens"}
	textFields  = []string{"reasoning_effort", "prompt_cache_key", llm.CacheSalt, "guided_regex", "guided_grammar"}
	// nestedFields count only as a list or an object.
	nestedFields = []string{
		llm.Tools, "functions", "response_format", "guided_json", "guided_choice", "structured_outputs", "json_schema",
		"stop_token_ids", "logit_bias", "chat_template_kwargs",
	}
	// companionFields count only beside a model, or one of those above.
	companionFields = []string{"user", "metadata", "priority", "tool_choice", "parallel_tool_calls", "function_call"}
)

// withheldFields are never sent from a record.
var withheldFields = []string{
	// The run's own.
	"model", "models", "messages", "prompt", "input", "stream", "stream_options",
	// These would get past the token limit or the plan's prices.
	"n", "best_of", "n_cmpl", "use_beam_search", "echo", "n_predict", "max_new_tokens", "max_output_tokens",
	llm.MaxTokens, llm.MaxCompletionTokens, "service_tier", "web_search_options", "prediction", "modalities", "audio",
	// These hold for one sending only.
	"store", "request_id", "rid", "kv_transfer_params", "bootstrap_host", "bootstrap_port", "bootstrap_room",
}

// openRecord finds the request in a row: its body, where it has one, as a batch file or a gateway's log does.
func openRecord(row dataset.Row) (source, outer *fields) {
	outer = newFields(row)
	body, isObject := row.Inner("body")
	asks := func(name string) bool { return body.Fields[name] != nil }
	if !isObject || !slices.ContainsFunc([]string{"messages", "prompt", "input"}, asks) {
		return outer, outer
	}
	outer.take("body")
	if extra, isObject := body.Fields["extra_body"].(map[string]any); isObject { // OpenAI's clients send it unwrapped
		delete(body.Fields, "extra_body")
		maps.Copy(body.Fields, extra)
	}
	source = newFields(body)
	source.isBody = true
	return source, outer
}

// readRequest takes what the prompt has left of a record, and names what is not sent.
func readRequest(source, outer *fields) (r request, unsent []string, err error) {
	r.model = dataset.AsText(source.peek("model"))
	if r.limit, err = takeLength(source, llm.MaxTokens, llm.MaxCompletionTokens); err != nil {
		return r, nil, err
	}
	for name, usual := range map[string]string{"stream": "true", "n": "1"} {
		if dataset.AsText(source.peek(name)) == usual {
			source.take(name)
		}
	}
	if source.isBody {
		r.fields = takeBody(source)
	} else if r.fields, err = takeKnown(source, r.model != "" || r.limit > 0); err != nil {
		return r, nil, err
	}
	unsent = dropCredentials("", r.fields)
	keepOrder(r.fields, source.row)
	var unsentHeaders []string
	r.header, unsentHeaders = takeHeaders(outer)
	return r, slices.Concat(unsent, unsentHeaders, source.rest(), outer.rest()), nil
}

// isLogged tells a request from a bare prompt.
func (r request) isLogged() bool { return r.model != "" || r.limit > 0 || len(r.fields) > 0 }

func takeBody(source *fields) llm.Fields {
	sent := llm.Fields{}
	for _, name := range source.rest() {
		if !slices.Contains(withheldFields, dataset.Fold(name)) {
			sent[name] = source.row.Fields[name]
			source.take(dataset.Fold(name))
		}
	}
	return sent
}

func takeKnown(source *fields, isRequest bool) (llm.Fields, error) {
	sent := llm.Fields{}
	for name, value := range source.takeFilled(slices.Concat(llm.Sampling, plainFields)) {
		sent[name] = decoded(strings.ToLower(dataset.AsText(value)))
		if _, isText := sent[name].(string); isText {
			return nil, fmt.Errorf("its %s is %.40q; write it as JSON does, such as 0.7 or true", name, value)
		}
	}
	if seed, isNumber := decoded(source.peek("seed")).(json.Number); isNumber {
		source.take("seed")
		sent["seed"] = seed
	}
	for _, name := range nestedFields {
		if value := decoded(source.peek(name)); isNested(value) {
			source.take(name)
			sent[name] = value
		}
	}
	maps.Copy(sent, source.takeFilled(append([]string{"stop"}, textFields...)))
	if stop := decoded(sent["stop"]); isNested(stop) {
		sent["stop"] = stop
	}
	if isRequest || len(sent) > 0 {
		takeCompanions(source, sent)
	}
	tools, _ := sent[llm.Tools].([]any)
	for i, tool := range tools {
		tools[i] = asTool(tool)
	}
	return sent, nil
}

func takeCompanions(source *fields, sent llm.Fields) {
	for name, value := range source.takeFilled(companionFields) {
		sent[name] = decoded(value)
		if name == "user" {
			sent[name] = dataset.AsText(value)
		}
	}
}

func isNested(value any) bool {
	_, isObject := value.(map[string]any)
	return isObject || isFilledList(value)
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

// keepOrder gives back their file's own text to the schemas, as a model writes properties in the order given.
func keepOrder(sent llm.Fields, row dataset.Row) {
	for name, value := range sent {
		if !slices.Contains(schemaFields, name) && name != llm.Tools && name != "functions" {
			continue
		}
		written, err := row.JSON(name)
		if isUnchanged := dataset.AsText(decoded(written)) == dataset.AsText(value); err == nil && isUnchanged {
			sent[name] = json.RawMessage(written)
		}
	}
}

// takeLength takes the first of the named lengths that is given. It is 0 if none is.
func takeLength(source *fields, names ...string) (int, error) {
	for _, name := range names {
		stated := source.takeText(name)
		if stated == "" || stated == "-1" { // llama.cpp's way to set no limit
			continue
		}
		tokens, _ := strconv.ParseFloat(stated, 64)
		isWhole := float64(int(tokens)) == tokens && !dataset.MayBeGrouped(stated)
		if !isWhole || tokens < 1 || tokens > MaxTokens {
			const message = "its output length is %q; give a whole number from 1 to %d, in digits alone"
			return 0, fmt.Errorf(message, stated, MaxTokens)
		}
		return int(tokens), nil
	}
	return 0, nil
}
