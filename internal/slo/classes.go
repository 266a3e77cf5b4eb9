package slo

import (
	"slices"

	"infercard/internal/results"
)

// Class is the class of a mix that the limit holds for. It is empty for a limit on all requests.
func (l Limit) Class() string {
	class, _ := results.SplitClass(l.Figure)
	return class
}

// bareFigure is without the class.
func (l Limit) bareFigure() string {
	_, figure := results.SplitClass(l.Figure)
	return figure
}

// Of gives one class's limits, as they would stand for a profile of its own. The class "" has those on all requests.
func (s SLO) Of(class string) (own SLO) {
	for _, limit := range s {
		if limit.Class() == class {
			own = append(own, Limit{Figure: limit.bareFigure(), Max: limit.Max})
		}
	}
	return own
}

// In undoes Of.
func (s SLO) In(class string) (qualified SLO) {
	for _, limit := range s {
		qualified = append(qualified, Limit{Figure: results.InClass(class, limit.Figure), Max: limit.Max})
	}
	return qualified
}

// Classes lists those that have limits.
func (s SLO) Classes() (classes []string) {
	for _, limit := range s {
		classes = append(classes, limit.Class())
	}
	return slices.Compact(classes)
}

// ofClasses leaves out the limits on all requests.
func (s SLO) ofClasses() SLO {
	return slices.DeleteFunc(slices.Clone(s), func(l Limit) bool { return l.Class() == "" })
}

// inAnyClass reports whether something holds for a level or, in a mix, for one of its classes.
func inAnyClass(f results.Figures, holds func(results.Figures) bool) bool {
	return holds(f) || slices.ContainsFunc(f.Classes, func(c results.Class) bool { return holds(c.Figures) })
}
