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
	points []point
}

type point struct {
	suffix string
	args   table
}

func (s *source) readSweeps(value any) {
	for i, body := range s.tablesIn("sweep", value) {
		place := fmt.Sprintf("%s: sweep[%d]", s.path, i+1)
		w := sweep{exception: &exception{place: place}, points: []point{{args: table{}}}}
		if body["when"] != nil {
			w.exception = s.readCondition(place, body)
		}
		w.layer = s.readLayer(place+".", body, inExcept, "when")
		if w.has("precision") {
			s.addf(place+".precision", "cannot be swept; list the precisions at the top, or in the model")
		}
		args, _ := body["args"].(table) // the layer has checked it
		for _, name := range slices.Sorted(maps.Keys(args)) {
			if values, swept := args[name].([]any); swept && len(w.points) <= maxSweepRuns {
				w.points = crossed(w.points, name, values)
			}
		}
		if len(w.points) == 0 || len(w.points) > maxSweepRuns || w.points[0].suffix == "" {
			s.addf(place+".args", "needs lists of values that make 1 to %d runs, such as { max-num-seqs = [64, 256] }", maxSweepRuns)
			continue
		}
		s.sweeps = append(s.sweeps, w)
	}
}

func crossed(points []point, name string, values []any) (all []point) {
	for _, p := range points {
		for _, value := range values {
			next := point{p.suffix + "+" + strings.TrimLeft(name, "-") + "=" + engine.FormatValue(value), maps.Clone(p.args)}
			next.args[name] = value
			all = append(all, next)
		}
	}
	return all
}

// swept returns the pairs that sweeps add beside the draft's own.
func (s *source) swept(d draft, layers layer, axes map[string]string, place string) (pairs []Pair) {
	for _, w := range s.sweeps {
		if !w.matches(axes) {
			continue
		}
		for _, p := range w.points {
			own := d
			own.Name += p.suffix
			values, _ := keys["args"].read(p.args)
			pair := s.finish(own, slices.Concat(layers, w.layer, layer{{apply: values}}), place)
			if !pair.Server.Launched {
				s.addf(w.place, "matches %s, which attaches to a running server and takes no arguments", d.Name)
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}
