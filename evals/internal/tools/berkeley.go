package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/results"
)

// leftOut stands among a parameter's allowed values where it need not be given.
const leftOut = ""

// Berkeley is a question of the Berkeley Function-Calling Leaderboard: the calls that it wants.
type Berkeley []wantedCall

type wantedCall struct {
	name string
	// schema is as the file declares it, and allowed lists each parameter's right values.
	schema  object
	allowed map[string][]any
}

// NewBerkeley takes a question's functions and its ground truth, both as JSON.
func NewBerkeley(functionList, groundTruth string) (wanted Berkeley, err error) {
	functions, err := functionsIn(functionList)
	if err != nil {
		return nil, err
	}
	schemas := map[string]object{}
	for _, function := range functions {
		var schema object
		_ = decode(function.Get("parameters").Raw, &schema) // one that is missing is reported below
		schemas[function.Get("name").Str] = schema
	}
	var truth []map[string]map[string][]any
	if err := decode(groundTruth, &truth); err != nil {
		return nil, errors.New(`the answer must be a list like [{"function": {"parameter": ["allowed value"]}}]`)
	}
	for _, entry := range truth {
		for name, allowed := range entry {
			if schemas[name] == nil {
				return nil, fmt.Errorf("the answer calls %s, whose parameters the question lacks; add them", name)
			}
			wanted = append(wanted, wantedCall{name: offeredName(name), schema: schemas[name], allowed: allowed})
		}
	}
	return wanted, nil
}

// Check says what is wrong with the calls. Each wanted call takes the first that fits it, as the reference does.
func (b Berkeley) Check(written []results.ToolCall) error {
	unused, err := parseCalls(written)
	if err != nil && len(b) > 0 { // where none is wanted, the reference takes a malformed call for none
		return err
	}
	if len(unused) != len(b) {
		return wrongCount(len(unused), len(b))
	}
	for _, wanted := range b {
		i, err := wanted.findIn(unused)
		if err != nil {
			return err
		}
		unused = slices.Delete(unused, i, i+1)
	}
	return nil
}

func (w wantedCall) findIn(calls []call) (int, error) {
	fault := fmt.Errorf("%s was not called", w.name)
	for i, c := range calls {
		if c.name != w.name {
			continue
		}
		err := w.check(c.arguments)
		if err == nil {
			return i, nil
		}
		fault = fmt.Errorf("%s: %w", w.name, err)
	}
	return 0, fault
}

func (w wantedCall) check(arguments object) error {
	if name := missingFrom(arguments, w.schema); name != "" {
		return fmt.Errorf("%s is missing", name)
	}
	properties, _ := w.schema["properties"].(object)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		property, isDeclared := properties[name].(object)
		allowed, isWanted := w.allowed[name]
		if !isDeclared || !isWanted {
			return fmt.Errorf("%s is not expected", name)
		}
		if !isAllowed(arguments[name], property, allowed) {
			return fmt.Errorf("%s has a wrong type or value", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.allowed)) {
		if _, isGiven := arguments[name]; !isGiven && !isAmong(leftOut, w.allowed[name]) {
			return fmt.Errorf("%s is missing", name)
		}
	}
	return nil
}

// isAllowed compares loosely where the gold has the declared type, and exactly where it has another.
func isAllowed(value any, property object, allowed []any) bool {
	declared := kindOfDeclared(property["type"])
	ofGold := kindOfFirst(allowed)
	given := kindOf(value)
	if declared == kindFloat && given == kindInteger {
		given = kindFloat
	}
	if given != declared {
		return given == ofGold && isAmong(value, allowed)
	}
	if list, isList := value.([]any); isList && !hasItemTypes(list, itemKind(property), allowed) {
		return false
	}
	if ofGold != "" && ofGold != declared {
		return isAmong(value, allowed)
	}
	return slices.ContainsFunc(allowed, func(gold any) bool { return matches(value, gold, itemKind(property)) })
}

func itemKind(property object) string {
	items, _ := property["items"].(object)
	return kindOfDeclared(items["type"])
}

// kindOfFirst is empty where nothing is allowed but to leave the value out.
func kindOfFirst(allowed []any) string {
	for _, value := range allowed {
		if value != leftOut {
			return kindOf(value)
		}
	}
	return ""
}

// hasItemTypes does not widen an integer to a float, though a parameter's own value is.
func hasItemTypes(list []any, declared string, allowed []any) bool {
	return slices.ContainsFunc(allowed, func(gold any) bool {
		goldList, isList := gold.([]any)
		ofGold := kindOfFirst(goldList)
		isStray := func(item any) bool { return kindOf(item) != declared && kindOf(item) != ofGold }
		return !isList || !slices.ContainsFunc(list, isStray)
	})
}

func matches(value, gold any, itemKind string) bool {
	switch value := value.(type) {
	case object:
		return matchesObject(value, gold)
	case []any:
		goldList, isList := gold.([]any)
		if !isList && gold != leftOut {
			return false
		}
		if itemKind == kindObject {
			return slices.EqualFunc(value, goldList, matchesObject)
		}
		return slices.EqualFunc(value, goldList, looselyEqual)
	}
	return looselyEqual(value, gold)
}

// matchesObject takes a gold that lists the allowed values of each key.
func matchesObject(value, gold any) bool {
	members, isObject := value.(object)
	allowedByKey, goldIsObject := gold.(object)
	if !isObject || !goldIsObject {
		return false
	}
	for name, member := range members {
		allowed, _ := allowedByKey[name].([]any)
		if !slices.ContainsFunc(allowed, func(one any) bool { return looselyEqual(member, one) }) {
			return false
		}
	}
	for name := range allowedByKey {
		allowed, _ := allowedByKey[name].([]any)
		if _, isGiven := members[name]; !isGiven && !isAmong(leftOut, allowed) {
			return false
		}
	}
	return true
}

var punctuation = strings.NewReplacer(" ", "", ",", "", ".", "", "/", "", "-", "", "_", "", "*", "", "^", "", "'", `"`)

// looselyEqual ignores a string's case, spaces and punctuation, but not those of strings further in.
func looselyEqual(a, b any) bool {
	textA, aIsText := a.(string)
	textB, bIsText := b.(string)
	if aIsText && bIsText {
		plainA := strings.ToLower(punctuation.Replace(textA))
		plainB := strings.ToLower(punctuation.Replace(textB))
		return plainA == plainB
	}
	return pythonEqual(a, b)
}

func isAmong(value any, allowed []any) bool {
	return slices.ContainsFunc(allowed, func(gold any) bool { return pythonEqual(value, gold) })
}

// pythonEqual takes true for 1, and false for 0.
func pythonEqual(a, b any) bool {
	return equalBy(func(a, b any) bool { return sameLeaf(asNumber(a), asNumber(b)) }, a, b)
}

func asNumber(value any) any {
	switch value {
	case true:
		return json.Number("1")
	case false:
		return json.Number("0")
	}
	return value
}

// missingFrom names a required property that the value lacks, or is empty.
func missingFrom(value, schema object) string {
	required, _ := schema["required"].([]any)
	for _, entry := range required {
		name := fmt.Sprint(entry)
		if _, isGiven := value[name]; !isGiven {
			return name
		}
	}
	return ""
}
