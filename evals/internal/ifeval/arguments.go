package ifeval

import (
	"encoding/json"
	"fmt"
	"math"
)

// arguments reads one instruction's kwargs, and keeps the first fault. Where lm-eval
// replaces a missing or odd argument with a random one, this refuses it.
type arguments struct {
	values map[string]any
	err    error
}

func (a *arguments) reject(name, want string) {
	if a.err != nil {
		return
	}
	value := a.values[name]
	if value == nil {
		a.err = fmt.Errorf("kwargs lacks %s; give %s", name, want)
		return
	}
	a.err = fmt.Errorf("%s in kwargs is %.60q; give %s", name, fmt.Sprint(value), want)
}

// text returns an argument without the space around it.
func (a *arguments) text(name string) string {
	text, _ := a.values[name].(string)
	if isBlank(text) {
		a.reject(name, "some text")
	}
	return trim(text)
}

func (a *arguments) words(name string) []string {
	list, _ := a.values[name].([]any)
	var words []string
	for _, value := range list {
		if word, _ := value.(string); !isBlank(word) {
			words = append(words, word)
		}
	}
	if len(words) == 0 || len(words) < len(list) {
		a.reject(name, "a list of words")
	}
	return words
}

// count accepts 3.0 for 3, as a column with nulls is often saved that way.
func (a *arguments) count(name string) int {
	number, _ := a.values[name].(json.Number)
	n, err := number.Float64()
	isCount := 0 <= n && n <= math.MaxInt32 && n == math.Trunc(n)
	if err != nil || !isCount {
		a.reject(name, "a whole number, 0 or more")
		return 0
	}
	return int(n)
}

// A limit is a threshold, and the side of it on which a count must lie.
type limit struct {
	threshold int
	atLeast   bool
}

func (l limit) allows(n int) bool {
	if l.atLeast {
		return n >= l.threshold
	}
	return n < l.threshold
}

func (a *arguments) limit(threshold, relation string) limit {
	l := limit{threshold: a.count(threshold), atLeast: a.values[relation] == "at least"}
	if !l.atLeast && a.values[relation] != "less than" {
		a.reject(relation, `"at least" or "less than"`)
	}
	return l
}
