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

func (s Selection) picks(pair Pair) bool {
	onHardware := s.Hardware == "" || pair.Hardware.Name == s.Hardware
	named := len(s.Pairs) == 0 || slices.Contains(s.Pairs, pair.Name)
	return onHardware && named
}

// Select returns the chosen pairs, skipped ones included.
func (p *Plan) Select(s Selection) ([]Pair, error) {
	found := p.checkSelection(s)
	chosen := slices.DeleteFunc(slices.Clone(p.Pairs), func(pair Pair) bool { return !s.picks(pair) })
	asked := slices.Compact(slices.Sorted(slices.Values(s.Pairs)))
	tooFew := len(chosen) == 0 || len(chosen) < len(asked)
	if len(found) == 0 && tooFew {
		found.addf("--hardware", "%s does not have those pairs; see them with --dry-run", s.Hardware)
	}
	return chosen, found.err()
}

func (p *Plan) checkSelection(s Selection) (found mistakes) {
	var names []string
	for _, pair := range p.Pairs {
		names = append(names, pair.Name)
	}
	for _, name := range s.Pairs {
		if !slices.Contains(names, name) {
			found.addf("--pair", "%s has no pair %q; %s", p.Path, name, badinput.Suggest(name, names))
		}
	}
	machines := slices.Sorted(maps.Keys(p.hardware))
	choosesNothing := s.Hardware == "" && len(s.Pairs) == 0 && !s.Anywhere
	switch {
	case s.Hardware != "" && !slices.Contains(machines, s.Hardware):
		remedy := badinput.Suggest(s.Hardware, machines)
		found.addf("--hardware", "%s has no hardware %q; %s", p.Path, s.Hardware, remedy)
	case choosesNothing && len(machines) > 1:
		choices := strings.Join(machines, ", ")
		found.addf(p.Path, "lists several kinds of hardware; say which this machine is with --hardware: %s", choices)
	case len(p.Pairs) == 0:
		found.addf(p.Path, "has no pairs; add a [model.NAME] table or an [attach] entry")
	}
	return found
}
