package reproduce

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// tomlValue writes a decoded JSON value on one line.
func tomlValue(value any) string {
	switch value := value.(type) {
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, tomlValue(item))
		}
		return tomlList(items)
	case map[string]any:
		return cmp.Or(inlineTable(value), "{}")
	}
	encoded, _ := json.Marshal(value) // text, numbers and booleans read the same in both, with every escape
	return string(encoded)
}

// inlineTable is nothing for no fields.
func inlineTable[Value any](fields map[string]Value) string {
	if len(fields) == 0 {
		return ""
	}
	var written []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		written = append(written, tomlKey(name)+" = "+tomlValue(fields[name]))
	}
	return tomlInline(written)
}

func tomlKey(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return tomlValue(name)
}

var bareKey = regexp.MustCompile(`^\w+$`)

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

// quoted is a TOML string, or nothing for no text.
func quoted(text string) string {
	if text == "" {
		return ""
	}
	return tomlValue(text)
}

// optional prints a value, or nothing for nil.
func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}
