package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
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
	const message = "no header in its first %d lines; it needs a row of column names, such as %s"
	return fmt.Sprintf(message, headerSearchLines, strings.Join(e.wanted, ", "))
}

// endsInCR matches text whose first line ends with a carriage return alone, as a Mac's spreadsheet may write.
var endsInCR = regexp.MustCompile(`^[^\r\n]*\r+[^\r\n]`)

func readCSV(path string, text io.Reader, columns []string, note Note, visit func(Row) error) error {
	source := bufio.NewReaderSize(text, headerSearchBytes)
	start, _ := source.Peek(headerSearchBytes) // a shorter file is fine
	if endsInCR.Match(start) {
		return fmt.Errorf(`%s: its lines end in CR alone, as in "CSV (Macintosh)"; save it as "CSV UTF-8"`, path)
	}
	head, ok := findHeader(start, columns)
	if !ok {
		return fmt.Errorf("%s: %w", path, NoHeaderError{columns})
	}
	if _, err := source.Discard(head.end); err != nil {
		return err
	}
	for i, name := range head.names {
		if name != "" && hasName(head.names[:i], name) {
			return fmt.Errorf("%s:%d: two columns are named %q; rename one", path, head.line, name)
		}
	}
	rows := &totalsFilter{visit: visit}
	if err := readCSVRows(path, source, head, rows); err != nil {
		return err
	}
	rows.finish(note)
	return nil
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return Fold(other) == Fold(name) })
}

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1 // rows may differ in length
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// readCSVRows reads what follows the header.
func readCSVRows(path string, text io.Reader, head header, rows *totalsFilter) error {
	limited := &io.LimitedReader{R: text}
	reader := newCSVReader(limited, head.separator)
	for {
		limited.N = MaxLineBytes
		cells, err := reader.Read()
		if limited.N == 0 {
			return fmt.Errorf("%s: a row is over %d MiB; is a quote left open?", path, MaxLineBytes>>20)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			const remedy = "put the cell in double quotes, and double the quotes inside it"
			return fmt.Errorf("%s:%d: %w; %s", path, head.line+syntax.StartLine, syntax.Err, remedy)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		line, _ := reader.FieldPos(0)
		place := fmt.Sprintf("%s:%d", path, head.line+line)
		if err := head.addRow(place, cells, rows); err != nil {
			return err
		}
	}
}

type header struct {
	names     []string
	separator rune
	line      int // its number, from 1
	end       int // the offset after it
}

// findHeader returns the line and separator that give the most of the wanted columns.
func findHeader(start []byte, columns []string) (best header, found bool) {
	var mostMatches, number, end int
	for line := range bytes.Lines(start) {
		number++
		end += len(line)
		if number > headerSearchLines {
			break
		}
		for _, separator := range ",;\t|" {
			reader := newCSVReader(bytes.NewReader(line), separator)
			names, _ := reader.Read() // a line that does not parse is no header
			matches := 0
			for i := range names {
				names[i] = strings.TrimSpace(names[i])
				if hasName(columns, names[i]) {
					matches++
				}
			}
			if matches > mostMatches {
				mostMatches = matches
				best = header{names: names, separator: separator, line: number, end: end}
			}
		}
	}
	return best, mostMatches > 0
}

// addRow passes over a blank row, and one that repeats the header.
func (h header) addRow(place string, cells []string, rows *totalsFilter) error {
	row := Row{Place: place, Fields: map[string]any{}, Separator: h.separator}
	blank, repeatsHeader := true, true
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		cells[i] = cell
		if cell != "" && cell != "```" { // a table pasted from a chat ends with a fence
			blank = false
		}
		if i >= len(h.names) || cell != h.names[i] {
			repeatsHeader = false
		}
		switch {
		case !utf8.ValidString(cell):
			return fmt.Errorf("%s: %w", place, errNotUTF8)
		case i < len(h.names):
			row.Fields[h.names[i]] = cell
		case cell != "":
			const tooManyCells = "%s: has %d cells under a header of %d; put a cell that holds %q in double quotes"
			return fmt.Errorf(tooManyCells, place, len(cells), len(h.names), h.separator)
		}
	}
	if blank || repeatsHeader {
		return nil
	}
	for i := len(cells); i < len(h.names); i++ {
		row.Fields[h.names[i]] = "" // spreadsheets leave out empty cells at a row's end
	}
	delete(row.Fields, "")
	return rows.add(row, totalLabel(cells))
}
