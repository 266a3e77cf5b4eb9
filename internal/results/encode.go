package results

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

const (
	rowGroupRows = 1 << 13
	// unset is what the Parquet library takes for no length and for no field id.
	unset = -1
)

var physicalTypes = map[string]parquet.Type{
	TypeString: parquet.Types.ByteArray,
	TypeInt:    parquet.Types.Int64,
	TypeFloat:  parquet.Types.Double,
	TypeBool:   parquet.Types.Boolean,
}

// Encode returns the rows as a Parquet file. Equal rows give equal bytes.
func Encode[Row any](rows []Row) ([]byte, error) { return encodeAll(slices.Values(rows)) }

func encodeAll[Row any](rows iter.Seq[Row]) ([]byte, error) {
	encoder := NewEncoder[Row]()
	var group []Row
	for row := range rows {
		group = append(group, row)
		if len(group) == rowGroupRows {
			if err := encoder.Add(group); err != nil {
				return nil, err
			}
			group = group[:0]
		}
	}
	if err := encoder.Add(group); err != nil {
		return nil, err
	}
	return encoder.Finish()
}

// An Encoder makes a Parquet file of more rows than should be held at once.
type Encoder[Row any] struct {
	out    bytes.Buffer
	writer *file.Writer
}

// NewEncoder starts a file.
func NewEncoder[Row any]() *Encoder[Row] {
	columns := Columns[Row]()
	options := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy)}
	fields := make(schema.FieldList, len(columns))
	for i, column := range columns {
		fields[i] = schemaNode(column)
		options = append(options, parquet.WithDictionaryFor(column.Name, column.Type == TypeString))
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, unset))

	e := &Encoder[Row]{}
	e.writer = file.NewParquetWriter(&e.out, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
	return e
}

func schemaNode(column Column) schema.Node {
	var logical schema.LogicalType = schema.NoLogicalType{}
	if column.Type == TypeString {
		logical = schema.StringLogicalType{}
	}
	physical := physicalTypes[column.Type]
	optional := parquet.Repetitions.Optional
	return schema.Must(schema.NewPrimitiveNodeLogical(column.Name, optional, logical, physical, unset, unset))
}

// Add writes the rows as one or more row groups.
func (e *Encoder[Row]) Add(rows []Row) error {
	for group := range slices.Chunk(rows, rowGroupRows) {
		if err := encodeGroup(e.writer, Columns[Row](), group); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns the file.
func (e *Encoder[Row]) Finish() ([]byte, error) {
	err := e.writer.Close()
	return e.out.Bytes(), err
}

func encodeGroup[Row any](writer *file.Writer, columns []Column, rows []Row) error {
	group, err := writer.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	for _, column := range columns {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		switch chunk := chunk.(type) {
		case *file.Int64ColumnChunkWriter:
			err = encodeCells(chunk, column, rows, as[int64])
		case *file.Float64ColumnChunkWriter:
			err = encodeCells(chunk, column, rows, as[float64])
		case *file.BooleanColumnChunkWriter:
			err = encodeCells(chunk, column, rows, as[bool])
		case *file.ByteArrayColumnChunkWriter:
			err = encodeCells(chunk, column, rows, validText)
		}
		if err != nil {
			return err
		}
	}
	return group.Close()
}

func as[T any](cell any) T { return cell.(T) }

// validText matters because DuckDB refuses a whole file over one invalid byte.
func validText(cell any) parquet.ByteArray {
	return parquet.ByteArray(strings.ToValidUTF8(cell.(string), "\uFFFD"))
}

// A cellWriter is a Parquet column whose values have the type T.
type cellWriter[T any] interface {
	WriteBatch(values []T, present, repeats []int16) (int64, error)
}

func encodeCells[Row, T any](chunk cellWriter[T], column Column, rows []Row, convert func(any) T) error {
	values := make([]T, 0, len(rows)) // of the cells that are not null
	present := make([]int16, len(rows))
	for i := range rows {
		if cell := column.Value(&rows[i]); cell != nil {
			values = append(values, convert(cell))
			present[i] = 1
		}
	}
	_, err := chunk.WriteBatch(values, present, nil)
	return err
}
