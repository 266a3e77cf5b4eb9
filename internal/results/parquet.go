package results

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"infercard/internal/badinput"
)

const (
	rowGroupRows = 1 << 13
	maxTableRows = 20_000_000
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

// ReadTable reads a Parquet file by column name: a missing column is null, and an
// unknown one is ignored. A file without the required column is not this table.
func ReadTable[Row any](path, required string) (rows []Row, err error) {
	err = readGroups(path, required, func(group ...Row) { rows = append(rows, group...) })
	return rows, err
}

func readGroups[Row any](path, required string, take func(group ...Row)) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return badinput.Mark(err)
	}
	if err := decode(data, required, take); err != nil {
		return badinput.Errorf("%s: damaged, or not written by infercard (%w); restore the file or move the run away", path, err)
	}
	return nil
}

// pageBuffer is what the Parquet library takes to read any column, however short.
const pageBuffer = 16 << 10

// A recycler hands one column's page buffer to the next. New ones would be most of all that render allocates.
type recycler struct {
	memory.GoAllocator
	spare chan []byte // finalizers free buffers too, from another goroutine
}

func (r *recycler) Allocate(size int) []byte {
	if size == pageBuffer && len(r.spare) > 0 {
		buffer := <-r.spare
		clear(buffer)
		return buffer
	}
	return r.GoAllocator.Allocate(size)
}

func (r *recycler) Free(buffer []byte) {
	if len(buffer) == pageBuffer {
		select {
		case r.spare <- buffer:
		default:
		}
	}
}

func decode[Row any](data []byte, required string, take func(group ...Row)) (err error) {
	defer func() { // the Parquet library panics on some damaged files
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	reader, err := file.NewParquetReader(bytes.NewReader(data), file.WithReadProps(parquet.NewReaderProperties(&recycler{spare: make(chan []byte, 1)})))
	if err != nil {
		return err
	}
	stored := reader.MetaData().Schema
	if stored.ColumnIndexByName(required) < 0 {
		return fmt.Errorf("no column %s", required)
	}
	var total int64
	for g := range reader.NumRowGroups() {
		group := reader.RowGroup(g)
		if total += group.NumRows(); total > maxTableRows {
			return fmt.Errorf("over %d rows", maxTableRows)
		}
		part := make([]Row, group.NumRows())
		for _, column := range Columns[Row]() {
			if i := stored.ColumnIndexByName(column.Name); i >= 0 {
				if err := decodeColumn(group, i, column, part); err != nil {
					return fmt.Errorf("column %s: %w", column.Name, err)
				}
			}
		}
		take(part...)
	}
	return nil
}

func decodeColumn[Row any](group *file.RowGroupReader, index int, column Column, rows []Row) error {
	chunk, err := group.Column(index)
	if err != nil {
		return err
	}
	defer chunk.Close() //nolint:errcheck // it only frees buffers
	if _, scaled := chunk.Descriptor().LogicalType().(schema.DecimalLogicalType); scaled {
		return errors.New("is a decimal, where a double or an integer belongs")
	}
	optional := chunk.Descriptor().MaxDefinitionLevel() > 0
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		return decodeCells(chunk.ReadBatch, optional, column, rows, func(v int32) any { return int64(v) })
	case *file.Int64ColumnChunkReader:
		return decodeCells(chunk.ReadBatch, optional, column, rows, func(v int64) any { return v })
	case *file.Float32ColumnChunkReader:
		return decodeCells(chunk.ReadBatch, optional, column, rows, func(v float32) any { return finite(float64(v)) })
	case *file.Float64ColumnChunkReader:
		return decodeCells(chunk.ReadBatch, optional, column, rows, finite)
	case *file.BooleanColumnChunkReader:
		return decodeCells(chunk.ReadBatch, optional, column, rows, func(v bool) any { return v })
	case *file.ByteArrayColumnChunkReader:
		return decodeCells(chunk.ReadBatch, optional, column, rows, func(v parquet.ByteArray) any { return string(v) })
	}
	return fmt.Errorf("has the type %s", chunk.Type())
}

func finite(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}

func decodeCells[Row, T any](read func(int64, []T, []int16, []int16) (int64, int, error), optional bool, column Column, rows []Row, convert func(T) any) error {
	values, present := make([]T, len(rows)), make([]int16, len(rows))
	total, _, err := read(int64(len(rows)), values, present, nil)
	if err != nil {
		return err
	}
	if int(total) != len(rows) {
		return fmt.Errorf("has %d of %d rows", total, len(rows))
	}
	for i := range rows {
		if optional && present[i] == 0 {
			continue
		}
		if err := column.Set(&rows[i], convert(values[0])); err != nil {
			return err
		}
		values = values[1:]
	}
	return nil
}
