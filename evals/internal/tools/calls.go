package tools

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"infercard/internal/results"
)

// A call is one whose arguments are a JSON object.
type call struct {
	name      string
	arguments object
}

func parseCalls(written []results.ToolCall) (calls []call, err error) {
	for _, w := range written {
		c := call{name: w.Name}
		err := decode(w.Arguments, &c.arguments)
		if err != nil || c.arguments == nil {
			return nil, fmt.Errorf("the arguments of %s are not a JSON object", w.Name)
		}
		calls = append(calls, c)
	}
	return calls, nil
}

var errNotCalls = errors.New(`tool calls must be a list like [{"name": "search", "arguments": {"city": "Oslo"}}]`)

// ReadCalls takes calls as files hold them: a list or a single one, bare or under "function",
// and with arguments as an object or as its text.
func ReadCalls(text string) (calls []results.ToolCall, err error) {
	if text != "" && !gjson.Valid(text) {
		return nil, errNotCalls
	}
	for _, entry := range gjson.Parse(text).Array() {
		function := unwrapped(entry)
		name := function.Get("name")
		if name.Type != gjson.String {
			return nil, errNotCalls
		}
		arguments := "{}"
		if given := function.Get("arguments"); given.Exists() {
			arguments = given.String()
		}
		calls = append(calls, results.ToolCall{Name: name.Str, Arguments: arguments})
	}
	return calls, nil
}

// unwrapped returns what OpenAI's form holds under "function".
func unwrapped(entry gjson.Result) gjson.Result {
	if function := entry.Get("function"); function.IsObject() {
		return function
	}
	return entry
}

// Gold is the calls that a reply must make. With none, it must make none.
type Gold []call

// ParseGold reads a question's answer.
func ParseGold(text string) (Gold, error) {
	written, err := ReadCalls(text)
	if err != nil {
		return nil, err
	}
	return parseCalls(written)
}

// Check says how the calls differ from the gold's, in whatever order they come.
func (g Gold) Check(written []results.ToolCall) error {
	if len(written) != len(g) {
		return wrongCount(len(written), len(g))
	}
	unused, err := parseCalls(written)
	if err != nil {
		return err
	}
	for _, wanted := range g {
		i := slices.IndexFunc(unused, func(c call) bool {
			return c.name == wanted.name && equal(c.arguments, wanted.arguments)
		})
		if i < 0 {
			return fmt.Errorf("no call of %s has the right arguments", wanted.name)
		}
		unused = slices.Delete(unused, i, i+1)
	}
	return nil
}

func wrongCount(made, wanted int) error {
	return fmt.Errorf("tool calls: %d made, %d wanted", made, wanted)
}
