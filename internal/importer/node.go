package importer

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"infercard/internal/results"
)

// A node is a JSON value. The zero node is null, and so is whatever is absent from one.
type node struct{ value any }

// A list or an object stays text until it is read, since decoded it takes tens of times its size.
type (
	jsonList   string
	jsonObject struct {
		text    string
		members map[string]node // made on first use
	}
)

// nodeOf takes JSON that strictJSON has passed, and that is valid.
func nodeOf(value gjson.Result) node {
	switch {
	case value.IsObject():
		return node{&jsonObject{text: value.Raw}}
	case value.IsArray():
		return node{jsonList(value.Raw)}
	case value.Type == gjson.String: // a copy, so that it does not keep the whole file in memory
		return node{strings.Clone(strings.ToValidUTF8(value.Str, "\ufffd"))}
	}
	return node{value.Value()}
}

func (n node) members() map[string]node {
	object, isObject := n.value.(*jsonObject)
	if !isObject {
		return nil
	}
	if object.members == nil {
		object.members = map[string]node{}
		for name, value := range gjson.Parse(object.text).ForEach {
			object.members[nodeOf(name).text()] = nodeOf(value)
		}
	}
	return object.members
}

// objectOf makes an object of texts.
func objectOf(texts map[string]string) node {
	members := map[string]node{}
	for name, text := range texts {
		members[name] = node{text}
	}
	return node{&jsonObject{members: members}}
}

// decoded gives the value as encoding/json would. One too large to decode stays text.
func (n node) decoded() any {
	const maxBytes = 1 << 20
	var text string
	switch value := n.value.(type) {
	case jsonList:
		text = string(value)
	case *jsonObject:
		text = value.text
	default:
		return value
	}
	if len(text) > maxBytes {
		return text
	}
	return gjson.Parse(text).Value()
}

func (n node) key(name string) node { return n.members()[name] }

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

func (n node) keys() []string { return slices.Sorted(maps.Keys(n.members())) }

// list yields a list's items, each with its index.
func (n node) list() iter.Seq2[int, node] {
	text, _ := n.value.(jsonList)
	return func(yield func(int, node) bool) {
		for index, item := range gjson.Parse(string(text)).ForEach {
			if !yield(int(index.Num), nodeOf(item)) {
				return
			}
		}
	}
}

func (n node) length() int {
	text, _ := n.value.(jsonList)
	return int(gjson.Get(string(text), "#").Int())
}

// first is a list's first item, or the value itself where it is no list.
func (n node) first() node {
	if text, isList := n.value.(jsonList); isList {
		return nodeOf(gjson.Get(string(text), "0"))
	}
	return n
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
