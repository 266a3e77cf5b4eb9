package render

import (
	"cmp"
	"slices"
	"strings"

	"infercard/internal/judge"
)

// theme/static/breakeven.js repeats this file, and adds the reader's own API and average load.

// breakEvens sets each model's cheapest machine against its cheapest API. Providers write a name in their own case.
func (w answerer) breakEvens() []string {
	var priced []contender
	for _, i := range w.ranking.Order {
		c := contender{scriptRow: w.Rows[i], standing: w.ranking.Standings[i]}
		if !isUnranked(c) && c.standing.PerKRequest > 0 {
			priced = append(priced, c)
		}
	}
	slices.SortStableFunc(priced, func(a, b contender) int {
		return cmp.Compare(a.standing.PerKRequest, b.standing.PerKRequest)
	})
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
			ofAPI := priced[api].standing.PerKRequest
			found := judge.NewBreakEven(machine.standing.Price, machine.level().RequestS, ofAPI)
			sentences = append(sentences, machine.Model+": "+found.InWords(machine.Name, priced[api].Name))
		}
	}
	return sentences
}
