package plan

import (
	"fmt"
	"maps"
	"slices"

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

// matches takes the pair's name for each of the three, and notes that it was of use.
func (e *exception) matches(pair map[string]string) bool {
	for axis, names := range e.when {
		if !slices.Contains(names, pair[axis]) {
			return false
		}
	}
	e.used = true
	return true
}

// tablesIn reads [[section]] tables, written either way.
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
	before := len(s.mistakes)
	var err error
	if body["when"] == nil {
		s.addf(place, `needs when, such as when = { hardware = "l40s" }`)
	} else if e.when, err = tableOf(listOf(text))(body["when"]); err != nil {
		s.add(place+".when", err)
	}
	defined := map[string][]string{"model": namesOf(s.models), "hardware": namesOf(s.hardware), "precision": nil}
	for _, axis := range slices.Sorted(maps.Keys(e.when)) {
		known, ok := defined[axis]
		if !ok {
			s.addf(place+".when."+axis, "unknown key; %s", badinput.Suggest(axis, slices.Collect(maps.Keys(defined))))
			continue
		}
		for i, name := range e.when[axis] {
			if axis == "precision" {
				e.when[axis][i], _ = lowerText(name) // it is text already
			} else if !slices.Contains(known, name) {
				s.addf(place+".when."+axis, "no %s is named %q; %s", axis, name, badinput.Suggest(name, known))
			}
		}
	}
	e.used = len(s.mistakes) > before // so that it is not reported a second time
	return e
}
