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

// has reports whether none of the dotted paths is null.
func (n node) has(paths ...string) bool {
	for _, path := range paths {
		if n.at(path).value == nil {
			return false
		}
	}
	return true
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
	values, isList := n.value.([]any)
	if !isList {
		return n
	}
	if len(values) == 0 {
		return node{}
	}
	return node{values[0]}
}

func (n node) text() string {
	text, _ := n.value.(string)
	return text
}

// number also reads one that is written as text.
func (n node) number() *float64 {
	if number, ok := n.value.(float64); ok {
		return &number
	}
	number, err := strconv.ParseFloat(n.text(), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil
	}
	return &number
}

func (n node) numberOrZero() float64 { return results.OrZero(n.number()) }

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

func (n node) countOrZero() int { return results.OrZero(n.count()) }

// maxUnixSeconds is in the year 5138, so a larger number is in some other unit.
const maxUnixSeconds = 1e11

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly, "20060102-150405"}

// time reads Unix seconds or text. A time with no zone is taken for UTC.
func (n node) time() string {
	if seconds, ok := n.value.(float64); ok && seconds > 0 && seconds < maxUnixSeconds {
		return time.UnixMilli(int64(seconds * 1000)).UTC().Format(results.TimeLayout)
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, n.text()); err == nil {
			return t.UTC().Format(results.TimeLayout)
		}
	}
	return ""
}

// firstOf returns n unless it is null.
func firstOf(n, otherwise node) node {
	if n.value == nil {
		return otherwise
	}
	return n
}
