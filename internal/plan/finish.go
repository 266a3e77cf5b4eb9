package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/workload"
)

// finish applies a pair's layers and the flags, resolves names, and checks the whole.
func (s *source) finish(d draft, layers layer, place string) Pair {
	layers.applyTo(&d)
	d.Datasets = s.resolve(d.Datasets) // a flag's path is from the working folder, so it comes after
	s.flags.applyTo(&d)
	placeOf := func(name string) string {
		for _, setting := range slices.Backward(slices.Concat(layers, s.flags)) {
			if setting.name == name && setting.place != "" {
				return setting.place
			}
		}
		return place
	}
	for _, name := range d.profiles {
		if load, err := s.load(d, name); err != nil {
			s.add(placeOf("profiles"), err)
		} else {
			d.Profiles = append(d.Profiles, load)
		}
	}
	for _, name := range d.tasks {
		s.addTask(&d, name, placeOf("tasks"))
	}
	if len(d.precisions) > 1 {
		s.addf(placeOf("precision"), "a running server has one precision; give that one")
	}
	d.Server.Precision, d.SLO, d.Sampling = cmp.Or(d.precisions...), d.load.SLO, d.Sampling.WithDefaults()
	embeds := func(l Profile) bool { return l.Endpoint == llm.Embeddings }
	d.Server.Embeddings = len(d.Profiles) > 0 && len(d.Tasks) == 0 && !slices.ContainsFunc(d.Profiles, func(l Profile) bool { return !embeds(l) })
	if s.flags.has("batch") && !slices.ContainsFunc(d.Profiles, embeds) && s.path == "--url" {
		s.addf("--batch", "is for embeddings; add a profile such as --profile 'E(8)'")
	}
	if d.Hardware.GPU != "" {
		d.Hardware.GPUs = cmp.Or(d.Hardware.GPUs, len(d.Hardware.Devices), 1)
	}
	if d.Server.Launched = d.URL == ""; d.Server.Launched && d.Skip == "" {
		s.finishLaunch(&d.Pair, placeOf)
	}
	return d.Pair
}

// load resolves a profile. Its own table overrides the pair's settings, and flags override both.
func (s *source) load(d draft, name string) (Profile, error) {
	own, defined := find(s.profiles, name)
	named, err := workload.Parse(name)
	if err != nil && !defined {
		if len(s.profiles) > 0 {
			err = fmt.Errorf("%w (%s)", err, badinput.Suggest(name, namesOf(s.profiles)))
		}
		return Profile{}, err
	}
	named.Name, named.Endpoint = name, endpointOf(named, d.load.Endpoint)
	d.load.Shape = named
	own.applyTo(&d)
	shape := d.load.Shape
	s.flags.applyTo(&d)
	load := d.load
	load.Endpoint = endpointOf(shape, load.Endpoint)
	if load.Arrivals = results.Closed; len(load.Rates) > 0 || d.arrivals != "" && len(load.Users) == 0 {
		if load.Arrivals = cmp.Or(d.arrivals, results.Poisson); load.Start == results.Burst {
			return Profile{}, fmt.Errorf("profile %q has rates and a burst start, which is for users; keep one", name)
		}
	}
	if load.Endpoint != llm.Embeddings && own.has("batch") {
		s.addf(own.place+".batch", `is for embeddings; give endpoint = "embeddings", or a scenario such as "E(8)"`)
	}
	if err := load.Check(); err != nil {
		s.add(cmp.Or(own.place, s.path), err)
	}
	load.Search = len(load.Given()) == 0
	if d.search != nil {
		load.Search = *d.search
	}
	return load, nil
}

func (s *source) addTask(d *draft, name, place string) {
	task := s.task(name, place)
	if task == nil {
		return
	}
	if slices.ContainsFunc(d.Tasks, func(other *evals.Task) bool { return other.Name == task.Name }) {
		s.addf(place, "two tasks are named %q; rename one file", task.Name)
	}
	d.Tasks = append(d.Tasks, task)
}

func (s *source) finishLaunch(pair *Pair, placeOf func(string) string) {
	spec := &pair.Server
	if strings.HasPrefix(spec.File, "~/") {
		spec.File = s.resolve(spec.File)
	}
	if len(spec.Command) == 0 {
		spec.Engine = cmp.Or(spec.Engine, engine.Default())
	}
	switch {
	case spec.Repo == "" && spec.File == "" && len(spec.Command) == 0 && !spec.Engine.Simulated:
		s.addf(placeOf(""), `needs repo = "OWNER/NAME", or a local file, or the url of a running server`)
	case !spec.CanLaunch():
		s.addf(placeOf("engine"), "has no launch command of its own; give command without {args}, or name an engine that has one")
	case spec.Port == 0 && !spec.TakesPort():
		s.addf(placeOf("command"), "does not say where the server listens; put {port} in it, or set port")
	case len(spec.Unfilled()) > 0:
		s.addf(placeOf("command"), "holds %s, which pair %s does not set", strings.Join(spec.Unfilled(), " and "), pair.Name)
	}
	width := max(1, spec.TP) * max(1, spec.DP)
	if needed := width * max(1, spec.PP); pair.Hardware.GPUs > 0 && needed > pair.Hardware.GPUs {
		s.addf(placeOf("tp"), "pair %s needs %d GPUs for its tp, pp and dp, and its hardware has %d; set gpus", pair.Name, needed, pair.Hardware.GPUs)
	}
	if spec.EP > 1 && spec.EP != width && spec.Engine == engine.Default() {
		s.addf(placeOf("ep"), "vLLM spreads experts over tp × dp, which is %d for pair %s; give that", width, pair.Name)
	}
}
