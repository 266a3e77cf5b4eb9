package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/workload"
)

const (
	defaultReadyTimeout = 30 * time.Minute // a first launch downloads the weights
	defaultMaxInFlight  = 4096
	maxPairs            = 10_000
)

func (s *source) newDraft() draft {
	return draft{
		Pair:     Pair{Dir: s.dir, Publish: true, Timeout: llm.DefaultSilence, ReadyTimeout: defaultReadyTimeout},
		load:     Profile{Start: results.Steady, MaxInFlight: defaultMaxInFlight},
		profiles: workload.BuiltIn(),
	}
}

func (s *source) expand(plan *Plan) {
	top := s.newDraft()
	s.top.applyTo(&top)
	plan.slo, plan.hardware = top.load.SLO, map[string]Hardware{}
	for _, hardware := range s.hardware {
		d := top
		hardware.applyTo(&d)
		d.Hardware.Name = hardware.name
		plan.hardware[hardware.name] = d.Hardware
		for _, name := range d.models {
			if _, ok := find(s.models, name); !ok {
				s.addf(hardware.place+".models", "no model is named %q; %s", name, badinput.Suggest(name, namesOf(s.models)))
			}
		}
	}
	machines := s.hardware
	if len(machines) == 0 {
		machines = []entry{{}} // whatever machine this is
	}
	if len(machines)*len(s.models) > maxPairs {
		s.addf(s.path, "has over %d pairs; split it", maxPairs)
		return
	}
	for _, model := range s.models {
		for _, hardware := range machines {
			plan.Pairs = append(plan.Pairs, s.variants(model, hardware)...)
		}
	}
	for _, server := range s.attached {
		plan.Pairs = append(plan.Pairs, s.attach(server))
	}
	s.checkUse()
	s.checkOverrides()
	s.checkApart(plan.Pairs)
}

// layersFor lists a pair's layers by precedence. With no precision it leaves out those that need one.
func (s *source) layersFor(model, hardware entry, precision string) layer {
	layers := slices.Concat(s.top, model.layer)
	for _, variant := range model.variants {
		if strings.EqualFold(variant.name, precision) {
			*variant.used = true
			if variant.has("repo", "file") {
				layers = append(layers, setting{apply: func(d *draft) { d.Server.Checkpoint = true }})
			}
			if variant.has("repo") { // the model's revision belongs to another repository
				layers = append(layers, setting{apply: func(d *draft) { d.Server.Revision = "" }})
			}
			layers = append(layers, variant.layer...)
		}
	}
	layers = append(layers, hardware.layer...)
	for _, e := range s.excepts {
		if e.matches(axes(model, hardware, precision)) {
			layers = append(layers, e.layer...)
		}
	}
	return layers
}

func axes(model, hardware entry, precision string) map[string]string {
	return map[string]string{"model": model.name, "hardware": hardware.name, "precision": precision}
}

func (s *source) variants(model, hardware entry) (pairs []Pair) {
	base := s.newDraft()
	s.layersFor(model, hardware, "").applyTo(&base)
	if base.models != nil && !slices.Contains(base.models, model.name) {
		return nil
	}
	if len(base.precisions) == 0 {
		base.precisions = []string{""}
	}
	for _, precision := range base.precisions {
		d := s.newDraft()
		d.Name, d.Hardware.Name = joinName(model.name, precision, hardware.name), hardware.name
		only := setting{apply: func(d *draft) { d.precisions = []string{precision} }}
		layers := append(s.layersFor(model, hardware, precision), only)
		pairs = append(pairs, s.finish(d, layers, model.place))
		pairs = append(pairs, s.swept(d, layers, axes(model, hardware, precision), model.place)...)
	}
	return pairs
}

func joinName(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-")
}

// attach gives a running server the plan's measurements, and nothing that describes a launch.
func (s *source) attach(server entry) Pair {
	d := s.newDraft()
	d.Name = server.name
	layers := s.top.without("engine", "name", "command", "args", "env", "port", "precision", "max_len", "tp", "pp", "dp", "ep")
	var own draft
	server.applyTo(&own)
	if hardware, ok := find(s.hardware, own.Hardware.Name); ok {
		layers = append(layers, slices.DeleteFunc(slices.Clone(hardware.layer), func(s setting) bool { return keys[s.name].in&inModel != 0 })...)
	}
	if !server.has("url") {
		s.addf(server.place, `needs url, such as url = "http://localhost:8000"`)
		d.Skip = "no url"
	}
	return s.finish(d, append(layers, server.layer...), server.place)
}

// checkUse reports settings that touch no pair: they were meant to, so something is misspelt.
func (s *source) checkUse() {
	for _, model := range s.models {
		for _, variant := range model.variants {
			if !*variant.used {
				d := s.newDraft()
				slices.Concat(s.top, model.layer).applyTo(&d)
				s.addf(variant.place, "is neither a key nor a precision of this model; %s", badinput.Suggest(variant.name, append(keysIn(inModel), d.precisions...)))
			}
		}
	}
	conditions := slices.Clone(s.excepts)
	for _, w := range s.sweeps {
		conditions = append(conditions, w.exception)
	}
	for _, e := range conditions {
		if !e.used {
			s.addf(e.place+".when", "matches no pair; mend or remove it")
		}
	}
}

// checkApart refuses pairs that would put different labels on one and the same server.
func (s *source) checkApart(pairs []Pair) {
	named, served := map[string]bool{}, map[string]Pair{}
	for _, pair := range pairs {
		if named[pair.Name] {
			s.addf(s.path, "two pairs are named %q; rename a model, hardware or attach entry", pair.Name)
		}
		named[pair.Name] = true
		if pair.Skip != "" || pair.URL == "" && !pair.Server.CanLaunch() {
			continue
		}
		server := []string{pair.Hardware.Name, pair.URL, pair.Server.ServedName, pair.Server.Repo}
		if pair.URL == "" {
			server = append([]string{pair.Hardware.Name, fmt.Sprint(pair.Server.Env)}, pair.Server.Argv()...)
		}
		identity := strings.Join(server, "\x00")
		twin, seen := served[identity]
		if seen && (twin.Server.Precision != pair.Server.Precision || twin.Server.Repo != pair.Server.Repo) {
			s.addf(s.path, "pairs %s and %s would measure the same server; give each its own file, repo or url, or put {model} and {precision} in the command", twin.Name, pair.Name)
		}
		served[identity] = pair
	}
}
