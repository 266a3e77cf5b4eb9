package plan

import (
	"slices"
	"strings"
	"time"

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
		Pair:         Pair{Dir: s.dir, Publish: true, Timeout: llm.DefaultSilence, ReadyTimeout: defaultReadyTimeout},
		profile:      Profile{Start: results.Steady, MaxInFlight: defaultMaxInFlight},
		profileNames: workload.BuiltIn(),
	}
}

func (s *source) expand(plan *Plan) {
	top := s.newDraft()
	s.top.applyTo(&top)
	plan.slo = top.profile.SLO
	plan.hardware = map[string]Hardware{}
	plan.hardwareByKey = map[string][]Hardware{}
	for _, hardware := range s.hardware {
		d := top
		hardware.applyTo(&d)
		d.Hardware.Name = hardware.name
		plan.hardware[hardware.name] = d.Hardware
		key := hardwareKey(hardware.name)
		plan.hardwareByKey[key] = append(plan.hardwareByKey[key], d.Hardware)
		s.checkModelNames(hardware.place+".models", d.modelNames)
		if hardware.has("publish") && !d.Publish {
			plan.hiddenHardware = append(plan.hiddenHardware, hardware.name)
		}
	}
	for _, model := range s.models {
		d := top
		model.applyTo(&d)
		if model.has("publish") && !d.Publish {
			plan.hiddenModels = append(plan.hiddenModels, model.name)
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
			plan.Pairs = append(plan.Pairs, s.pairsOf(model, hardware)...)
		}
	}
	for _, server := range s.attached {
		plan.Pairs = append(plan.Pairs, s.attach(server))
	}
	s.checkUse()
	s.checkOverrides()
	s.checkDistinct(plan.Pairs)
}

// layersFor lists a pair's layers by precedence. With no precision it leaves out those that need one.
func (s *source) layersFor(model, hardware entry, precision string) layer {
	layers := slices.Concat(s.top, model.layer)
	for _, variant := range model.variants {
		if !strings.EqualFold(variant.name, precision) {
			continue
		}
		*variant.used = true
		if variant.has("repo", "file") {
			layers = append(layers, setting{apply: func(d *draft) { d.Server.Checkpoint = true }})
		}
		if variant.has("repo") { // the model's revision belongs to another repository
			layers = append(layers, setting{apply: func(d *draft) { d.Server.Revision = "" }})
		}
		layers = append(layers, variant.layer...)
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

// pairsOf returns a model's pairs on one piece of hardware: one for each precision, and those that sweeps add.
func (s *source) pairsOf(model, hardware entry) (pairs []Pair) {
	base := s.newDraft()
	s.layersFor(model, hardware, "").applyTo(&base)
	if base.modelNames != nil && !slices.Contains(base.modelNames, model.name) {
		return nil
	}
	if len(base.precisions) == 0 {
		base.precisions = []string{""}
	}
	for _, precision := range base.precisions {
		d := s.newDraft()
		d.Name = joinName(model.name, precision, hardware.name)
		d.Hardware.Name = hardware.name
		onePrecision := setting{apply: func(d *draft) { d.precisions = []string{precision} }}
		layers := append(s.layersFor(model, hardware, precision), onePrecision)
		plain := s.finish(d, layers, model.place)
		var swept []Pair
		swept, plain.Tunings = s.swept(d, layers, axes(model, hardware, precision), model.place)
		pairs = append(append(pairs, plain), swept...)
	}
	return pairs
}

func joinName(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-")
}

// launchKeys describe a launch at the top of a plan, so an attached server does not inherit them.
var launchKeys = []string{
	"engine", "name", "command", "args", "env", "port",
	"precision", "max_len", "tp", "pp", "dp", "ep",
}

// attach gives a running server the plan's measurements, and nothing that describes a launch.
func (s *source) attach(server entry) Pair {
	d := s.newDraft()
	d.Name = server.name
	layers := s.top.without(launchKeys...)
	var own draft
	server.applyTo(&own)
	if hardware, ok := find(s.hardware, own.Hardware.Name); ok {
		machineOnly := hardware.without(keysIn(inModel)...)
		layers = append(layers, machineOnly...)
	}
	if !server.has("url") {
		s.addf(server.place, `needs url, such as url = "http://localhost:8000"`)
		d.Skip = "no url"
	}
	return s.finish(d, append(layers, server.layer...), server.place)
}
