package render

import (
	"slices"
	"strings"

	"infercard/internal/judge"
)

// theme/static/breakeven.js repeats this file, and adds the reader's own API.

// breakEvens sets each model's best-ranked machine against its best-ranked API.
// Providers write a name in their own case.
func (w answerer) breakEvens(view judge.View) []string {
	view.Batch = w.ranking.Batch
	isUnpriced := func(c contender) bool { return isUnranked(c) || c.standing.PerKRequest == 0 }
	priced := slices.DeleteFunc(contendersOf(w.Rows, w.ranking), isUnpriced)
	sentences := []string{}
	seen := map[string]bool{}
	for _, machine := range priced {
		model := strings.ToLower(machine.Model)
		if machine.Rates != nil || seen[model] {
			continue
		}
		seen[model] = true
		api := slices.IndexFunc(priced, func(c contender) bool {
			return c.Rates != nil && strings.ToLower(c.Model) == model
		})
		if api >= 0 {
			found := machine.BreakEven(view, priced[api].standing.PerKRequest)
			sentences = append(sentences, machine.Model+": "+found.InWords(machine.Name, priced[api].Name))
		}
	}
	return sentences
}
