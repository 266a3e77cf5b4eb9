package results

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Types of a column.
const (
	TypeString = "string"
	TypeInt    = "int64"
	TypeFloat  = "double"
	TypeBool   = "boolean"
	// TypeTime may be given to a column of ISO 8601 text, to publish it as a timestamp. No stored column has it.
	TypeTime = "timestamp"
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
	// class is set on a figure of one class of a mix.
	class string
}

var columnsByType, columnsByName sync.Map

type columnKey struct {
	row  reflect.Type
	name string
}

// Columns lists the columns of a row type, in order.
func Columns[Row any]() []Column { return columnsOf(reflect.TypeFor[Row]()) }

// ColumnNamed returns a column that the program knows to exist. A figure may be one class's, as InClass names it.
func ColumnNamed[Row any](name string) Column {
	if class, figure := SplitClass(name); class != "" {
		column := ColumnNamed[Figures](figure)
		column.Name = name
		column.Label = class + " " + column.Label
		column.class = class
		return column
	}
	key := columnKey{reflect.TypeFor[Row](), name}
	if known, ok := columnsByName.Load(key); ok {
		return *known.(*Column)
	}
	columns := Columns[Row]()
	for i := range columns {
		if columns[i].Name == name {
			columnsByName.Store(key, &columns[i])
			return columns[i]
		}
	}
	panic("results: no column " + name)
}

// ColumnsNamed returns several columns that the program knows to exist.
func ColumnsNamed[Row any](names ...string) []Column {
	found := make([]Column, len(names))
	for i, name := range names {
		found[i] = ColumnNamed[Row](name)
	}
	return found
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
// The tag hides drops an earlier column of that name, such as an embedded row's.
func flatten(row reflect.Type, parent Column) []Column {
	var columns []Column
	for field := range row.Fields() {
		if hidden, hides := field.Tag.Lookup("hides"); hides {
			columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Name == hidden })
		}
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
			path:   slices.Concat(parent.path, field.Index),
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
	if c.class != "" {
		row = row.(interface{ OfClass(string) *Figures }).OfClass(c.class)
	}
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
	field := reflect.Indirect(c.field(row))
	switch field.Kind() {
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
	case given.Kind() == field.Kind(), isNumber(given) && isNumber(field):
		field.Set(given.Convert(field.Type()))
		return nil
	case given.Kind() == reflect.String && c.Type == TypeString:
		return json.Unmarshal([]byte(given.String()), field.Addr().Interface())
	}
	return fmt.Errorf("holds a %T where a %s belongs", value, c.Type)
}

func isNumber(v reflect.Value) bool { return v.CanInt() || v.CanFloat() }
