package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// A layer is the settings of one table. Later layers override earlier ones.
type layer []setting

type setting struct {
	name  string
	place string // as FILE: KEY, or a flag
	apply change
}

func (l layer) applyTo(d *draft) {
	for _, s := range l {
		s.apply(d)
	}
}

func (l layer) has(names ...string) bool {
	return slices.ContainsFunc(l, func(s setting) bool { return slices.Contains(names, s.name) })
}

func (l layer) without(names ...string) layer {
	return slices.DeleteFunc(slices.Clone(l), func(s setting) bool { return slices.Contains(names, s.name) })
}

// mistakes gathers what is wrong with a plan, each thing once.
type mistakes []string

func (m *mistakes) add(place string, err error) {
	if err == nil {
		return
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			m.add(place, part)
		}
		return
	}
	line := place + ": " + err.Error()
	if !slices.Contains(*m, line) {
		*m = append(*m, line)
	}
}

func (m *mistakes) addf(place, format string, args ...any) { m.add(place, fmt.Errorf(format, args...)) }

func (m mistakes) err() error {
	if len(m) == 0 {
		return nil
	}
	return badinput.Mark(errors.New(strings.Join(m, "\n")))
}

// readLayer reads a table's settings. prefix leads each key's place; own names
// the keys that the caller reads by itself.
func (m *mistakes) readLayer(prefix string, entries table, in scope, own ...string) (l layer) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		place := prefix + name
		value := entries[name]
		k, known := keys[name]
		nested, isTable := value.(table)
		switch {
		case slices.Contains(own, name):
		case name == "engine" && isTable && in&launching != 0:
			l = append(l, m.readLayer(place+".", nested, inEngine)...)
		case known && k.allowed(in):
			l = append(l, m.readSetting(name, place, value)...)
		case known && in == inEngine:
			const remedy = "if it is meant for the whole plan, move it above the first [table]"
			m.addf(place, "does not belong in an engine table; %s", remedy)
		case known:
			m.addf(place, "does not belong here; it goes %s", k.in)
		default:
			m.addf(place, "unknown key; %s", badinput.Suggest(name, append(keysIn(in), own...)))
		}
	}
	m.checkOneKindOfLoad(l)
	return l
}

// readSetting returns a layer of one setting, or an empty layer after a mistake.
func (m *mistakes) readSetting(name, place string, value any) layer {
	apply, err := keys[name].read(value)
	if err != nil {
		m.add(place, err)
		return nil
	}
	return layer{{name: name, place: place, apply: apply}}
}

func (m *mistakes) checkOneKindOfLoad(l layer) {
	for _, s := range l {
		if s.name == "users" && l.has("rates", "arrivals") {
			m.addf(s.place, "is for a closed loop, and rates and arrivals are for an open one; keep one kind")
		}
	}
}

func keysIn(in scope) (names []string) {
	for name, k := range keys {
		if k.allowed(in) {
			names = append(names, name)
		}
	}
	return names
}

var scopeNames = []struct {
	scope scope
	name  string
}{
	{inTop, "at the top"},
	{inModel, "in a model"},
	{inHardware, "in a hardware entry"},
	{inExcept, "in an [[except]]"},
	{inAttach, "in an attach entry"},
	{inProfile, "in a profile"},
	{inEngine, "in [engine]"},
}

func (s scope) String() string {
	var places []string
	for _, place := range scopeNames {
		if s&place.scope != 0 {
			places = append(places, place.name)
		}
	}
	return strings.Join(places, " or ")
}

// Flags holds the settings given on the command line, by their keys in the plan.
type Flags map[string]any

func (m *mistakes) readFlags(flags Flags) (l layer) {
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		place := "--" + strings.ReplaceAll(name, "_", "-")
		if name == "profiles" || name == "tasks" || name == "labels" {
			place = strings.TrimSuffix(place, "s")
		}
		l = append(l, m.readSetting(name, place, flags[name])...)
	}
	m.checkOneKindOfLoad(l)
	if l.has("trace") && !l.has("profiles") {
		l = append(l, m.readSetting("profiles", "--trace", "trace")...)
	}
	// Asking for one kind of measurement means only that kind.
	if l.has("tasks") != l.has("profiles") {
		forgetBoth := func(d *draft) {
			d.taskNames = []string{}
			d.profileNames = []string{}
		}
		l = append(layer{{name: "tasks", apply: forgetBoth}}, l...)
	}
	return l
}
