package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readDocuments visits the one JSON value of a file, or each of several.
func readDocuments(path, text string, visit func(place string, doc node) error) error {
	data, tooMany, err := strictJSON(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	isList := bytes.HasPrefix(bytes.TrimSpace(data), []byte("["))
	if isList && json.Valid(data) {
		return fmt.Errorf("%s: %w: it is a list, where every tool writes an object", path, errNoReport)
	}
	if tooMany {
		const message = "%s: holds over %d values or %d objects and lists; save it without each request's details"
		return fmt.Errorf(message, path, maxValues, maxObjects)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for n := 1; n <= maxRows; n++ {
		var doc node
		err := decoder.Decode(&doc.value)
		place := path
		if n > 1 {
			place = fmt.Sprintf("%s: record %d", path, n)
		}
		syntax, isSyntaxError := errors.AsType[*json.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF) && n == 1:
			return fmt.Errorf("%s: %w: it is empty", path, errNoReport)
		case errors.Is(err, io.EOF):
			return nil
		case isSyntaxError:
			const message = "%s:%d: is not JSON (%w); give the file as the tool wrote it, or name a table .csv"
			return fmt.Errorf(message, path, lineAt(data, int(syntax.Offset)), err)
		case err != nil:
			return fmt.Errorf("%s: is cut short or damaged (%w); copy it again", place, err)
		}
		err = visit(place, doc)
		if n > 1 && errors.Is(err, errNoReport) {
			return fmt.Errorf("%s: is no report, unlike the records before it; remove it", place)
		}
		if err != nil {
			return err
		}
	}
	if decoder.More() {
		return fmt.Errorf("%s: holds over %d records; split it", path, maxRows)
	}
	return nil
}

func lineAt(data []byte, offset int) int {
	before := data[:min(offset, len(data))]
	return 1 + bytes.Count(before, []byte("\n"))
}

// strictJSON rewrites what only Python takes for JSON: NaN becomes null, and Infinity the text "inf".
// It also refuses nesting past maxDepth, and reports whether a record has too many values to hold.
func strictJSON(text string) (out []byte, tooMany bool, err error) {
	out = make([]byte, 0, len(text))
	var depth, values, objects int
	quoted := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quoted && c == '\\' && i+1 < len(text):
			out = append(out, c)
			i++ // the escaped character is copied below
		case c == '"':
			quoted = !quoted
		case quoted: // text is copied as it is
		case c == ',':
			values++
		case c == '{' || c == '[':
			if depth == 0 { // a new record
				values = 0
				objects = 0
			}
			objects++
			depth++
			if depth > maxDepth {
				return nil, false, fmt.Errorf("is nested over %d deep; is it the right file?", maxDepth)
			}
		case c == '}' || c == ']':
			depth--
		case strings.HasPrefix(text[i:], "NaN"):
			out = append(out, "null"...)
			i += len("NaN") - 1
			continue
		case strings.HasPrefix(text[i:], "Infinity"):
			out = bytes.TrimSuffix(out, []byte("-"))
			out = append(out, `"inf"`...)
			i += len("Infinity") - 1
			continue
		}
		out = append(out, text[i])
		tooMany = tooMany || values > maxValues || objects > maxObjects
	}
	return out, tooMany, nil
}
