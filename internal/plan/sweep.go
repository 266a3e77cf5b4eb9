package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"infercard/internal/engine"
)

const maxSweepRuns = 256

// A sweep adds a pair for each combination of some engine arguments' values.
type sweep struct {
	*exception
	combinations []combination
	// goal is empty where every combination is to be measured in full.
	goal string
}

// What a sweep can be tuned for. Each is within the SLO.
const (
	GoalUsers      = "users"
	GoalCost       = "cost"
	GoalThroughput = "throughput"
)

// A Tuning is a sweep that has a goal, for one pair. It is decided on the first profile.
type Tuning struct {
	Goal string
	// Defaults is the pair's own server, with the sweep's profiles.
	Defaults   Pair
	Candidates []Pair
}

// A combination is one value for each swept argument. suffix is what it adds to the pair's name.
type combination struct {
	suffix string
	args   table
}

func (s *source) readSweeps(value any) {
	const example = "{ max-num-seqs = [64, 256] }"
	for i, body := range s.tablesIn("sweep", value) {
		place := fmt.Sprintf("%s: sweep[%d]", s.path, i+1)
		e := &exception{place: place}
		if body["when"] != nil {
			e = s.readCondition(place, body)
		}
		e.layer = s.readLayer(place+".", body, inExcept, "when", "goal")
		var goal string
		if body["goal"] != nil {
			var err error
			goal, err = oneOf(GoalUsers, GoalCost, GoalThroughput)(body["goal"])
			s.add(place+".goal", err)
		}
		if e.has("precision") {
			s.addf(place+".precision", "cannot be swept; list the precisions at the top, or in the model")
		}
		args, _ := body["args"].(table) // the layer has checked it
		combinations := combinationsOf(args)
		sweepsNothing := len(combinations) == 0 || combinations[0].suffix == ""
		if sweepsNothing || len(combinations) > maxSweepRuns {
			s.addf(place+".args", "needs lists of values that make 1 to %d runs, such as %s", maxSweepRuns, example)
			continue
		}
		s.sweeps = append(s.sweeps, sweep{exception: e, combinations: combinations, goal: goal})
	}
}

// combinationsOf crosses the arguments that are lists. It stops once there are too many.
func combinationsOf(args table) []combination {
	all := []combination{{args: table{}}}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if values, isList := args[name].([]any); isList && len(all) <= maxSweepRuns {
			all = crossed(all, name, values)
		}
	}
	return all
}

func crossed(combinations []combination, name string, values []any) (all []combination) {
	for _, c := range combinations {
		for _, value := range values {
			label := strings.TrimLeft(name, "-") + "=" + engine.FormatValue(value)
			next := combination{suffix: c.suffix + "+" + label, args: maps.Clone(c.args)}
			next.args[name] = value
			all = append(all, next)
		}
	}
	return all
}

// swept returns the pairs that sweeps add beside the draft's own, and the tunings of those that have a goal.
func (s *source) swept(d draft, layers layer, axes map[string]string, place string) (all []Pair, tunings []Tuning) {
	for _, sweep := range s.sweeps {
		if !sweep.matches(axes) {
			continue
		}
		var pairs []Pair
		for _, c := range sweep.combinations {
			own := d
			own.Name += c.suffix
			setArgs, _ := keys["args"].read(c.args) // the sweep's layer has checked them
			pair := s.finish(own, slices.Concat(layers, sweep.layer, layer{{apply: setArgs}}), place)
			if !pair.Server.Launched {
				s.addf(sweep.place, "matches %s, which attaches to a running server and takes no arguments", d.Name)
			}
			pairs = append(pairs, pair)
		}
		if sweep.goal == "" {
			all = append(all, pairs...)
			continue
		}
		defaults := s.finish(d, layers, place)
		defaults.Profiles = pairs[0].Profiles
		defaults.Tasks = nil
		if len(defaults.Profiles) == 0 || defaults.Profiles[0].Calibrates {
			s.addf(sweep.place+".goal", `needs a profile to tune on, such as profiles = ["chat-128-128"]`)
			continue
		}
		defaults.Profiles = defaults.Profiles[:1]
		tunings = append(tunings, Tuning{Goal: sweep.goal, Defaults: defaults, Candidates: pairs})
	}
	return all, tunings
}
