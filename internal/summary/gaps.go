package summary

import (
	"maps"
	"slices"

	"infercard/internal/results"
)

// GapBucket returns the upper bound of the bucket for a gap in microseconds.
//
// Bounds are round numbers at most 1% apart: steps of 1 from 100, of 2 from 200
// and of 5 from 500, and so on in each decade. A limit such as 50 ms is thus a
// bound itself, and rounding up never carries a gap across it.
func GapBucket(us int) int {
	scale := 1
	for us > 1000*scale {
		scale *= 10
	}
	step := scale
	switch {
	case us > 500*scale:
		step *= 5
	case us > 200*scale:
		step *= 2
	}
	return (us + step - 1) / step * step
}

// GapRows lists counts by bucket as rows, in order.
func GapRows(counts map[int]int) []results.Gap {
	rows := make([]results.Gap, 0, len(counts))
	for _, upper := range slices.Sorted(maps.Keys(counts)) {
		rows = append(rows, results.Gap{UpperUS: upper, Count: counts[upper]})
	}
	return rows
}

// gapLatency takes each gap at its bucket's upper bound.
func gapLatency(gaps []results.Gap) results.Latency {
	gaps = slices.SortedFunc(slices.Values(gaps), func(a, b results.Gap) int { return a.UpperUS - b.UpperUS })
	through, n, total := make([]int, len(gaps)), 0, 0.0
	for i, gap := range gaps {
		n += gap.Count
		through[i] = n
		total += float64(gap.Count) * millis(gap.UpperUS)
	}
	return latencyByRank(n, func(rank int) float64 {
		i, _ := slices.BinarySearch(through, rank+1)
		return millis(gaps[i].UpperUS)
	}, total)
}

func millis(us int) float64 { return float64(us) / 1000 }
