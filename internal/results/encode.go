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

const rowGroupRows = 1 << 13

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
		if group = append(group, row); len(group) == rowGroupRows {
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
		var logical schema.LogicalType = schema.NoLogicalType{}
		if column.Type == TypeString {
			logical = schema.StringLogicalType{}
		}
		fields[i] = schema.Must(schema.NewPrimitiveNodeLogical(column.Name, parquet.Repetitions.Optional, logical, physicalTypes[column.Type], -1, -1))
		options = append(options, parquet.WithDictionaryFor(column.Name, column.Type == TypeString))
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))

	e := &Encoder[Row]{}
	e.writer = file.NewParquetWriter(&e.out, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
	return e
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
			err = encodeCells(chunk.WriteBatch, column, rows, as[int64])
		case *file.Float64ColumnChunkWriter:
			err = encodeCells(chunk.WriteBatch, column, rows, as[float64])
		case *file.BooleanColumnChunkWriter:
			err = encodeCells(chunk.WriteBatch, column, rows, as[bool])
		case *file.ByteArrayColumnChunkWriter:
			err = encodeCells(chunk.WriteBatch, column, rows, validText)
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

func encodeCells[Row, T any](write func([]T, []int16, []int16) (int64, error), column Column, rows []Row, convert func(any) T) error {
	values, present := make([]T, 0, len(rows)), make([]int16, len(rows))
	for i := range rows {
		if cell := column.Value(&rows[i]); cell != nil {
			values, present[i] = append(values, convert(cell)), 1
		}
	}
	_, err := write(values, present, nil)
	return err
}
