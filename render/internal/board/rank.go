package board

import (
	"cmp"
	"slices"
)

// An estimate is a figure of which more is better, and the range within which it was measured.
type estimate struct {
	// rankable is false for a figure that only orders the rows below the ranked ones.
	rankable         bool
	value, low, high float64
}

// A place is a rank from 1, or 0 for none.
type place struct {
	rank int
	tied bool
}

// rankEstimates returns the estimates' indexes from best to worst, and each one's place.
// One whose range overlaps that of the best of its group shares that group's rank.
func rankEstimates(estimates []estimate) (order []int, places []place) {
	order = make([]int, len(estimates))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		rankableFirst := trueFirst(estimates[a].rankable, estimates[b].rankable)
		highestFirst := cmp.Compare(estimates[b].value, estimates[a].value)
		return cmp.Or(rankableFirst, highestFirst)
	})

	places = make([]place, len(estimates))
	bestOfGroup := -1
	for position, i := range order {
		if !estimates[i].rankable {
			break
		}
		if bestOfGroup >= 0 && estimates[i].high >= estimates[bestOfGroup].low {
			places[bestOfGroup].tied = true
			places[i] = places[bestOfGroup]
		} else {
			places[i].rank = position + 1
			bestOfGroup = i
		}
	}
	return order, places
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func falseFirst(a, b bool) int { return -trueFirst(a, b) }
