package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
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
type Offered map[string]*jsonschema.Schema

// ParseOffered also takes tools in the Berkeley leaderboard's form, under the names that they are offered by.
func ParseOffered(list string) (Offered, error) {
	functions, err := functionsIn(list)
	if err != nil {
		return nil, err
	}
	offered := Offered{}
	for _, function := range functions {
		if function.Get("parameters.type").Str == "dict" {
			function = gjson.Parse(fromPython(function))
		}
		name := function.Get("name").Str
		offered[name], err = compile(function.Get("parameters").Value())
		if err != nil {
			return nil, fmt.Errorf("the parameters of %s must be a valid, self-contained JSON Schema: %w", name, err)
		}
	}
	return offered, nil
}

func compile(parameters any) (*jsonschema.Schema, error) {
	const address = "tool:///parameters"
	if parameters == nil {
		parameters = true // the schema that takes anything
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(nil) // so that no $ref reaches a file or the network
	if err := compiler.AddResource(address, parameters); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// Validate says which call names no offered tool, or breaks its schema.
func (o Offered) Validate(written []results.ToolCall) error {
	for _, c := range written {
		var arguments object // with floats, as the validator would spell out all of 1e999999
		if json.Unmarshal([]byte(c.Arguments), &arguments) != nil || arguments == nil {
			return fmt.Errorf("the arguments of %s are not a JSON object", c.Name)
		}
		schema, isOffered := o[c.Name]
		if !isOffered {
			return fmt.Errorf("%s was not offered", c.Name)
		}
		if schema.Validate(arguments) != nil {
			return fmt.Errorf("the arguments of %s break its schema", c.Name)
		}
	}
	return nil
}
