package plan

import (
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

// A Selection picks one machine's share of a plan.
type Selection struct {
	Hardware string
	Pairs    []string
	// Anywhere is for listing, which needs no machine.
	Anywhere bool
}

// Select returns the chosen pairs, skipped ones included.
func (p *Plan) Select(s Selection) ([]Pair, error) {
	var names []string
	machines := slices.Sorted(maps.Keys(p.hardware))
	for _, pair := range p.Pairs {
		names = append(names, pair.Name)
	}
	var wrong mistakes
	for _, name := range s.Pairs {
		if !slices.Contains(names, name) {
			wrong.addf("--pair", "%s has no pair %q; %s", p.Path, name, badinput.Suggest(name, names))
		}
	}
	switch {
	case s.Hardware != "" && !slices.Contains(machines, s.Hardware):
		wrong.addf("--hardware", "%s has no hardware %q; %s", p.Path, s.Hardware, badinput.Suggest(s.Hardware, machines))
	case s.Hardware == "" && len(machines) > 1 && len(s.Pairs) == 0 && !s.Anywhere:
		wrong.addf(p.Path, "lists several kinds of hardware; say which this machine is with --hardware: %s", strings.Join(machines, ", "))
	case len(p.Pairs) == 0:
		wrong.addf(p.Path, "has no pairs; add a [model.NAME] table or an [attach] entry")
	}
	chosen := slices.DeleteFunc(slices.Clone(p.Pairs), func(pair Pair) bool {
		return s.Hardware != "" && pair.Hardware.Name != s.Hardware || len(s.Pairs) > 0 && !slices.Contains(s.Pairs, pair.Name)
	})
	if len(wrong) == 0 && len(chosen) < max(1, len(slices.Compact(slices.Sorted(slices.Values(s.Pairs))))) {
		wrong.addf("--hardware", "%s does not have those pairs; see them with --dry-run", s.Hardware)
	}
	return chosen, wrong.err()
}
