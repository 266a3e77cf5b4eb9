package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"infercard/internal/dataset"
	"infercard/internal/results"
)

// readDocuments visits the one JSON value of a file, or each of several.
func readDocuments(path string, visit func(place string, doc node) error) error {
	text, err := dataset.ReadText(path, maxFileBytes)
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

// A node is a JSON value. Whatever is absent from it reads as null.
type node struct{ value any }

func (n node) key(name string) node {
	object, _ := n.value.(map[string]any)
	return node{object[name]}
}

// at returns the first of the dotted paths that is not null.
func (n node) at(paths ...string) node {
	for _, path := range paths {
		found := n
		for name := range strings.SplitSeq(path, ".") {
			found = found.key(name)
		}
		if found.value != nil {
			return found
		}
	}
	return node{}
}

func (n node) has(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return n.at(path).value == nil })
}

func (n node) keys() []string {
	object, _ := n.value.(map[string]any)
	return slices.Sorted(maps.Keys(object))
}

func (n node) list() (items []node) {
	values, _ := n.value.([]any)
	for _, value := range values {
		items = append(items, node{value})
	}
	return items
}

// first is a list's first item, or the value itself where it is no list.
func (n node) first() node {
	if values, isList := n.value.([]any); isList {
		return append(node{values}.list(), node{})[0]
	}
	return n
}

func (n node) text() string {
	text, _ := n.value.(string)
	return text
}

// number also reads one that is written as text.
func (n node) number() *float64 {
	number, ok := n.value.(float64)
	if parsed, err := strconv.ParseFloat(n.text(), 64); err == nil && !math.IsInf(parsed, 0) && !math.IsNaN(parsed) {
		number, ok = parsed, true
	}
	if !ok {
		return nil
	}
	return &number
}

func (n node) times(factor float64) *float64 {
	if number := n.number(); number != nil {
		return new(*number * factor)
	}
	return nil
}

// maxCount is the largest whole number that a float holds exactly.
const maxCount = 1 << 53

func (n node) count() *int {
	if number := n.number(); number != nil && math.Abs(*number) <= maxCount {
		return new(int(math.Round(*number)))
	}
	return nil
}

// time reads Unix seconds or text. A time with no zone is taken for UTC.
func (n node) time() string {
	if seconds, ok := n.value.(float64); ok && seconds > 0 && seconds < 1e11 {
		return time.UnixMilli(int64(seconds * 1000)).UTC().Format(results.TimeLayout)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly, "20060102-150405"} {
		if t, err := time.Parse(layout, n.text()); err == nil {
			return t.UTC().Format(results.TimeLayout)
		}
	}
	return ""
}

// digest stands for values that must be told apart, and must not be published.
func digest(nodes ...node) string {
	var text []byte
	for _, n := range nodes {
		text = fmt.Appendln(text, dataset.AsText(n.value))
	}
	return results.Checksum(text)[:12]
}

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}

func quotient(over, under *float64) *float64 {
	if over == nil || orZero(under) <= 0 {
		return nil
	}
	return new(*over / *under)
}

// latency reads a distribution by the names that all the tools give its figures.
func latency(figure func(name string) *float64, mean string) results.Latency {
	return results.Latency{P50: figure("p50"), P90: figure("p90"), P95: figure("p95"), P99: figure("p99"), Mean: figure(mean)}
}

func toolName(name string, version node) string {
	return strings.TrimSpace(name + " " + version.text())
}

func firstOf(n, otherwise node) node {
	if n.value == nil {
		return otherwise
	}
	return n
}
