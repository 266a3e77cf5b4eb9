package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	headerSearchBytes = 64 << 10
	headerSearchLines = 20
)

// A NoHeaderError means that a CSV file names none of the columns that were asked for.
type NoHeaderError struct{ wanted []string }

func (e NoHeaderError) Error() string {
	return fmt.Sprintf("no header in its first %d lines; it needs a row of column names, such as %s", headerSearchLines, strings.Join(e.wanted, ", "))
}

func readCSV(path string, text io.Reader, columns []string, visit func(Row) error) error {
	source := bufio.NewReaderSize(text, headerSearchBytes)
	start, _ := source.Peek(headerSearchBytes) // a shorter file is fine
	if bytes.Contains(start, []byte("\r")) && !bytes.Contains(start, []byte("\n")) {
		return fmt.Errorf(`%s: its lines end as on a classic Mac; save it as "CSV UTF-8"`, path)
	}
	head, ok := findHeader(start, columns)
	if !ok {
		return fmt.Errorf("%s: %w", path, NoHeaderError{columns})
	}
	if _, err := source.Discard(head.end); err != nil {
		return err
	}
	for i, name := range head.names {
		if name != "" && slices.ContainsFunc(head.names[:i], func(other string) bool { return Fold(other) == Fold(name) }) {
			return fmt.Errorf("%s:%d: two columns are named %q; rename one", path, head.line, name)
		}
	}
	limited := &io.LimitedReader{R: source}
	reader := csv.NewReader(limited)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = head.separator, -1, head.separator != '\t'
	for {
		limited.N = MaxLineBytes
		cells, err := reader.Read()
		if limited.N == 0 {
			return fmt.Errorf("%s: a row is over %d MiB; is a quote left open?", path, MaxLineBytes>>20)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("%s:%d: %w; put the cell in double quotes, and double the quotes inside it", path, head.line+syntax.StartLine, syntax.Err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		line, _ := reader.FieldPos(0)
		if err := head.emit(fmt.Sprintf("%s:%d", path, head.line+line), cells, visit); err != nil {
			return err
		}
	}
}

type header struct {
	names     []string
	separator rune
	line, end int // its number from 1, and the offset after it
}

// findHeader returns the line and separator that give the most of the wanted columns.
func findHeader(start []byte, columns []string) (best header, found bool) {
	most, number, end := 0, 0, 0
	for line := range bytes.Lines(start) {
		if number, end = number+1, end+len(line); number > headerSearchLines {
			break
		}
		for _, separator := range ",;\t|" {
			reader := csv.NewReader(bytes.NewReader(line))
			reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
			names, _ := reader.Read() // a line that does not parse is no header
			hits := 0
			for i := range names {
				names[i] = strings.TrimSpace(names[i])
				if slices.ContainsFunc(columns, func(wanted string) bool { return Fold(wanted) == Fold(names[i]) }) {
					hits++
				}
			}
			if hits > most {
				most, best = hits, header{names, separator, number, end}
			}
		}
	}
	return best, most > 0
}

func (h header) emit(place string, cells []string, visit func(Row) error) error {
	row := Row{Place: place, Fields: map[string]any{}}
	blank, repeatsHeader := true, true
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		blank = blank && (cell == "" || cell == "```") // a table pasted from a chat ends with a fence
		repeatsHeader = repeatsHeader && i < len(h.names) && cell == h.names[i]
		switch {
		case !utf8.ValidString(cell):
			return fmt.Errorf("%s: %w", place, errNotUTF8)
		case i < len(h.names):
			row.Fields[h.names[i]] = cell
		case cell != "":
			return fmt.Errorf("%s: has %d cells under a header of %d; put a cell that holds %q in double quotes", place, len(cells), len(h.names), h.separator)
		}
	}
	if blank || repeatsHeader {
		return nil
	}
	for _, name := range h.names[min(len(cells), len(h.names)):] {
		row.Fields[name] = "" // spreadsheets leave out empty cells at a row's end
	}
	delete(row.Fields, "")
	return visit(row)
}
