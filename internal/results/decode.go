package results

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"infercard/internal/badinput"
)

const (
	maxFileBytes = 2 << 30
	// Past this many rows, a table must have a byte for each. Real ones have tens, and a crafted one could fill memory.
	freeRows = 10_000
)

// ReadTable reads a Parquet file by column name: a missing column is null, and an
// unknown one is ignored. A file without the required column is not this table.
func ReadTable[Row any](path, required string) (rows []Row, err error) {
	err = readGroups(path, required, func(group ...Row) { rows = append(rows, group...) })
	return rows, err
}

// ReadFile returns a file of a run.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxFileBytes || !info.Mode().IsRegular()) {
		return nil, badinput.Errorf("%s: is not a plain file of at most %d GiB; restore it or move the run away", path, maxFileBytes>>30)
	}
	data, err := os.ReadFile(path)
	return data, badinput.Mark(err)
}

func readGroups[Row any](path, required string, take func(group ...Row)) error {
	data, err := ReadFile(path)
	if err != nil {
		return err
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
		if total += group.NumRows(); total > int64(max(freeRows, len(data))) {
			return fmt.Errorf("%d rows in %d bytes", total, len(data))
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
