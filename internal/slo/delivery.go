package slo

import (
	"math"

	"infercard/internal/results"
)

const (
	// packedAbove is the tokens a chunk above which chunk gaps stop being token gaps.
	packedAbove = 1.1
	// BunchedFrom is the share of gaps that are next to nothing, from which their median means nothing.
	BunchedFrom = 0.4
	// bunchedMedianMS tells a bunched level that has no bunched_share: an imported one, or one of method version 1.
	bunchedMedianMS = 0.1
	// lengthTolerance is how far replies may be from the length asked for, and still rank.
	lengthTolerance = 0.1
)

// Packed reports whether the server counted several tokens for each chunk.
func Packed(f results.Figures) bool {
	return f.TokensPerChunk != nil && *f.TokensPerChunk > packedAbove
}

// Bunched reports whether chunks were held back, and arrived several at a time.
func Bunched(f results.Figures) bool {
	if f.BunchedShare != nil {
		return *f.BunchedShare >= BunchedFrom
	}
	return f.ITL.P50 != nil && *f.ITL.P50 <= bunchedMedianMS
}

// ComeTogether reports whether chunks arrived several at a time, often enough to move their gaps as packing does.
func ComeTogether(f results.Figures) bool {
	return Bunched(f) || 1/(1-results.OrZero(f.BunchedShare)) > packedAbove
}

// GapsMislead reports whether the gaps between chunks are not those between tokens, so that TPOT stands in.
func GapsMislead(f results.Figures) bool { return Packed(f) || ComeTogether(f) }

// TextIsPacked reports whether the chunks' own text shows several tokens in each.
func TextIsPacked(f results.Figures) bool { return results.OrZero(f.WordsPerChunk) > packedAbove }

// OffLength reports whether the replies were so far from the length asked for that the level did other work.
func OffLength(l results.Level) bool {
	return math.Abs(results.OrNaN(l.OutputRatio)-1) > lengthTolerance
}
