package results

import (
	"encoding/json"
	"reflect"
	"strconv"
)

// MarshalRow writes a row as a flat JSON object with every column in it.
// Unknown is null; lists and maps keep their shape, and are never null.
func MarshalRow(row any) []byte {
	columns, fields := columnsOf(reflect.TypeOf(row)), reflect.ValueOf(row)
	out := make([]byte, 0, 32*len(columns))
	for i := range columns {
		out = append(append(append(out, `,"`...), columns[i].Name...), `":`...)
		out = appendJSON(out, reflect.Indirect(fields.FieldByIndex(columns[i].path)))
	}
	out[0] = '{'
	return append(out, '}')
}

var marshaler = reflect.TypeFor[json.Marshaler]()

// appendJSON writes the common cells itself, since a large site has millions of them.
func appendJSON(out []byte, field reflect.Value) []byte {
	switch kind := field.Kind(); {
	case kind == reflect.Invalid, kind == reflect.String && field.Len() == 0:
		return append(out, "null"...)
	case kind == reflect.Slice && field.Len() == 0:
		return append(out, "[]"...)
	case kind == reflect.Map && field.Len() == 0:
		return append(out, "{}"...)
	case kind == reflect.Slice && field.Type().Elem().Implements(marshaler):
		for i := range field.Len() { // encoding/json would check each row again at every depth
			row, _ := field.Index(i).Interface().(json.Marshaler).MarshalJSON() // these are MarshalRow, too
			out = append(append(out, "[,"[min(i, 1)]), row...)
		}
		return append(out, ']')
	case kind == reflect.Int:
		return strconv.AppendInt(out, field.Int(), 10)
	case kind == reflect.Float64 && (field.Float() == 0 || field.Float() >= 1e-6 && field.Float() < 1e21):
		return strconv.AppendFloat(out, field.Float(), 'f', -1, 64)
	}
	return append(out, mustJSON(field.Interface())...)
}

// mustJSON cannot fail on a row: figures are finite, when computed and when read.
func mustJSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
