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
	var priced []contender
	for _, i := range w.ranking.Order {
		c := contender{scriptRow: w.Rows[i], standing: w.ranking.Standings[i]}
		if !isUnranked(c) && c.standing.PerKRequest > 0 {
			priced = append(priced, c)
		}
	}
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
