package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"infercard/internal/dataset"
)

// readDocuments visits the one JSON value of a file, or each of several.
func readDocuments(path string, visit func(place string, doc node) error) error {
	text, err := dataset.ReadText(path, maxFileMiB)
	if err != nil {
		return err
	}
	data, err := strictJSON(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	for n := 1; n <= maxRows; n++ {
		var doc node
		err := decoder.Decode(&doc.value)
		place := path
		if n > 1 {
			place = fmt.Sprintf("%s: record %d", path, n)
		}
		switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
		case errors.Is(err, io.EOF) && n == 1:
			return fmt.Errorf("%s: %w: it is empty", path, errNoReport)
		case errors.Is(err, io.EOF):
			return nil
		case broken:
			line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
			return fmt.Errorf("%s:%d: is not JSON (%w); give the file as the tool wrote it, or name a table .csv", path, line, err)
		case err != nil:
			return fmt.Errorf("%s: is cut short or damaged (%w); copy it again", place, err)
		}
		if err := visit(place, doc); n > 1 && errors.Is(err, errNoReport) {
			return fmt.Errorf("%s: is no report, unlike the records before it; remove it", place)
		} else if err != nil {
			return err
		}
	}
	if decoder.More() {
		return fmt.Errorf("%s: holds over %d records; split it", path, maxRows)
	}
	return nil
}

// strictJSON rewrites what only Python takes for JSON: NaN becomes null, and Infinity the text "inf".
func strictJSON(text string) ([]byte, error) {
	out := make([]byte, 0, len(text))
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\' && i+1 < len(text):
			out = append(out, c)
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			if depth++; depth > maxDepth {
				return nil, fmt.Errorf("is nested over %d deep; is it the right file?", maxDepth)
			}
		case c == '}' || c == ']':
			depth--
		case strings.HasPrefix(text[i:], "NaN"):
			out, i = append(out, "null"...), i+len("NaN")-1
			continue
		case strings.HasPrefix(text[i:], "Infinity"):
			out, i = append(bytes.TrimSuffix(out, []byte("-")), `"inf"`...), i+len("Infinity")-1
			continue
		}
		out = append(out, text[i])
	}
	return out, nil
}
