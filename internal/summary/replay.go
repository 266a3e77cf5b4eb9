package summary

import (
	"cmp"
	"math"
	"slices"

	"infercard/internal/results"
)

// fewestForASpread is how many replies it takes to trust their own spread.
const fewestForASpread = 10

// measureReplay adds what a replay's prompts share, and how surely the length of its replies is known.
func measureReplay(f *results.Figures, m results.Measurement) {
	isReplay := func(c results.Class) bool { return c.Replayed != "" }
	if m.Level.IsEmbedding() || m.Level.Replayed == "" && !slices.ContainsFunc(m.Level.Classes, isReplay) {
		return
	}
	if !m.Level.LoadKind().UsesCache {
		all := hitsOf(m.Requests.All)
		f.CachedShare = cmp.Or(all.cachedShare(), f.CacheHitRate)
		f.IdealShare = all.ideal.value()
	}
	var squares mean
	endByThemselves := false
	for r := range m.Requests.All {
		if timed(r) && r.OutputTokens != nil {
			squares.add(math.Pow(float64(*r.OutputTokens)-*f.OutputTokensMean, 2))
			endByThemselves = endByThemselves || r.AskedOutput == nil
		}
	}
	if !endByThemselves {
		return
	}
	spread := math.Sqrt(*squares.value())
	if squares.n < fewestForASpread {
		spread = max(spread, *f.OutputTokensMean/2)
	}
	f.OutputTokensError = new(spread / math.Sqrt(squares.n))
}
