package results

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// Types of a column.
const (
	TypeString = "string"
	TypeInt    = "int64"
	TypeFloat  = "double"
	TypeBool   = "boolean"
)

// Column describes one field of a row type.
type Column struct {
	Name   string
	Type   string
	Unit   string
	Label  string
	Better string // "lower", "higher" or empty
	Doc    string
	// Summed marks a count, which adds up over repeats where a figure takes the median.
	Summed bool
	path   []int
}

var columnsByType sync.Map

// Columns lists the columns of a row type, in order.
func Columns[Row any]() []Column { return columnsOf(reflect.TypeFor[Row]()) }

// ColumnNamed returns a column that the program knows to exist.
func ColumnNamed[Row any](name string) Column {
	columns := Columns[Row]()
	for i := range columns {
		if columns[i].Name == name {
			return columns[i]
		}
	}
	panic("results: no column " + name)
}

func columnsOf(row reflect.Type) []Column {
	if known, ok := columnsByType.Load(row); ok {
		return known.([]Column)
	}
	columns := flatten(row, Column{})
	columnsByType.Store(row, columns)
	return columns
}

// flatten prefixes the columns of a named struct field with that field's tags.
func flatten(row reflect.Type, parent Column) []Column {
	var columns []Column
	for field := range row.Fields() {
		if !field.IsExported() || field.Tag.Get("json") == "-" {
			continue
		}
		column := Column{
			Name:   strings.Trim(parent.Name+"_"+field.Tag.Get("json"), "_"),
			Label:  strings.TrimSpace(parent.Label + " " + field.Tag.Get("label")),
			Doc:    strings.TrimSpace(parent.Doc + " " + field.Tag.Get("doc")),
			Unit:   field.Tag.Get("unit"),
			Better: field.Tag.Get("better"),
			Summed: field.Tag.Get("merge") == "sum",
			Type:   typeOf(field.Type),
			path:   append(append([]int{}, parent.path...), field.Index...),
		}
		if field.Type.Kind() == reflect.Struct {
			columns = append(columns, flatten(field.Type, column)...)
		} else {
			columns = append(columns, column)
		}
	}
	return columns
}

func typeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeOf(t.Elem())
	case reflect.Int:
		return TypeInt
	case reflect.Float64:
		return TypeFloat
	case reflect.Bool:
		return TypeBool
	default: // lists and maps are stored as JSON text
		return TypeString
	}
}

func (c Column) field(row any) reflect.Value {
	return reflect.Indirect(reflect.ValueOf(row)).FieldByIndex(c.path)
}

// Value returns the cell as nil, a string, an int64, a float64 or a bool.
func (c Column) Value(row any) any {
	field := reflect.Indirect(c.field(row))
	switch field.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Int:
		return field.Int()
	case reflect.Float64:
		return field.Float()
	case reflect.Bool:
		return field.Bool()
	}
	if field.Len() == 0 {
		return nil
	}
	if field.Kind() == reflect.String {
		return field.String()
	}
	return string(mustJSON(field.Interface()))
}

// Number returns the cell of a numeric column, or nil.
func (c Column) Number(row any) *float64 {
	switch field := reflect.Indirect(c.field(row)); field.Kind() {
	case reflect.Int:
		return new(float64(field.Int()))
	case reflect.Float64:
		return new(field.Float())
	}
	return nil
}

// Set stores a value of one of Value's types in the row that the pointer points to.
func (c Column) Set(rowPointer, value any) error {
	field := c.field(rowPointer)
	if value == nil {
		field.SetZero()
		return nil
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	given := reflect.ValueOf(value)
	switch {
	case given.Kind() == field.Kind(), (given.CanInt() || given.CanFloat()) && (field.CanInt() || field.CanFloat()):
		field.Set(given.Convert(field.Type()))
		return nil
	case given.Kind() == reflect.String && c.Type == TypeString:
		return json.Unmarshal([]byte(given.String()), field.Addr().Interface())
	}
	return fmt.Errorf("holds a %T where a %s belongs", value, c.Type)
}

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
