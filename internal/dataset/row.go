package dataset

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// A Row is one record. Its values are nil, string, bool, json.Number, []any or map[string]any.
type Row struct {
	// Place says where the row is, as FILE:LINE or "FILE: row N".
	Place  string
	Fields map[string]any
	// Separator is what parts the cells of a CSV file. It is 0 in other formats.
	Separator rune
	// record is the row as a JSON file has it.
	record []byte
}

// Fold is equal for names that differ only as people vary them: "Correct Answer", "correct_answer".
func Fold(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), separatesWords)
	return strings.Join(words, "_")
}

func separatesWords(r rune) bool { return strings.ContainsRune(" _-\u00a0\t", r) }

var pointGrouped = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)

// MayBeGrouped reports whether a number is like 1.000, which is a thousand in some countries.
func MayBeGrouped(number string) bool { return pointGrouped.MatchString(number) }

// Value returns a column, or a part of one such as choices.text.
func (r Row) Value(column string) (value any, found bool) { return lookUp(r.Fields, column) }

func lookUp(fields map[string]any, name string) (any, bool) {
	if value, ok := fields[name]; ok {
		return value, true
	}
	folded := Fold(name)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if Fold(key) == folded {
			return fields[key], true
		}
	}
	if outer, inner, nested := strings.Cut(name, "."); nested {
		value, _ := lookUp(fields, outer)
		if object, ok := value.(map[string]any); ok {
			return lookUp(object, inner)
		}
	}
	return nil, false
}

// Need is Value for a column that must be there.
func (r Row) Need(column string) (any, error) {
	value, found := r.Value(column)
	if !found {
		known := slices.Collect(maps.Keys(r.Fields))
		return nil, badinput.Errorf("%s: no column %q; %s", r.Place, column, badinput.Suggest(column, known))
	}
	return value, nil
}

// String returns a column as text. Null is empty.
func (r Row) String(column string) (string, error) {
	value, err := r.Need(column)
	return AsText(value), err
}

// JSON returns a column that holds JSON, as a value or as text, with its keys in the file's order.
func (r Row) JSON(column string) (string, error) {
	value, err := r.Need(column)
	if err != nil {
		return "", err
	}
	text := AsText(value)
	if _, isText := value.(string); !isText && value != nil {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(r.record, &members) // other formats have no record, and keep no order
		for name, member := range members {
			if Fold(name) == Fold(column) {
				text = string(member)
			}
		}
	}
	if text != "" && !json.Valid([]byte(text)) {
		return "", badinput.Errorf("%s: %s is not JSON; check its quotes and brackets", r.Place, column)
	}
	return text, nil
}

// Inner returns a column that holds a JSON object, as a value or as text, as a row of its own.
func (r Row) Inner(column string) (inner Row, isObject bool) {
	if _, found := r.Value(column); !found {
		return inner, false
	}
	text, _ := r.JSON(column) // what is not JSON leaves no text
	inner = Row{Place: r.Place, record: []byte(text)}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&inner.Fields)
	return inner, err == nil && inner.Fields != nil
}

// AsText writes a value as a prompt would show it.
func AsText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number:
		return value.String()
	}
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return string(encoded)
}
