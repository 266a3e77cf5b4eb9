package reproduce

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// tomlValue writes a decoded JSON value on one line.
func tomlValue(value any) string {
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			parts = append(parts, tomlValue(item))
		}
		return tomlList(parts)
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, tomlKey(name)+" = "+tomlValue(value[name]))
		}
		return tomlInline(parts)
	}
	encoded, _ := json.Marshal(value) // text, numbers and booleans read the same in both
	return string(encoded)
}

func tomlKey(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return tomlValue(name)
}

var bareKey = regexp.MustCompile(`^\w+$`)

// inlineTable writes a JSON object as TOML, with only the fields that read the same in both.
func inlineTable(object string) string {
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(object), &values); err != nil || len(values) == 0 {
		return ""
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := string(values[name])
		isNested := strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{")
		if bareKey.MatchString(name) && !isNested && value != "null" {
			fields = append(fields, name+" = "+value)
		}
	}
	return tomlInline(fields)
}

// A tomlTable gathers the lines of a table. It leaves out a key whose value is empty.
type tomlTable struct{ strings.Builder }

func (t *tomlTable) set(key, value string) {
	if value != "" {
		t.WriteString(key + " = " + value + "\n")
	}
}

func (t *tomlTable) setList(key string, items []string) {
	if len(items) > 0 {
		t.set(key, tomlList(items))
	}
}

func tomlList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func tomlInline(fields []string) string { return "{ " + strings.Join(fields, ", ") + " }" }

// quoted is a TOML string, or nothing for no text. TOML reads every escape that JSON's encoder writes.
func quoted(text string) string {
	if text == "" {
		return ""
	}
	encoded, _ := json.Marshal(text) // text always encodes
	return string(encoded)
}

// optional prints a value, or nothing for nil.
func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}
