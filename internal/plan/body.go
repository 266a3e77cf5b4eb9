package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"infercard/internal/llm"
)

// removeKey lists, in a body table, the fields to leave out. TOML has no null, and false is a value like any other.
const removeKey = "remove"

const (
	setByPrompts = "it comes from the profile or the task"
	setByLimit   = "set a profile's output, or sampling.max_tokens"
)

// ownFields are those that a body may not touch, each with its remedy.
var ownFields = map[string]string{
	"model":                 "use the plan's key model",
	"messages":              setByPrompts,
	"prompt":                setByPrompts,
	"input":                 setByPrompts,
	"stream":                "replies are always streamed",
	"n":                     "a request is measured as one reply",
	llm.MaxTokens:           setByLimit,
	llm.MaxCompletionTokens: setByLimit,
	llm.IgnoreEOS:           "use the plan's key ignore_eos",
}

// body reads the changes to every request. A field that is to be left out gets nil. It never shows a value.
func body(value any) (table, error) {
	written, isTable := value.(table)
	if !isTable {
		return nil, errors.New(`needs a table, such as { service_tier = "flex", remove = ["seed"] }`)
	}
	fields := maps.Clone(written)
	delete(fields, removeKey)

	var removed []string
	var err error
	if written[removeKey] != nil {
		removed, err = setOf(text)(written[removeKey])
	}
	if err != nil {
		return nil, errors.New(`remove needs a list of fields, such as ["seed"]`)
	}
	for _, name := range removed {
		if fields[name] != nil {
			err = errors.Join(err, fmt.Errorf("%s is both set and removed; keep one", name))
		}
		fields[name] = nil
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		err = errors.Join(err, checkBodyField(name, fields[name]))
	}
	return fields, err
}

func checkBodyField(name string, value any) error {
	if remedy, isOwn := ownFields[name]; isOwn {
		return fmt.Errorf("%s cannot be changed here; %s", name, remedy)
	}
	if _, err := json.Marshal(value); err != nil {
		return fmt.Errorf("%s holds nan or inf, which JSON lacks; give a number", name)
	}
	return nil
}

// ignoreEOS is one more change to the body, so that whatever tells two bodies apart tells this too.
func ignoreEOS(value any) (change, error) {
	send, err := boolean(value)
	return func(d *draft) {
		fields := table{}
		maps.Copy(fields, d.Body)
		if send {
			delete(fields, llm.IgnoreEOS)
		} else {
			fields[llm.IgnoreEOS] = nil
		}
		d.Body = fields
	}, err
}
