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
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			m.add(place, part)
		}
	} else if err != nil && !slices.Contains(*m, place+": "+err.Error()) {
		*m = append(*m, place+": "+err.Error())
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
		place, value := prefix+name, entries[name]
		k, known := keys[name]
		nested, isTable := value.(table)
		switch {
		case slices.Contains(own, name):
		case name == "engine" && isTable && in&launching != 0:
			l = append(l, m.readLayer(place+".", nested, inEngine)...)
		case known && k.in&in != 0:
			apply, err := k.read(value)
			if m.add(place, err); err == nil {
				l = append(l, setting{name, place, apply})
			}
		case known && in == inEngine:
			m.addf(place, "does not belong in an engine table; if it is meant for the whole plan, move it above the first [table]")
		case known:
			m.addf(place, "does not belong here; it goes %s", k.in)
		default:
			m.addf(place, "unknown key; %s", badinput.Suggest(name, append(keysIn(in), own...)))
		}
	}
	m.checkOneLoad(l)
	return l
}

func (m *mistakes) checkOneLoad(l layer) {
	for _, s := range l {
		if s.name == "users" && l.has("rates", "arrivals") {
			m.addf(s.place, "is for a closed loop, and rates and arrivals are for an open one; keep one kind")
		}
	}
}

func keysIn(in scope) (names []string) {
	for name, k := range keys {
		if k.in&in != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (s scope) String() string {
	var places []string
	for i, place := range []string{"at the top", "in a model", "in a hardware entry", "in an [[except]]", "in an attach entry", "in a profile", "in [engine]"} {
		if s&(1<<i) != 0 {
			places = append(places, place)
		}
	}
	return strings.Join(places, " or ")
}

// Flags holds the settings given on the command line, by their keys in the plan.
type Flags map[string]any

func (m *mistakes) readFlags(flags Flags) (l layer) {
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		place := "--" + strings.ReplaceAll(name, "_", "-")
		if name == "profiles" || name == "tasks" {
			place = strings.TrimSuffix(place, "s")
		}
		apply, err := keys[name].read(flags[name])
		if m.add(place, err); err == nil {
			l = append(l, setting{name, place, apply})
		}
	}
	m.checkOneLoad(l)
	// Asking for one kind of measurement means only that kind.
	if l.has("tasks") != l.has("profiles") {
		l = append(layer{{name: "tasks", apply: func(d *draft) { d.tasks, d.profiles = []string{}, []string{} }}}, l...)
	}
	return l
}
