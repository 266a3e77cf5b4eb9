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
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"infercard/internal/badinput"
)

const (
	maxFileBytes = 2 << 30
	// A table of more rows than this must have a byte for each, or a small crafted file could fill memory.
	// Real tables have tens of bytes a row.
	maxUncheckedRows = 10_000

	restoreRemedy = "restore the file or move the run away"
)

// ReadTable reads a Parquet file by column name: a missing column is null, and an
// unknown one is ignored. A file without the required column is not this table.
func ReadTable[Row any](path, required string) (rows []Row, err error) {
	err = readGroups(path, required, func(group ...Row) { rows = append(rows, group...) })
	return rows, err
}

// ReadFile returns a file of a run.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil {
		if info.Size() > maxFileBytes || !info.Mode().IsRegular() {
			const remedy = "restore it or move the run away"
			return nil, badinput.Errorf("%s: is not a plain file of at most %d GiB; %s", path, maxFileBytes>>30, remedy)
		}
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
		return badinput.Errorf("%s: damaged, or not written by infercard (%w); %s", path, err, restoreRemedy)
	}
	return nil
}

func decode[Row any](data []byte, required string, take func(group ...Row)) (err error) {
	defer func() { // the Parquet library panics on some damaged files
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	properties := parquet.NewReaderProperties(reusingAllocator{memory.NewGoAllocator()})
	reader, err := file.NewParquetReader(bytes.NewReader(data), file.WithReadProps(properties))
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
		total += group.NumRows()
		if total > int64(max(maxUncheckedRows, len(data))) {
			return fmt.Errorf("%d rows in %d bytes", total, len(data))
		}
		rows, err := decodeGroup[Row](group, reader.MetaData(), g)
		if err != nil {
			return err
		}
		take(rows...)
	}
	return nil
}

func decodeGroup[Row any](group *file.RowGroupReader, footer *metadata.FileMetaData, g int) ([]Row, error) {
	rows := make([]Row, group.NumRows())
	for _, column := range Columns[Row]() {
		index := footer.Schema.ColumnIndexByName(column.Name)
		if index < 0 || isAllNull(footer, g, index) {
			continue
		}
		if err := decodeColumn(group, index, column, rows); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return rows, nil
}

// isAllNull spares opening a column that holds nothing, as about half of a run's do.
func isAllNull(footer *metadata.FileMetaData, g, index int) bool {
	const mostBytesOfNulls = 100 // so that false statistics cannot hide much
	group := footer.RowGroups[g]
	chunk := group.Columns[index].MetaData
	if chunk == nil || chunk.Statistics == nil || chunk.TotalUncompressedSize > mostBytesOfNulls {
		return false
	}
	return chunk.Statistics.GetNullCount() == group.NumRows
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
	switch chunk := chunk.(type) {
	case *file.Int32ColumnChunkReader:
		return decodeCells(chunk, column, rows, func(v int32) any { return int64(v) })
	case *file.Int64ColumnChunkReader:
		return decodeCells(chunk, column, rows, func(v int64) any { return v })
	case *file.Float32ColumnChunkReader:
		return decodeCells(chunk, column, rows, func(v float32) any { return finite(float64(v)) })
	case *file.Float64ColumnChunkReader:
		return decodeCells(chunk, column, rows, finite)
	case *file.BooleanColumnChunkReader:
		return decodeCells(chunk, column, rows, func(v bool) any { return v })
	case *file.ByteArrayColumnChunkReader:
		return decodeCells(chunk, column, rows, func(v parquet.ByteArray) any { return string(v) })
	}
	return fmt.Errorf("has the type %s", chunk.Type())
}

func finite(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}

// A cellReader is a Parquet column whose values have the type T.
type cellReader[T any] interface {
	Descriptor() *schema.Column
	ReadBatch(size int64, values []T, present, repeats []int16) (cells int64, notNull int, err error)
}

func decodeCells[Row, T any](chunk cellReader[T], column Column, rows []Row, convert func(T) any) error {
	optional := chunk.Descriptor().MaxDefinitionLevel() > 0
	values := make([]T, len(rows)) // of the cells that are not null
	present := make([]int16, len(rows))
	total, _, err := chunk.ReadBatch(int64(len(rows)), values, present, nil)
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
