package check

import (
	"math"
	"slices"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// checkClasses holds each class of a mix to its own raw rows, and to its share.
func (r *Report) checkClasses(place string, m results.Measurement) {
	parts := m.Level.Parts()
	isSame := func(part results.Part, class results.Class) bool { return part.Name == class.Name }
	if !slices.EqualFunc(parts, m.Level.Classes, isSame) {
		r.problem("%s: classes does not list those of mix", place)
		return
	}
	rowsInClasses, shares := 0, 0.0
	for i, class := range summary.ByClass(m) {
		ofClass := place + ", class " + parts[i].Name
		stored := m.Level.Classes[i].Figures
		compare(r, ofClass, stored, summary.Level(class))
		r.checkLengths(ofClass, class)
		if m.Level.LoadKind() == results.PeopleLoad {
			r.checkPausedUsers(ofClass, class)
			people := results.OrZero(class.Level.Users)
			r.checkShare(ofClass, parts[i], people, results.OrZero(m.Level.Users), len(parts))
		} else {
			if m.Level.Classes[i].People != nil {
				r.problem("%s: has people, and its users do not pause", ofClass)
			}
			sent := m.Requests.Len()
			const spreads = 4 // requests are dealt with less scatter than chance alone would give
			byChance := spreads * math.Sqrt(parts[i].Share*float64(sent))
			r.checkShare(ofClass, parts[i], class.Requests.Len(), sent, int(byChance)+spreads)
		}
		shares += parts[i].Share
		rowsInClasses += class.Requests.Len()
	}
	const rounding = 1e-4
	if m.Level.IsMix() && math.Abs(shares-1) > rounding {
		r.problem("%s: the shares of mix add up to %.3g", place, shares)
	}
	if m.Level.IsMix() && rowsInClasses != m.Requests.Len() {
		r.problem("%s: some requests are of no class of its mix", place)
	}
}

func (r *Report) checkShare(place string, part results.Part, own, all, slack int) {
	if math.Abs(float64(own)-part.Share*float64(all)) > float64(slack) {
		r.problem("%s: its share is %.3g, and the raw rows have %d of %d", place, part.Share, own, all)
	}
}
