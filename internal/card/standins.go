package card

import (
	"maps"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// WithStandIns judges again the profiles that lack their SLO's figures, by those that they have, and says so.
// A leaderboard does the same, so the card that its row opens agrees with it.
func (c Card) WithStandIns(stored results.Stored, terms judge.Terms) Card {
	moved := map[string]slo.SLO{}
	notes := map[int]string{}
	for i, p := range c.Profiles {
		standIns := c.StandIns(p)
		if note := judge.DescribeStandIns(p.Limits, standIns); note != "" {
			moved[p.Name] = p.Limits.With(standIns)
			notes[i] = note
		}
	}
	if len(moved) == 0 {
		return c
	}
	ownLimits := terms.ProfileSLO
	terms.ProfileSLO = map[string]slo.SLO{}
	maps.Copy(terms.ProfileSLO, ownLimits)
	maps.Copy(terms.ProfileSLO, moved)
	again := Of(stored, terms, c.engine)
	again.Machine = c.Machine
	for i, note := range notes {
		again.Explained[i].Notes = append([]string{note}, again.Explained[i].Notes...)
	}
	return again
}
