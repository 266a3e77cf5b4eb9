// Package dataset reads rows from JSONL, JSON, CSV and Parquet files, as people save them.
package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"infercard/internal/badinput"
)

// Limits on a file and on one of its lines.
const (
	MaxFileBytes = 2 << 30
	MaxLineBytes = 16 << 20
)

// A Row is one record. Its values are nil, string, bool, json.Number, []any or map[string]any.
type Row struct {
	// Place says where the row is, as FILE:LINE or "FILE: row N".
	Place  string
	Fields map[string]any
}

// Read calls visit for each row, in order. columns names those that the caller
// needs: they tell a CSV file's header from a title above it, and its separator.
func Read(path string, columns []string, visit func(Row) error) error {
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
		err = readCSV(path, Text(file), columns, visit)
	case ".jsonl", ".ndjson", ".json":
		err = readJSON(path, Text(file), visit)
	default:
		err = fmt.Errorf("%s: its ending does not tell its format; name it .jsonl, .json, .csv, .tsv or .parquet", path)
	}
	return badinput.Mark(err)
}

// ReadAll returns every row, and refuses a file that has none.
func ReadAll(path string, columns []string) (rows []Row, err error) {
	err = Read(path, columns, func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	if err == nil && len(rows) == 0 {
		err = badinput.Errorf("%s: holds no rows", path)
	}
	return rows, err
}

// Text drops a byte-order mark, and decodes the UTF-16 that one announces.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText returns a small file that a user typed.
func ReadText(path string, maxBytes int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", badinput.Mark(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(Text(file), int64(maxBytes)+1))
	if err == nil && len(text) > maxBytes {
		err = fmt.Errorf("is over the limit of %d KiB; is it the right file?", maxBytes>>10)
	}
	if err != nil {
		return "", badinput.Errorf("%s: %w", path, err)
	}
	return string(text), nil
}

var errNotUTF8 = errors.New("is not UTF-8; save the file as UTF-8")

// Fold is equal for names that differ only as people vary them: "Correct Answer", "correct_answer".
func Fold(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r == ' ' || r == '_' || r == '-' || r == '\u00a0' || r == '\t'
	}), "_")
}

// Value returns a column, or a part of one such as choices.text.
func (r Row) Value(column string) (value any, found bool) { return lookUp(r.Fields, column) }

func lookUp(fields map[string]any, name string) (any, bool) {
	if value, ok := fields[name]; ok {
		return value, true
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if Fold(key) == Fold(name) {
			return fields[key], true
		}
	}
	if outer, inner, nested := strings.Cut(name, "."); nested {
		value, _ := lookUp(fields, outer)
		if object, ok := value.(map[string]any); ok {
			return lookUp(object, inner)
		}
	}
	return nil, false
}

// Need is Value for a column that must be there.
func (r Row) Need(column string) (any, error) {
	value, found := r.Value(column)
	if !found {
		return nil, badinput.Errorf("%s: no column %q; %s", r.Place, column, badinput.Suggest(column, slices.Collect(maps.Keys(r.Fields))))
	}
	return value, nil
}

// String returns a column as text. Null is empty.
func (r Row) String(column string) (string, error) {
	value, err := r.Need(column)
	return AsText(value), err
}

// AsText writes a value as a prompt would show it.
func AsText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return string(encoded)
}
