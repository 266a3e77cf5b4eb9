package workload

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/redact"
)

// schemaFields hold a JSON schema, as a function does, in which a name such as password is only a property's.
var schemaFields = []string{"response_format", "guided_json", "structured_outputs", "json_schema"}

// dropCredentials deletes the members, at any depth, that are credentials by name or by form, and returns their names.
// parent is the name of the member that holds the value.
func dropCredentials(parent string, value any) (dropped []string) {
	list, _ := value.([]any)
	for _, item := range list {
		dropped = append(dropped, dropCredentials(parent, item)...)
	}
	object, _ := value.(map[string]any)
	for name, member := range object {
		switch {
		case isSchema(parent, name) || harmlessName.MatchString(name) || routingName.MatchString(name):
		case namesCredential(name) || holdsCredential(member):
			delete(object, name)
			dropped = append(dropped, name)
		default:
			dropped = append(dropped, dropCredentials(name, member)...)
		}
	}
	return dropped
}

func isSchema(parent, name string) bool {
	isOfFlatTool := parent == llm.Tools && (name == "parameters" || name == "input_schema")
	return isOfFlatTool || parent == "function" || parent == "functions" || slices.Contains(schemaFields, name)
}

func namesCredential(name string) bool {
	return redact.Redactor{}.NamesCredential(camelHump.ReplaceAllString(name, "${1}_$2"))
}

// holdsCredential looks at a text, or at a list of them. An object's members are judged one by one.
func holdsCredential(value any) bool {
	if list, isList := value.([]any); isList {
		return slices.ContainsFunc(list, holdsCredential)
	}
	text, _ := value.(string)
	if isProse := strings.Count(text, " ") > 1 && !json.Valid([]byte(text)); isProse {
		return redact.Redactor{}.HoldsRealKey(text)
	}
	return keyValue.MatchString(text) || redact.Redactor{}.HoldsKey(text)
}

var (
	// routingName is that of an id by which a router or an API picks a cache.
	routingName = regexp.MustCompile(
		`(?i)^(prompt_cache_key|x-[\w-]*(routing-key|(session|conversation|tenant|user|fairness)-id))$`)
	// harmlessName is that of a field which says how to write, whatever it looks like.
	harmlessName = regexp.MustCompile(`^(cache_salt|stop|bad_words|guided_\w+|(bos|eos|pad|unk)_token)$`)
	camelHump    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// ownHeader is one that a deployment has added to HTTP's. The others are the client's to set.
	ownHeader = regexp.MustCompile(`(?i)^x-`)
	// transitHeader describes the logged request's own journey.
	transitHeader = regexp.MustCompile(`(?i)forwarded|real-ip|request-id|trace|^x-(stainless|envoy|amzn?|b3)-`)
	// mayLetIn errs on the wide side, as a gateway may have a credential under any name.
	mayLetIn = regexp.MustCompile(`(?i)auth|key|token|secret|jwt|sign|cred|cookie|pass|assertion|[cx]srf`)
	// keyValue begins as credentials do.
	keyValue = regexp.MustCompile(`^(?i:bearer |sk-|hf_)|^eyJ|^(?i:basic) \S+[A-Z\d=]`)
)

// takeHeaders returns the logged headers that may shape a request's treatment, and names the others.
func takeHeaders(source *fields) (sent http.Header, unsent []string) {
	logged, isObject := decoded(source.peek("headers")).(map[string]any)
	if !isObject {
		return nil, nil
	}
	source.take("headers")
	sent = http.Header{}
	for name, value := range logged {
		if values, _ := value.([]any); len(values) == 1 { // as Go writes them
			value = values[0]
		}
		if text := dataset.AsText(value); isFitToSend(name, text) {
			sent.Set(name, text)
		} else {
			unsent = append(unsent, headerLabel(name))
		}
	}
	return sent, unsent
}

func isFitToSend(name, value string) bool {
	isValid := httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value)
	mayBeCredential := mayLetIn.MatchString(name) || redact.IsOpaque(value)
	isHarmless := ownHeader.MatchString(name) && !transitHeader.MatchString(name) && !mayBeCredential
	return isValid && !holdsCredential(value) && (isHarmless || routingName.MatchString(name))
}

func headerLabel(name string) string { return "header " + http.CanonicalHeaderKey(name) }
