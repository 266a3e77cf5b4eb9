package plan

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/badinput"
)

func (s *source) checkModelNames(place string, names []string) {
	known := namesOf(s.models)
	for _, name := range names {
		if !slices.Contains(known, name) {
			s.addf(place, "no model is named %q; %s", name, badinput.Suggest(name, known))
		}
	}
}

// checkUse reports settings that touch no pair: they were meant to, so something is misspelt.
func (s *source) checkUse() {
	for _, model := range s.models {
		for _, variant := range model.variants {
			if *variant.used {
				continue
			}
			d := s.newDraft()
			slices.Concat(s.top, model.layer).applyTo(&d)
			remedy := badinput.Suggest(variant.name, append(keysIn(inModel), d.precisions...))
			s.addf(variant.place, "is neither a key nor a precision of this model; %s", remedy)
		}
	}
	conditions := slices.Clone(s.excepts)
	for _, sweep := range s.sweeps {
		conditions = append(conditions, sweep.exception)
	}
	for _, e := range conditions {
		if !e.used {
			s.addf(e.place+".when", "matches no pair; mend or remove it")
		}
	}
}

// checkDistinct refuses two pairs of one name, and pairs that would put different labels on the same server.
func (s *source) checkDistinct(pairs []Pair) {
	const remedy = "give each its own file, repo or url, or put {model} and {precision} in the command"
	named := map[string]bool{}
	byServer := map[string]Pair{}
	for _, pair := range pairs {
		if named[pair.Name] {
			s.addf(s.path, "two pairs are named %q; rename a model, hardware or attach entry", pair.Name)
		}
		named[pair.Name] = true
		hasServer := pair.URL != "" || pair.Server.CanLaunch()
		if pair.Skip != "" || !hasServer {
			continue
		}
		identity := serverIdentity(pair)
		if other, seen := byServer[identity]; seen && !sameLabels(other, pair) {
			s.addf(s.path, "pairs %s and %s would measure the same server; %s", other.Name, pair.Name, remedy)
		}
		byServer[identity] = pair
	}
}

// serverIdentity is equal for pairs that would reach, or launch, the same server.
func serverIdentity(pair Pair) string {
	parts := []string{pair.Hardware.Name}
	if pair.URL != "" {
		parts = append(parts, pair.URL, pair.Server.ServedName, pair.Server.Repo)
	} else {
		parts = append(parts, fmt.Sprint(pair.Server.Env))
		parts = append(parts, pair.Server.Argv()...)
	}
	return strings.Join(parts, "\x00")
}

func sameLabels(a, b Pair) bool {
	return a.Server.Precision == b.Server.Precision && a.Server.Repo == b.Server.Repo
}
