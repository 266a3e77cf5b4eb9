package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// readDocuments visits the one JSON value of a file, or each of several.
func readDocuments(path, text string, visit func(place string, doc node) error) error {
	data, tooMany, err := strictJSON(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	isOneValue := gjson.Valid(data)
	if isOneValue && gjson.Parse(data).IsArray() {
		return fmt.Errorf("%s: %w: it is a list, where every tool writes an object", path, errNoReport)
	}
	if tooMany {
		const message = "%s: holds over %d values or %d objects and lists; save it without each request's details"
		return fmt.Errorf(message, path, maxValues, maxObjects)
	}
	if isOneValue {
		return visit(path, nodeOf(gjson.Parse(data)))
	}
	decoder := json.NewDecoder(strings.NewReader(data))
	for n := 1; n <= maxRows; n++ {
		start := decoder.InputOffset()
		err := decoder.Decode(&skipped{})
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
		err = visit(place, nodeOf(gjson.Parse(data[start:decoder.InputOffset()])))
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

// skipped lets a decoder find a value's end, or its mistake, and keep nothing of it.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func lineAt(data string, offset int) int {
	before := data[:min(offset, len(data))]
	return 1 + strings.Count(before, "\n")
}

// strictJSON rewrites what only Python takes for JSON: NaN becomes null, and Infinity the text "inf".
// It also refuses nesting past maxDepth and an object past maxKeys, and reports whether a record has too many values.
func strictJSON(text string) (strict string, tooMany bool, err error) {
	var out strings.Builder
	out.Grow(len(text))
	var keys [maxDepth + 1]int // of the object that is open at each depth
	var depth, values, objects int
	quoted := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quoted && c == '\\' && i+1 < len(text):
			out.WriteByte(c)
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
				return "", false, fmt.Errorf("is nested over %d deep; is it the right file?", maxDepth)
			}
			keys[depth] = 0
		case c == '}' || c == ']':
			depth = max(0, depth-1)
		case c == ':':
			keys[depth]++
			if keys[depth] > maxKeys {
				return "", false, fmt.Errorf("%w: it has an object of over %d keys", errNoReport, maxKeys)
			}
		case strings.HasPrefix(text[i:], "NaN"):
			out.WriteString("null")
			i += len("NaN") - 1
			continue
		case strings.HasPrefix(text[i:], "-Infinity"):
			continue
		case strings.HasPrefix(text[i:], "Infinity"):
			out.WriteString(`"inf"`)
			i += len("Infinity") - 1
			continue
		}
		out.WriteByte(text[i])
		tooMany = tooMany || values > maxValues || objects > maxObjects
	}
	return out.String(), tooMany, nil
}
