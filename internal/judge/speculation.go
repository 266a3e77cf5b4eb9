package judge

import (
	"slices"

	"infercard/internal/results"
)

// SpeculatedOnRandomWords reports whether a level's speed is not the one that real text would get.
func SpeculatedOnRandomWords(l results.Level) bool {
	return results.OrZero(l.Speculated) > 0 && l.WritesOnRandomWords()
}

// withSpeculation lets the run's settings say whether a level speculated, where no counter does.
func withSpeculation(stored results.Stored) results.Stored {
	if !stored.Run.IsSetToSpeculate() {
		return stored
	}
	stored.Levels = slices.Clone(stored.Levels)
	for i, level := range stored.Levels {
		if level.Speculated == nil && !level.IsEmbedding() {
			stored.Levels[i].Speculated = new(1)
		}
	}
	return stored
}
