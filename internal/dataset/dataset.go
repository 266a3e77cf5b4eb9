// Package dataset reads rows from JSONL, JSON, CSV and Parquet files, as people save them.
package dataset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"infercard/internal/badinput"
)

// Limits on a file and on one of its lines.
const (
	MaxFileBytes = 2 << 30
	MaxLineBytes = 16 << 20
)

// maxHeldRows bounds the memory of ReadAll, as a short row costs many times its size.
const maxHeldRows = 1_000_000

// A Note tells the user of something that was left out.
type Note func(format string, args ...any)

// Resolve takes a relative path as being from dir, and leaves an absolute one as it is.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Read calls visit for each row, in order. columns names those that the caller
// needs: they tell a CSV file's header from a title above it, and its separator.
// note may be nil.
func Read(path string, columns []string, note Note, visit func(Row) error) error {
	if note == nil {
		note = func(string, ...any) {}
	}
	file, err := os.Open(path)
	if err != nil {
		return badinput.Mark(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return badinput.Errorf("%s: is over %d GiB; use a part of it", path, MaxFileBytes>>30)
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".parquet":
		err = readParquet(path, file, visit)
	case ".csv", ".tsv":
		err = readCSV(path, Text(file), columns, note, visit)
	case ".jsonl", ".ndjson", ".json":
		err = readJSON(path, Text(file), columns, visit)
	default:
		err = fmt.Errorf("%s: its ending does not tell its format; name it .jsonl, .json, .csv, .tsv or .parquet", path)
	}
	return badinput.Mark(err)
}

// ReadAll returns every row, and refuses a file that has none.
func ReadAll(path string, columns []string, note Note) (rows []Row, err error) {
	err = Read(path, columns, note, func(row Row) error {
		if len(rows) == maxHeldRows {
			return fmt.Errorf("%s: has over %d rows; use a part of it", path, maxHeldRows)
		}
		rows = append(rows, row)
		return nil
	})
	if err == nil && len(rows) == 0 {
		err = badinput.Errorf("%s: holds no rows", path)
	}
	return rows, err
}

var errNotUTF8 = errors.New("is not UTF-8; save the file as UTF-8")
