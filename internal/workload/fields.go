package workload

import (
	"encoding/json"
	"slices"
	"strings"

	"infercard/internal/dataset"
)

// fields reads a record or a turn, and remembers what was used, so that the rest can be reported.
type fields struct {
	row   dataset.Row
	taken []string
	// isBody marks a request's body, of which every field was sent.
	isBody bool
}

func newFields(row dataset.Row) *fields { return &fields{row: row} }

// take returns the first of the named fields that is there.
func (f *fields) take(names ...string) (value any, found bool) {
	for _, name := range names {
		value, found = f.row.Value(name)
		if found {
			f.taken = append(f.taken, name)
			break
		}
	}
	return value, found
}

func (f *fields) takeText(names ...string) string {
	value, _ := f.take(names...)
	return dataset.AsText(value)
}

// takeFilled returns those of the named fields that hold something, or nil.
func (f *fields) takeFilled(names []string) (filled map[string]any) {
	for name, value := range f.row.Fields {
		name = dataset.Fold(name)
		if !slices.Contains(names, name) || isEmpty(value) {
			continue
		}
		if filled == nil {
			filled = map[string]any{}
		}
		filled[name] = value
		f.taken = append(f.taken, name)
	}
	return filled
}

// peek returns a field, and does not count it as used.
func (f *fields) peek(name string) any {
	value, _ := f.row.Value(name)
	return value
}

// rest names the fields that hold something, and were not taken.
func (f *fields) rest() (names []string) {
	for name, value := range f.row.Fields {
		if !isEmpty(value) && !slices.Contains(f.taken, dataset.Fold(name)) {
			names = append(names, name)
		}
	}
	return names
}

func isEmpty(value any) bool {
	list, isList := value.([]any)
	return value == nil || value == "" || isList && len(list) == 0
}

// decoded reads the JSON that a text holds, which is how a table keeps a list. Any other value stays as it is.
func decoded(value any) any {
	text, isText := value.(string)
	if !isText || !json.Valid([]byte(text)) {
		return value
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var inner any
	_ = decoder.Decode(&inner) // it is valid
	return inner
}
