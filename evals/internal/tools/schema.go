package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"infercard/internal/results"
)

var errNotTools = errors.New(`tools must be a list like [{"name": "search", "parameters": {"type": "object"}}]`)

// functionsIn takes each tool bare, or in OpenAI's form.
func functionsIn(list string) (functions []gjson.Result, err error) {
	for _, entry := range gjson.Parse(list).Array() {
		function := unwrapped(entry)
		if function.Get("name").Type != gjson.String {
			return nil, errNotTools
		}
		functions = append(functions, function)
	}
	return functions, nil
}

// ForRequest writes the tools in OpenAI's form, or is empty for none. Their keys keep their order, which reaches
// the prompt.
func ForRequest(list string) (string, error) {
	return rewritten(list, func(function gjson.Result) string { return function.Raw })
}

func rewritten(list string, rewrite func(function gjson.Result) string) (string, error) {
	functions, err := functionsIn(list)
	if len(functions) == 0 {
		return "", err
	}
	var entries []string
	for _, function := range functions {
		entries = append(entries, `{"type":"function","function":`+rewrite(function)+`}`)
	}
	return gjson.Get("["+strings.Join(entries, ",")+"]", "@ugly").Raw, nil
}

// Offered holds each tool's schema of parameters, by the name that a reply calls it by.
type Offered map[string]object

// ParseOffered also takes tools in the Berkeley leaderboard's form, under the names that they are offered by.
func ParseOffered(list string) (Offered, error) {
	functions, err := functionsIn(list)
	offered := Offered{}
	for _, function := range functions {
		if function.Get("parameters.type").Str == "dict" {
			function = gjson.Parse(fromPython(function))
		}
		var parameters object
		_ = decode(function.Get("parameters").Raw, &parameters) // a tool without them takes anything
		offered[function.Get("name").Str] = parameters
	}
	return offered, err
}

// Validate says which call names no offered tool, or breaks its schema.
func (o Offered) Validate(written []results.ToolCall) error {
	calls, err := parseCalls(written)
	if err != nil {
		return err
	}
	for _, c := range calls {
		schema, isOffered := o[c.name]
		if !isOffered {
			return fmt.Errorf("%s was not offered", c.name)
		}
		if !fits(c.arguments, schema) {
			return fmt.Errorf("the arguments of %s break its schema", c.name)
		}
	}
	return nil
}

// fits knows type, enum, anyOf, properties, required, additionalProperties, items, and the bounds of numbers and lists.
func fits(value, anySchema any) bool {
	schema, isSchema := anySchema.(object)
	if !isSchema {
		return anySchema != false
	}
	isEqual := func(allowed any) bool { return equal(value, allowed) }
	isOfType := func(kind any) bool { return hasType(value, kind) }
	fitsOne := func(alternative any) bool { return fits(value, alternative) }
	if !someOf(schema["type"], isOfType) || !someOf(schema["enum"], isEqual) || !someOf(schema["anyOf"], fitsOne) {
		return false
	}
	switch value := value.(type) {
	case json.Number:
		return isBetween(float(value), schema["minimum"], schema["maximum"])
	case []any:
		breaksItems := slices.ContainsFunc(value, func(item any) bool { return !fits(item, schema["items"]) })
		return !breaksItems && isBetween(float64(len(value)), schema["minItems"], schema["maxItems"])
	case object:
		return objectFits(value, schema)
	}
	return true
}

// someOf takes a list, a single choice, or nil for no constraint.
func someOf(choices any, accepts func(any) bool) bool {
	if list, isList := choices.([]any); isList {
		return slices.ContainsFunc(list, accepts)
	}
	return choices == nil || accepts(choices)
}

func hasType(value, kind any) bool {
	number, isNumber := value.(json.Number)
	if isNumber && kind == kindInteger {
		return float(number) == math.Trunc(float(number))
	}
	return kind == kindOf(value) || isNumber && kind == kindFloat
}

func isBetween(value float64, least, most any) bool {
	if bound, isSet := least.(json.Number); isSet && value < float(bound) {
		return false
	}
	bound, isSet := most.(json.Number)
	return !isSet || value <= float(bound)
}

func objectFits(value, schema object) bool {
	if missingFrom(value, schema) != "" {
		return false
	}
	properties, _ := schema["properties"].(object)
	for name := range maps.Keys(value) {
		own, isDeclared := properties[name]
		if !isDeclared {
			own = schema["additionalProperties"]
		}
		if !fits(value[name], own) {
			return false
		}
	}
	return true
}

// missingFrom names a required property that the value lacks, or is empty.
func missingFrom(value, schema object) string {
	required, _ := schema["required"].([]any)
	for _, entry := range required {
		name := fmt.Sprint(entry)
		if _, isGiven := value[name]; !isGiven {
			return name
		}
	}
	return ""
}
