package drift

import (
	"strconv"

	"infercard/internal/figure"
	"infercard/internal/stats"
)

// KLText prints a divergence.
func KLText(kl float64) string { return strconv.FormatFloat(kl, 'f', 4, 64) }

// InWords says on what two sets of replies disagree.
func (d Distance) InWords() string {
	share := figure.Percent(d.Disagreement.Value)
	if d.KL == nil {
		return sentences.Say("characters", share)
	}
	return sentences.Say("tokens", share, KLText(d.KL.Value))
}

var sentences = figure.Sentences{
	"characters": "%s of characters",
	"tokens":     "%s of tokens (KL %s)",
}

// Rules are the constants and sentences that theme/static/drift.js shares with this package.
func Rules() map[string]any {
	return map[string]any{
		"negligibleKL":  negligibleKL,
		"leastRest":     leastRest,
		"fewestPrompts": fewestPrompts,
		"normal95":      stats.Normal95,
		"sentences":     sentences,
	}
}
