package summary

import (
	"math"
	"slices"

	"infercard/internal/results"
)

// pooledFrom is the method version whose repeats are pooled. Earlier ones are judged on their medians, as they were.
const pooledFrom = 3

// lateShares are the shares of samples that lie above each stored percentile.
var lateShares = []float64{0.5, 0.1, 0.05, 0.01}

func percentilesOf(l *results.Latency) []**float64 {
	return []**float64{&l.P50, &l.P90, &l.P95, &l.P99}
}

// poolLatencies gives a merged level the percentiles of all of its repeats' requests. With medians, two lucky
// repeats would hide a stall that the third had seen.
func poolLatencies(merged *results.Figures, repeats []results.Level) {
	delays := func(f *results.Figures) []*results.Latency {
		return []*results.Latency{&f.TTFT, &f.ITL, &f.TPOT, &f.E2E}
	}
	for d, into := range delays(merged) {
		var pool []spread
		for i := range repeats {
			if s, isKnown := spreadOf(delays(&repeats[i].Figures)[d], repeats[i].Requests); isKnown {
				pool = append(pool, s)
			}
		}
		if len(pool) < len(repeats) {
			continue
		}
		for rank, percentile := range percentilesOf(into) {
			*percentile = new(pooledPercentile(pool, rank))
		}
	}
}

// A spread is one repeat's percentiles of a delay, and its weight.
type spread struct {
	percentiles []float64
	requests    float64
}

func spreadOf(l *results.Latency, requests *int) (s spread, isKnown bool) {
	for _, percentile := range percentilesOf(l) {
		if *percentile == nil {
			return s, false
		}
		s.percentiles = append(s.percentiles, **percentile)
	}
	s.requests = float64(results.OrZero(requests))
	return s, s.requests > 0
}

// shareAbove takes the samples to lie evenly between the stored percentiles, and as densely beyond them.
func (s spread) shareAbove(ms float64) float64 {
	upper := 1
	for upper < len(lateShares)-1 && s.percentiles[upper] <= ms {
		upper++
	}
	from, to := s.percentiles[upper-1], s.percentiles[upper]
	switch {
	case from == to && ms < from:
		return 1
	case from == to:
		return 0
	}
	share := lateShares[upper-1] + (lateShares[upper]-lateShares[upper-1])*(ms-from)/(to-from)
	return min(max(share, 0), 1)
}

// pooledPercentile lies between the least and the greatest of the repeats' own.
func pooledPercentile(pool []spread, rank int) float64 {
	var own []float64
	var requests float64
	for _, s := range pool {
		own = append(own, s.percentiles[rank])
		requests += s.requests
	}
	low, high := slices.Min(own), slices.Max(own)
	const halvings = 40
	for range halvings {
		middle := (low + high) / 2
		var above float64
		for _, s := range pool {
			above += s.requests * s.shareAbove(middle)
		}
		if above > lateShares[rank]*requests {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Round(1000*high) / 1000 // times are kept in microseconds
}
