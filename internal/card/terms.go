package card

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/judge"
)

// TermsUnlike says in which price and limits two cards of one run differ, such as "price $6.00/h, not $2.50/h".
func (c Card) TermsUnlike(other Card) (differences []string) {
	if !reflect.DeepEqual(judge.PriceOf(c.Run), judge.PriceOf(other.Run)) {
		own, others := cmp.Or(c.Price(), figure.Dash), cmp.Or(other.Price(), figure.Dash)
		differences = append(differences, fmt.Sprintf("price %s, not %s", own, others))
	}
	for i, profile := range c.Profiles {
		own, others := profile.Limits.String(), other.Profiles[i].Limits.String()
		difference := fmt.Sprintf("SLO %s, not %s", own, others)
		if own != others && !slices.Contains(differences, difference) {
			differences = append(differences, difference)
		}
	}
	return differences
}
