package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// readJSON takes one array of objects, or objects one after another, whatever the file's ending.
func readJSON(path string, text io.Reader, visit func(Row) error) error {
	buffered := bufio.NewReader(text)
	start, _ := buffered.Peek(buffered.Size()) // a shorter file is fine
	inArray := bytes.HasPrefix(bytes.TrimSpace(start), []byte("["))
	source := &lineCounter{source: buffered}
	decoder := json.NewDecoder(source)
	if inArray {
		_, _ = decoder.Token() // the bracket that was just seen
	}
	for decoder.More() {
		place := fmt.Sprintf("%s:%d", path, source.lineAt(decoder))
		var record json.RawMessage
		if err := decoder.Decode(&record); err != nil {
			return fmt.Errorf("%s: %w; %s", place, err, jsonRemedy(err))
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
