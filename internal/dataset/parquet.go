package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// batchRows is small, since each row may be as large as MaxLineBytes.
const batchRows = 16

// readParquet passes each row through JSON, so that lists and structs look as they do in JSONL.
func readParquet(path string, source *os.File, visit func(Row) error) (err error) {
	damaged := func(cause any) error {
		return fmt.Errorf("%s: damaged, or not Parquet (%v); copy or download it again", path, cause)
	}
	defer func() { // the Parquet library panics on some damaged files
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	opened, err := file.NewParquetReader(source)
	if err != nil {
		return damaged(err)
	}
	err = checkUnpackedSize(opened)
	if errors.Is(err, errTooLarge) {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err != nil {
		return damaged(err)
	}
	properties := pqarrow.ArrowReadProperties{BatchSize: batchRows}
	reader, err := pqarrow.NewFileReader(opened, properties, memory.DefaultAllocator)
	if err != nil {
		return damaged(err)
	}
	batches, err := reader.GetRecordReader(context.Background(), nil, nil)
	if err != nil {
		return damaged(err)
	}
	defer batches.Release()
	number := 0
	for batches.Next() {
		batch := batches.RecordBatch()
		for i := range int(batch.NumRows()) {
			record, err := marshalRow(batch, i)
			if err != nil {
				return damaged(err)
			}
			number++
			place := fmt.Sprintf("%s: row %d", path, number)
			if err := visitRecord(place, record, visit); err != nil {
				return err
			}
		}
	}
	if err := batches.Err(); err != nil && !errors.Is(err, io.EOF) {
		return damaged(err)
	}
	return nil
}

func marshalRow(batch arrow.RecordBatch, row int) ([]byte, error) {
	fields := map[string]any{}
	for i, column := range batch.Columns() {
		fields[batch.ColumnName(i)] = column.GetOneForMarshal(row)
	}
	return json.Marshal(fields)
}
