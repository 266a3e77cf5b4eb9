package results

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

const (
	rowGroupRows = 1 << 13
	// pageBytes bounds what each column of an Encoder holds uncompressed.
	pageBytes = 64 << 10
	// unset is what the Parquet library takes for no length and for no field id.
	unset = -1
)

var physicalTypes = map[string]parquet.Type{
	TypeString: parquet.Types.ByteArray,
	TypeInt:    parquet.Types.Int64,
	TypeFloat:  parquet.Types.Double,
	TypeBool:   parquet.Types.Boolean,
	TypeTime:   parquet.Types.Int64,
}

// Encode returns the rows as a Parquet file. Equal rows give equal bytes.
func Encode[Row any](rows []Row) ([]byte, error) { return encodeAll(slices.Values(rows)) }

func encodeAll[Row any](rows iter.Seq[Row]) ([]byte, error) {
	var out bytes.Buffer
	writer := newWriter(&out, Columns[Row]())
	var group []Row
	for row := range rows {
		group = append(group, row)
		if len(group) == rowGroupRows {
			if err := encodeGroup(writer, group); err != nil {
				return nil, err
			}
			group = group[:0]
		}
	}
	if err := encodeGroup(writer, group); err != nil {
		return nil, err
	}
	err := writer.Close()
	return out.Bytes(), err
}

func newWriter(out *bytes.Buffer, columns []Column, options ...parquet.WriterProperty) *file.Writer {
	options = append(options, parquet.WithCompression(compress.Codecs.Snappy))
	fields := make(schema.FieldList, len(columns))
	for i, column := range columns {
		fields[i] = schemaNode(column)
		options = append(options, parquet.WithDictionaryFor(column.Name, column.Type == TypeString))
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, unset))
	return file.NewParquetWriter(out, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
}

func schemaNode(column Column) schema.Node {
	var logical schema.LogicalType = schema.NoLogicalType{}
	switch column.Type {
	case TypeString:
		logical = schema.StringLogicalType{}
	case TypeTime:
		const isUTC = true
		logical = schema.NewTimestampLogicalType(isUTC, schema.TimeUnitMicros)
	}
	physical := physicalTypes[column.Type]
	optional := parquet.Repetitions.Optional
	return schema.Must(schema.NewPrimitiveNodeLogical(column.Name, optional, logical, physical, unset, unset))
}

func encodeGroup[Row any](writer *file.Writer, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	group, err := writer.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	pointers := Pointers(rows)
	for _, column := range Columns[Row]() {
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		if err := encodeColumn(chunk, column, pointers); err != nil {
			return err
		}
	}
	return group.Close()
}

// Pointers gives the rows as columns take them.
func Pointers[Row any](rows []Row) []any {
	pointers := make([]any, len(rows))
	for i := range rows {
		pointers[i] = &rows[i]
	}
	return pointers
}

// An Encoder makes a Parquet file of more rows than should be held at once.
// Each column grows by itself, so one can be filled long after the others.
type Encoder struct {
	out    bytes.Buffer
	writer *file.Writer
	group  file.BufferedRowGroupWriter // nil until there is a row
}

// NewEncoder starts a file.
func NewEncoder(columns []Column) *Encoder {
	e := &Encoder{}
	e.writer = newWriter(&e.out, columns, parquet.WithDataPageSize(pageBytes))
	return e
}

// Add appends the rows' cells to some of the file's columns.
func (e *Encoder) Add(columns []Column, rows []any) (err error) {
	if len(rows) == 0 {
		return nil
	}
	if e.group == nil {
		if e.group, err = e.writer.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	for _, column := range columns {
		chunk, err := e.group.Column(e.writer.Schema.ColumnIndexByName(column.Name))
		if err != nil {
			return err
		}
		if err := encodeColumn(chunk, column, rows); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns the file. Its columns must be equally long by now.
func (e *Encoder) Finish() ([]byte, error) {
	var groupErr error
	if e.group != nil {
		groupErr = e.group.Close()
	}
	err := errors.Join(groupErr, e.writer.Close())
	return e.out.Bytes(), err
}

func encodeColumn(chunk file.ColumnChunkWriter, column Column, rows []any) (err error) {
	switch chunk := chunk.(type) {
	case *file.Int64ColumnChunkWriter:
		if column.Type == TypeTime {
			return encodeCells(chunk, column, rows, microseconds)
		}
		err = encodeCells(chunk, column, rows, as[int64])
	case *file.Float64ColumnChunkWriter:
		err = encodeCells(chunk, column, rows, as[float64])
	case *file.BooleanColumnChunkWriter:
		err = encodeCells(chunk, column, rows, as[bool])
	case *file.ByteArrayColumnChunkWriter:
		err = encodeCells(chunk, column, rows, validText)
	}
	return err
}

func as[T any](cell any) (T, bool) { return cell.(T), true }

// validText matters because DuckDB refuses a whole file over one invalid byte.
func validText(cell any) (parquet.ByteArray, bool) {
	return parquet.ByteArray(strings.ToValidUTF8(cell.(string), "\uFFFD")), true
}

// microseconds takes a day as its start in UTC. Text that is no time is null.
func microseconds(cell any) (int64, bool) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, cell.(string)); err == nil {
			return at.UnixMicro(), true
		}
	}
	return 0, false
}

// A cellWriter is a Parquet column whose values have the type T.
type cellWriter[T any] interface {
	WriteBatch(values []T, present, repeats []int16) (int64, error)
}

func encodeCells[T any](chunk cellWriter[T], column Column, rows []any, convert func(any) (T, bool)) error {
	values := make([]T, 0, len(rows)) // of the cells that are not null
	present := make([]int16, len(rows))
	for i, row := range rows {
		cell := column.Value(row)
		if cell == nil {
			continue
		}
		if value, isKnown := convert(cell); isKnown {
			values = append(values, value)
			present[i] = 1
		}
	}
	_, err := chunk.WriteBatch(values, present, nil)
	return err
}
