package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// An exception is a layer for the pairs that its condition picks.
type exception struct {
	place string
	// when lists the names that each of model, hardware and precision may have.
	when map[string][]string
	layer
	used bool
}

// matches takes a pair's model, hardware and precision. A match marks the exception as used.
func (e *exception) matches(pair map[string]string) bool {
	for axis, names := range e.when {
		if !slices.Contains(names, pair[axis]) {
			return false
		}
	}
	e.used = true
	return true
}

// tablesIn reads a section's tables, written as [[section]] or as a list.
func (s *source) tablesIn(section string, value any) []table {
	if tables, ok := value.([]table); ok || value == nil {
		return tables
	}
	tables, err := listOf(tableOf(anything))(value)
	s.add(s.path+": "+section, err)
	return tables
}

func (s *source) readExceptions(value any) {
	for i, body := range s.tablesIn("except", value) {
		e := s.readCondition(fmt.Sprintf("%s: except[%d]", s.path, i+1), body)
		e.layer = s.readLayer(e.place+".", body, inExcept, "when")
		if e.has("precision") && e.when["precision"] != nil {
			s.addf(e.place+".precision", "cannot be set where when names a precision; use skip to drop that variant")
		}
		s.excepts = append(s.excepts, e)
	}
}

func (s *source) readCondition(place string, body table) *exception {
	e := &exception{place: place}
	mistakesBefore := len(s.mistakes)
	if body["when"] == nil {
		s.addf(place, `needs when, such as when = { hardware = "l40s" }`)
	} else {
		e.when = s.readWhen(place+".when", body["when"])
	}
	e.used = len(s.mistakes) > mistakesBefore // so that a faulty condition is not also reported as unused
	return e
}

func (s *source) readWhen(place string, value any) map[string][]string {
	when, err := tableOf(listOf(text))(value)
	s.add(place, err)
	defined := map[string][]string{"model": namesOf(s.models), "hardware": namesOf(s.hardware), "precision": nil}
	for _, axis := range slices.Sorted(maps.Keys(when)) {
		known, ok := defined[axis]
		if !ok {
			s.addf(place+"."+axis, "unknown key; %s", badinput.Suggest(axis, slices.Collect(maps.Keys(defined))))
			continue
		}
		for i, name := range when[axis] {
			if axis == "precision" {
				when[axis][i] = strings.ToLower(name)
			} else if !slices.Contains(known, name) {
				s.addf(place+"."+axis, "no %s is named %q; %s", axis, name, badinput.Suggest(name, known))
			}
		}
	}
	return when
}
