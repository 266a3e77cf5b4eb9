package judge

import (
	"cmp"
	"slices"
	"strconv"

	"infercard/internal/figure"
)

// An estimate is a figure of which more is better, and the range within which it was measured.
type estimate struct {
	// rankable is false for a figure that only orders the rows below the ranked ones.
	rankable         bool
	value, low, high float64
}

// A Place is a rank from 1, or 0 for none.
type Place struct {
	Rank int  `json:"rank"`
	Tied bool `json:"tied"`
}

// Label prints the place, with = where it is shared.
func (p Place) Label() string {
	switch {
	case p.Rank == 0:
		return figure.Dash
	case p.Tied:
		return "=" + strconv.Itoa(p.Rank)
	}
	return strconv.Itoa(p.Rank)
}

// rankEstimates returns the estimates' indexes from best to worst, and each one's place.
// One whose range overlaps that of the best of its group shares that group's rank.
func rankEstimates(estimates []estimate) (order []int, places []Place) {
	order = make([]int, len(estimates))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		rankableFirst := TrueFirst(estimates[a].rankable, estimates[b].rankable)
		highestFirst := cmp.Compare(estimates[b].value, estimates[a].value)
		return cmp.Or(rankableFirst, highestFirst)
	})

	places = make([]Place, len(estimates))
	bestOfGroup := -1
	for position, i := range order {
		if !estimates[i].rankable {
			break
		}
		if bestOfGroup >= 0 && estimates[i].high >= estimates[bestOfGroup].low {
			places[bestOfGroup].Tied = true
			places[i] = places[bestOfGroup]
		} else {
			places[i].Rank = position + 1
			bestOfGroup = i
		}
	}
	return order, places
}

// TrueFirst orders two flags for a sort.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
