package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"infercard/internal/badinput"
)

// An entry is a named table.
type entry struct {
	name, place string
	layer
	// variants are a model's settings for one precision.
	variants []entry
	// used is set on a variant once a pair has its precision.
	used *bool
}

func find(entries []entry, name string) (entry, bool) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name })
	if i < 0 {
		return entry{}, false
	}
	return entries[i], true
}

func namesOf(entries []entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.name)
	}
	return names
}

// readEntries keeps the file's order, which is the order in which pairs run.
func (s *source) readEntries(document table, meta toml.MetaData, section string, in scope) (entries []entry) {
	if document[section] == nil {
		return nil
	}
	tables, ok := document[section].(table)
	if !ok {
		want := fmt.Sprintf("named tables, such as [%s.my-name]", section)
		s.add(s.path+": "+section, wrong(document[section], want))
		return nil
	}
	for _, key := range meta.Keys() {
		inSection := len(key) >= 2 && key[0] == section
		if !inSection || slices.Contains(namesOf(entries), key[1]) {
			continue
		}
		name := key[1]
		place := s.path + ": " + key[:2].String()
		body, isTable := tables[name].(table)
		if !isTable {
			want := fmt.Sprintf("a table; settings go under a name, as in [%s.my-name]", section)
			s.add(place, wrong(tables[name], want))
			continue
		}
		entries = append(entries, s.readEntry(name, place, body, in))
	}
	return entries
}

func (s *source) readEntry(name, place string, body table, in scope) entry {
	e := entry{name: name, place: place}
	if in == inModel {
		e.variants = s.readVariants(place, body)
	}
	e.layer = s.readLayer(place+".", body, in, namesOf(e.variants)...)
	if e.has("replay") {
		var d draft
		e.applyTo(&d)
		shared := d.profile.Replay // every pair gets this one pointer, and so the file is read once
		shared.File = s.resolve(shared.File)
		shared.Images = s.resolve(shared.Images)
	}
	if e.has("trace") {
		var d draft
		e.applyTo(&d)
		d.profile.Trace.File = s.resolve(d.profile.Trace.File)
	}
	return e
}

// readVariants takes each of a model's tables that is not a known key for a precision's.
func (s *source) readVariants(modelPlace string, model table) (variants []entry) {
	for _, name := range slices.Sorted(maps.Keys(model)) {
		body, isTable := model[name].(table)
		_, isKey := keys[name]
		if !isTable || isKey {
			continue
		}
		variant := entry{name: name, place: modelPlace + "." + name, used: new(false)}
		if looksLikeSettings(body) {
			variant.layer = s.readLayer(variant.place+".", body, inModel)
		}
		variants = append(variants, variant)
	}
	return variants
}

// looksLikeSettings tells a precision's table from a misspelt key's, which is reported once, as a whole.
func looksLikeSettings(t table) bool {
	for name := range t {
		suggestion := badinput.Suggest(name, []string{"repo", "file", "revision"})
		nearlyAKey := strings.HasPrefix(suggestion, "did you mean")
		if keys[name].allowed(inModel) || nearlyAKey {
			return true
		}
	}
	return false
}
