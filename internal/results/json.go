package results

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"sync"
)

// MarshalRow writes a row as a flat JSON object with every column in it.
// Unknown is null; lists and maps keep their shape, and are never null.
func MarshalRow(row any) []byte {
	draft := drafts.Get().(*[]byte)
	defer drafts.Put(draft)
	*draft = appendRow((*draft)[:0], reflect.ValueOf(row))
	return slices.Clone(*draft)
}

// drafts have grown to size already. Growing a card's JSON anew allocates five times its length.
var drafts = sync.Pool{New: func() any { return new([]byte) }}

func appendRow(out []byte, fields reflect.Value) []byte {
	return appendColumns(out, fields, columnsOf(fields.Type()))
}

func appendColumns(out []byte, fields reflect.Value, columns []Column) []byte {
	out = append(out, '{')
	for i := range columns {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, '"')
		out = append(out, columns[i].Name...)
		out = append(out, `":`...)
		cell := reflect.Indirect(fields.FieldByIndex(columns[i].path))
		out = appendJSON(out, cell)
	}
	return append(out, '}')
}

var marshaler = reflect.TypeFor[json.Marshaler]()

// appendJSON writes the common cells itself, since a large site has millions of them.
func appendJSON(out []byte, field reflect.Value) []byte {
	kind := field.Kind()
	switch {
	case kind == reflect.Invalid, kind == reflect.String && field.Len() == 0:
		return append(out, "null"...)
	case kind == reflect.Slice && field.Len() == 0:
		return append(out, "[]"...)
	case kind == reflect.Map && field.Len() == 0:
		return append(out, "{}"...)
	case kind == reflect.Slice && field.Type().Elem().Implements(marshaler):
		return appendRows(out, field)
	case kind == reflect.String && isPlainText(field.String()):
		out = append(out, '"')
		return append(append(out, field.String()...), '"')
	case kind == reflect.Int:
		return strconv.AppendInt(out, field.Int(), 10)
	case kind == reflect.Float64 && isPlainDecimal(field.Float()):
		return strconv.AppendFloat(out, field.Float(), 'f', -1, 64)
	}
	return append(out, mustJSON(field.Interface())...)
}

// appendRows writes a list of rows itself, since encoding/json would check each row again at every depth.
func appendRows(out []byte, rows reflect.Value) []byte {
	out = append(out, '[')
	for i := range rows.Len() {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendRow(out, rows.Index(i)) // as each row type's MarshalJSON does
	}
	return append(out, ']')
}

// isPlainText reports whether encoding/json would escape nothing in the text.
func isPlainText(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return false
		}
	}
	return true
}

// isPlainDecimal reports whether n is zero, or a positive number that encoding/json writes with no exponent.
func isPlainDecimal(n float64) bool {
	if n == 0 {
		return true
	}
	return n >= 1e-6 && n < 1e21
}

// mustJSON cannot fail on a row: figures are finite, when computed and when read.
func mustJSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
