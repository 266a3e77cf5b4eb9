package importer

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"infercard/internal/results"
)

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

func firstOf(n, otherwise node) node {
	if n.value == nil {
		return otherwise
	}
	return n
}
