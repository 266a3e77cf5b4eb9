package tools

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// The Berkeley leaderboard adds two such hints, in words of its own.
const (
	syntaxHint = " This function is written in Python 3."
	floatHint  = " Its type is float."
)

// pythonKinds maps the types that the leaderboard's files declare.
var pythonKinds = map[string]string{
	"dict": kindObject, "object": kindObject,
	"array": kindList, "tuple": kindList, "list": kindList,
	"float": kindFloat, "number": kindFloat,
	"integer": kindInteger,
	"boolean": kindBoolean, "bool": kindBoolean,
}

func kindOfDeclared(declared any) string {
	name, _ := declared.(string)
	return cmp.Or(pythonKinds[name], kindString)
}

// offeredName has no dots, which OpenAI's interface forbids.
func offeredName(name string) string { return strings.ReplaceAll(name, ".", "_") }

// BerkeleyForRequest is ForRequest for functions that are described with Python's types.
func BerkeleyForRequest(list string) (string, error) { return rewritten(list, fromPython) }

func fromPython(function gjson.Result) string {
	text := with(function.Raw, "name", offeredName(function.Get("name").Str))
	text = with(text, "description", function.Get("description").Str+syntaxHint)
	return withRaw(text, "parameters", schemaFromPython(function.Get("parameters")))
}

func schemaFromPython(schema gjson.Result) string {
	text := with(schema.Raw, "type", kindOfDeclared(schema.Get("type").Value()))
	if items := schema.Get("items"); items.IsObject() {
		text = withRaw(text, "items", schemaFromPython(items))
	}
	properties := schema.Get("properties")
	if !properties.IsObject() {
		return text
	}
	var members []string
	for name, property := range properties.ForEach {
		members = append(members, name.Raw+":"+propertyFromPython(property))
	}
	return withRaw(text, "properties", "{"+strings.Join(members, ",")+"}")
}

func propertyFromPython(property gjson.Result) string {
	text := schemaFromPython(property)
	if property.Get("type").Str != "float" {
		return text
	}
	text = with(text, "format", "float")
	return with(text, "description", property.Get("description").Str+floatHint)
}

// with sets a member of a JSON object in its place, or adds it at the end.
func with(text, name, value string) string {
	changed, _ := sjson.Set(text, name, value) // the name is a plain word
	return changed
}

func withRaw(text, name, value string) string {
	changed, _ := sjson.SetRaw(text, name, value)
	return changed
}
