package plan

import (
	"maps"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/results"
	"infercard/internal/slo"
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

// Terms is what the plan now says of a stored run. Zero values leave the run's own.
type Terms struct {
	Hardware   Hardware
	SLO        slo.SLO
	ProfileSLO map[string]slo.SLO
	Hidden     bool
}

// TermsFor finds the run's pair or, for a run that the plan does not list, its hardware.
func (p *Plan) TermsFor(run results.Run) Terms {
	for _, pair := range p.Pairs {
		if pair.Name == run.Pair {
			terms := Terms{Hardware: pair.Hardware, SLO: pair.SLO, ProfileSLO: map[string]slo.SLO{}, Hidden: !pair.Publish}
			for _, load := range pair.Loads {
				if load.SLO != nil {
					terms.ProfileSLO[load.Name] = load.SLO
				}
			}
			return terms.pricedFor(run)
		}
	}
	return Terms{Hardware: p.hardware[run.Hardware], SLO: p.slo}.pricedFor(run)
}

// pricedFor drops a price that is for another number of GPUs than the run had.
func (t Terms) pricedFor(run results.Run) Terms {
	gpus := t.Hardware.GPUs
	if gpus == 0 && t.Hardware.GPU != "" {
		gpus = 1
	}
	if gpus > 0 && run.GPUCount != nil && *run.GPUCount != gpus {
		t.Hardware = Hardware{}
	}
	return t
}
