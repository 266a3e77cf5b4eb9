package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

// readJSON takes one array of objects, or objects one after another, whatever the file's ending.
// For a caller that asks for messages, a record may also be a bare list of them.
func readJSON(path string, text io.Reader, columns []string, visit func(Row) error) error {
	buffered := bufio.NewReader(text)
	start, _ := buffered.Peek(buffered.Size()) // a shorter file is fine
	inArray := bytes.HasPrefix(bytes.TrimSpace(start), []byte("["))
	source := &lineCounter{source: buffered}
	decoder := json.NewDecoder(source)
	if inArray {
		_, _ = decoder.Token() // the bracket that was just seen
	}
	takesLists := slices.Contains(columns, messagesColumn)
	for isFirst := true; decoder.More(); isFirst = false {
		place := fmt.Sprintf("%s:%d", path, source.lineAt(decoder))
		var record json.RawMessage
		err := decoder.Decode(&record)
		if err == nil && takesLists && inArray && isFirst && isMessage(record, columns) {
			inArray = false // the bracket began the first record
			record, err = restOfList(decoder, record)
		}
		if err != nil {
			return fmt.Errorf("%s: %w; %s", place, err, jsonRemedy(err))
		}
		if takesLists && bytes.HasPrefix(record, []byte("[")) {
			record = fmt.Appendf(nil, "{%q: %s}", messagesColumn, record)
		}
		if err := visitRecord(place, record, visit); err != nil {
			return err
		}
	}
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return fmt.Errorf("%s: the list is not closed; is the file cut short?", path)
		}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s:%d: stray text after the last record; remove it", path, source.lineAt(decoder))
	}
	return nil
}

const messagesColumn = "messages"

// isMessage reports whether a record has a speaker, and none of the columns that would make it a row.
func isMessage(record []byte, columns []string) bool {
	var row Row
	_ = json.Unmarshal(record, &row.Fields) // what is no object has no fields
	has := func(column string) bool {
		_, found := row.Value(column)
		return found
	}
	return (has("role") || has("from")) && !slices.ContainsFunc(columns, has)
}

// restOfList returns the whole of a list whose first item has been read.
func restOfList(decoder *json.Decoder, first json.RawMessage) (json.RawMessage, error) {
	list := append([]byte("["), first...)
	for decoder.More() {
		var item json.RawMessage
		if err := decoder.Decode(&item); err != nil {
			return nil, err
		}
		list = fmt.Appendf(list, ",%s", item)
	}
	_, err := decoder.Token()
	return append(list, ']'), err
}

func jsonRemedy(err error) string {
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return "mend or remove this record: JSON has no comments, code fences, NaN, Infinity or comma before a bracket"
	}
	return "mend or remove this record"
}

func visitRecord(place string, record []byte, visit func(Row) error) error {
	if !utf8.Valid(record) {
		return fmt.Errorf("%s: %w", place, errNotUTF8)
	}
	row := Row{Place: place, record: record}
	decoder := json.NewDecoder(bytes.NewReader(record))
	decoder.UseNumber()
	if err := decoder.Decode(&row.Fields); err != nil || row.Fields == nil {
		return fmt.Errorf(`%s: is not an object; write each record as {"name": value}`, place)
	}
	return visit(row)
}

// lineCounter follows a decoder through a file, and stops it in a record that is too long.
type lineCounter struct {
	source   io.Reader
	unseen   []byte // read, and not yet passed by the decoder
	offset   int64  // of unseen in the file
	newlines int    // before that offset
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if len(c.unseen) > MaxLineBytes {
		return 0, fmt.Errorf("a record is over %d MiB", MaxLineBytes>>20)
	}
	const maxReadBytes = 64 << 10 // so that the limit is checked often
	n, err := c.source.Read(p[:min(len(p), maxReadBytes)])
	c.unseen = append(c.unseen, p[:n]...)
	return n, err
}

// lineAt returns the line on which the decoder's next value starts.
func (c *lineCounter) lineAt(decoder *json.Decoder) int {
	passed := decoder.InputOffset() - c.offset
	c.newlines += bytes.Count(c.unseen[:passed], []byte("\n"))
	c.unseen = c.unseen[passed:]
	c.offset += passed
	lead := len(c.unseen) - len(bytes.TrimLeft(c.unseen, ", \t\r\n"))
	return 1 + c.newlines + bytes.Count(c.unseen[:lead], []byte("\n"))
}
