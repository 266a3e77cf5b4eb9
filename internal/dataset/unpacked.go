package dataset

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

const (
	maxParquetRows = 10_000_000
	// valueBytes is what any value is taken to cost, beside its text.
	valueBytes = 8
)

// errTooLarge tells a Parquet file that is past a limit from one that is damaged.
var errTooLarge = errors.New("is too large")

var (
	errManyRows  = fmt.Errorf("%w: it has over %d rows; use a part of it", errTooLarge, maxParquetRows)
	errLargeFile = fmt.Errorf("%w: it unpacks to over %d GiB; use a part of it", errTooLarge, MaxFileBytes>>30)
	errLargeRow  = fmt.Errorf("%w: a record unpacks to over %d MiB; remove it", errTooLarge, MaxLineBytes>>20)
)

// checkUnpackedSize holds a Parquet file to the limits of a text file, before any row is built.
// The sizes that a file states do not tell: a value that repeats is stored, and counted, once.
func checkUnpackedSize(opened *file.Reader) error {
	var rows, total int64
	for i := range opened.NumRowGroups() {
		group := opened.RowGroup(i)
		rows += group.NumRows()
		if rows > maxParquetRows {
			return errManyRows
		}
		before := total
		for column := range group.NumColumns() {
			size, err := unpackedSize(group, column, MaxFileBytes-total)
			if err != nil {
				return err
			}
			total += size
		}
		if total-before > group.NumRows()*MaxLineBytes {
			return errLargeRow
		}
	}
	return nil
}

// unpackedSize measures one column of a row group, and gives up once it is past the room that is left.
func unpackedSize(group *file.RowGroupReader, column int, room int64) (int64, error) {
	chunk, err := group.MetaData().ColumnChunk(column)
	if err != nil {
		return 0, err
	}
	reader, err := group.Column(column)
	if err != nil {
		return 0, err
	}
	defer reader.Close() //nolint:errcheck // only read
	width := int64(max(valueBytes, reader.Descriptor().TypeLength()))
	if chunk.NumValues() > room/width {
		return 0, errLargeFile
	}
	size := chunk.NumValues() * width
	texts, isText := reader.(*file.ByteArrayColumnChunkReader)
	if !isText {
		return size, nil
	}
	values := make([]parquet.ByteArray, batchRows)
	definitions := make([]int16, batchRows)
	repetitions := make([]int16, batchRows)
	for texts.HasNext() {
		_, count, err := texts.ReadBatchInPage(batchRows, values, definitions, repetitions)
		if err != nil {
			return 0, err
		}
		for _, value := range values[:count] {
			if len(value) > MaxLineBytes {
				return 0, errLargeRow
			}
			size += int64(len(value))
		}
		if size > room {
			return 0, errLargeFile
		}
	}
	return size, texts.Err()
}
