package judge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/results"
)

// Asking is the part of a score's sampling that can move it: each field's value, as text.
type Asking map[string]string

// Asking is how a score's questions were asked. A token limit that was
// lowered to fit the server's context counts as the planned one, unless a reply reached it.
func (s Score) Asking() Asking {
	asking := AskingOf(s.Sampling)
	plannedLimit, hasLimit := AskingOf(s.PlannedSampling)["max_tokens"]
	if hasLimit && results.OrZero(s.CutOff) == 0 {
		asking["max_tokens"] = plannedLimit
	}
	return asking
}

// AskingOf reads a stored sampling. Servers take the same request in different forms, and these come out equal.
func AskingOf(sampling string) Asking {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(sampling), &fields) // what is not recorded has no fields
	asking := Asking{}
	for name, value := range fields {
		if name == "max_completion_tokens" {
			name = "max_tokens"
		}
		asking[name] = strings.Trim(string(value), `"`)
	}
	delete(asking, "seed") // another seed is another draw of the same thing
	if asking["top_p"] == "1" {
		delete(asking, "top_p") // it cuts nothing off
	}
	return asking
}

// String is equal for equal askings: "max_tokens 4096, temperature 0".
func (a Asking) String() string { return a.Unlike(nil) }

// Unlike gives a's value of each field in which the two differ, or is empty.
func (a Asking) Unlike(other Asking) string {
	inEither := Asking{}
	maps.Copy(inEither, a)
	maps.Copy(inEither, other)
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(inEither)) {
		if a[name] != other[name] {
			parts = append(parts, fmt.Sprint(name, " ", cmp.Or(a[name], "not set")))
		}
	}
	return strings.Join(parts, ", ")
}
