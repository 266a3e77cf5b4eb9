package render

import (
	"encoding/json"
	"fmt"

	"infercard/internal/compare"
	"infercard/internal/drift"
	"infercard/internal/figure"
	"infercard/internal/judge"
)

// rulesScript defines the constants and sentences that the theme's scripts share with Go.
func rulesScript() []byte {
	rules := map[string]any{
		"figure": map[string]any{
			"wholeFrom":       figure.WholeFrom,
			"oneCent":         figure.OneCent,
			"roundsToADollar": figure.RoundsToADollar,
		},
		"judge": map[string]any{
			"hoursAMonth":          judge.HoursAMonth,
			"roundingSlack":        judge.RoundingSlack,
			"rateGap":              judge.RateGap,
			"enoughRequests":       judge.EnoughRequests,
			"enoughForPercentiles": judge.EnoughForPercentiles,
			"fewQuestions":         judge.FewQuestions,
			"fewSamples":           judge.FewSamplesCode,
			"breakEven":            judge.BreakEvenSentences,
		},
		"answer":  map[string]any{"fewModels": fewModels, "sentences": answerSentences},
		"compare": compare.Rules(),
		"drift":   drift.Rules(),
	}
	encoded, _ := json.Marshal(rules) // they are numbers and text
	return fmt.Appendf(nil, "const rules = %s;\n", encoded)
}
