// Package tools writes the tools that a question offers, and checks the calls that a model makes.
package tools

import (
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strings"
)

type object = map[string]any

// The kinds of value, by JSON Schema's names.
const (
	kindString  = "string"
	kindInteger = "integer"
	kindFloat   = "number"
	kindBoolean = "boolean"
	kindList    = "array"
	kindObject  = "object"
	kindNull    = "null"
)

// decode keeps each number as it was written, since 5.0 is not an integer to every rule.
func decode(text string, out any) error {
	if !json.Valid([]byte(text)) {
		return errors.New("it is not JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(out)
}

// kindOf takes a number with a point or an exponent for a float.
func kindOf(value any) string {
	switch value := value.(type) {
	case string:
		return kindString
	case bool:
		return kindBoolean
	case []any:
		return kindList
	case object:
		return kindObject
	case json.Number:
		if strings.ContainsAny(value.String(), ".eE") {
			return kindFloat
		}
		return kindInteger
	}
	return kindNull
}

// sameNumber compares integers exactly, however long, and any other numbers as floats.
func sameNumber(a, b json.Number) bool {
	const longest = 1000
	if kindOf(a) == kindInteger && kindOf(b) == kindInteger && max(len(a), len(b)) < longest {
		wholeA, _ := new(big.Int).SetString(a.String(), 10)
		wholeB, _ := new(big.Int).SetString(b.String(), 10)
		return wholeA.Cmp(wholeB) == 0
	}
	return float(a) == float(b)
}

func float(number json.Number) float64 {
	value, _ := number.Float64() // beyond its range it is infinite
	return value
}

// equalBy compares lists and objects deeply, and all else with sameLeaf.
func equalBy(sameLeaf func(a, b any) bool, a, b any) bool {
	same := func(a, b any) bool { return equalBy(sameLeaf, a, b) }
	switch a := a.(type) {
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(a, other, same)
	case object:
		other, isObject := b.(object)
		return isObject && maps.EqualFunc(a, other, same)
	}
	return sameLeaf(a, b)
}

func sameLeaf(a, b any) bool {
	numberA, aIsNumber := a.(json.Number)
	numberB, bIsNumber := b.(json.Number)
	if aIsNumber && bIsNumber {
		return sameNumber(numberA, numberB)
	}
	return a == b
}

// equal takes 1 and 1.0 as alike.
func equal(a, b any) bool { return equalBy(sameLeaf, a, b) }
