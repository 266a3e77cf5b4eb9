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
	stepsRoundedUp := (us + step - 1) / step
	return stepsRoundedUp * step
}

// GapCounts counts gaps by bucket, so its size does not grow with their number.
type GapCounts struct {
	// Among thousands of streams a map is cold in the processor's cache, so gaps go to it in batches.
	nPending int
	pending  [128]int
	counts   map[int]int
}

// Add counts a gap in microseconds.
func (g *GapCounts) Add(us int) {
	if g.nPending == len(g.pending) {
		g.countPending()
	}
	g.pending[g.nPending] = us
	g.nPending++
}

func (g *GapCounts) countPending() {
	if g.counts == nil {
		g.counts = map[int]int{}
	}
	for _, us := range g.pending[:g.nPending] {
		g.counts[GapBucket(us)]++
	}
	g.nPending = 0
}

// Merge adds another's gaps.
func (g *GapCounts) Merge(other *GapCounts) {
	for _, us := range other.pending[:other.nPending] {
		g.Add(us)
	}
	g.countPending()
	for upper, count := range other.counts {
		g.counts[upper] += count
	}
}

// Reset forgets every gap.
func (g *GapCounts) Reset() {
	g.nPending = 0
	clear(g.counts)
}

// Rows lists the buckets in order.
func (g *GapCounts) Rows() []results.Gap {
	g.countPending()
	rows := make([]results.Gap, 0, len(g.counts))
	for _, upper := range slices.Sorted(maps.Keys(g.counts)) {
		rows = append(rows, results.Gap{UpperUS: upper, Count: g.counts[upper]})
	}
	return rows
}

// gapLatency takes each gap at its bucket's upper bound.
func gapLatency(gaps []results.Gap) results.Latency {
	byBound := func(a, b results.Gap) int { return a.UpperUS - b.UpperUS }
	gaps = slices.SortedFunc(slices.Values(gaps), byBound)
	runningCounts := make([]int, len(gaps))
	n := 0
	totalMS := 0.0
	for i, gap := range gaps {
		n += gap.Count
		runningCounts[i] = n
		totalMS += float64(gap.Count) * millis(gap.UpperUS)
	}
	gapAt := func(rank int) float64 {
		bucket, _ := slices.BinarySearch(runningCounts, rank+1)
		return millis(gaps[bucket].UpperUS)
	}
	return latencyByRank(n, gapAt, totalMS)
}

func millis(us int) float64 { return float64(us) / 1000 }
