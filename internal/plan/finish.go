package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/task"
	"infercard/internal/workload"
)

// finish applies a pair's layers and the flags, resolves names, and checks the whole.
func (s *source) finish(d draft, layers layer, place string) Pair {
	layers.applyTo(&d)
	d.Datasets = s.resolve(d.Datasets) // before the flags, whose paths are from the working folder
	s.flags.applyTo(&d)
	placeOf := func(name string) string {
		for _, setting := range slices.Backward(slices.Concat(layers, s.flags)) {
			if setting.name == name && setting.place != "" {
				return setting.place
			}
		}
		return place
	}
	for _, name := range d.profileNames {
		profile, err := s.resolveProfile(d, name)
		if err != nil {
			s.add(placeOf("profiles"), err)
			continue
		}
		d.Profiles = append(d.Profiles, profile)
	}
	for _, name := range d.taskNames {
		s.addTask(&d, name, placeOf("tasks"))
	}
	if len(d.precisions) > 1 {
		s.addf(placeOf("precision"), "a running server has one precision; give that one")
	}
	d.Server.Precision = cmp.Or(d.precisions...)
	d.SLO = d.profile.SLO

	someEmbed := slices.ContainsFunc(d.Profiles, embeds)
	someGenerate := len(d.Tasks) > 0 || slices.ContainsFunc(d.Profiles, generates)
	d.Server.Embeddings = someEmbed && !someGenerate
	if s.flags.has("batch") && !someEmbed && s.path == "--url" {
		s.addf("--batch", "is for embeddings; add a profile such as --profile 'E(8)'")
	}
	if d.Hardware.GPU != "" {
		d.Hardware.GPUs = cmp.Or(d.Hardware.GPUs, len(d.Hardware.Devices), 1)
	}
	s.checkTokenPrice(d.Pair, placeOf("token_price"))
	d.Server.Launched = d.URL == ""
	if d.Server.Launched && d.Skip == "" {
		s.finishLaunch(&d.Pair, placeOf)
		s.checkParallelism(d.Pair, placeOf)
	}
	return d.Pair
}

func embeds(p Profile) bool { return p.Endpoint == llm.Embeddings }

func generates(p Profile) bool { return !embeds(p) }

// startingShape is what a profile's name stands for, before its own table refines it.
func (s *source) startingShape(name string) (workload.Shape, error) {
	own, defined := find(s.profiles, name)
	shape, err := workload.Parse(name)
	if err != nil && !defined && !s.flags.has("trace") {
		if len(s.profiles) > 0 {
			err = fmt.Errorf("%w (%s)", err, badinput.Suggest(name, namesOf(s.profiles)))
		}
		return shape, err
	}
	// A table that says what to send stands alone, even under the name of a built-in conversation.
	isOneTurn := own.has("input") && !own.has("system", "first_input", "turns", "pause")
	if shape.HasConversations() && (isOneTurn || own.has("scenario", "replay", "trace")) {
		shape = workload.Shape{}
	}
	if shape.Replay != nil && own.has("input", "scenario", "replay", "trace") {
		shape = workload.Shape{}
	}
	shape.Name = name
	return shape, nil
}

// resolveProfile lets a profile's own table override the pair's settings, and flags override both.
func (s *source) resolveProfile(d draft, name string) (Profile, error) {
	own, isDefined := find(s.profiles, name)
	if name == results.Calibration && !isDefined {
		return calibration(d)
	}
	return s.resolveEntry(d, name, own)
}

func (s *source) resolveEntry(d draft, name string, own entry) (Profile, error) {
	shape, err := s.startingShape(name)
	if err != nil {
		return Profile{}, err
	}
	shape.Endpoint = endpointOf(shape, d.profile.Endpoint)
	d.profile.Shape = shape
	d.profile.Changes = d.profile.Changes.with(own.layer)
	if d.profile.Changes.Model != "" && d.TokenPrice.IsSet() {
		const remedy = "give each model of an API its own attach entry, with its own token_price"
		return Profile{}, fmt.Errorf("profile %q names a model whose price is not known; %s", name, remedy)
	}
	own.applyTo(&d)
	shapeBeforeFlags := d.profile.Shape
	s.flags.applyTo(&d)

	d.profile.Endpoint = endpointOf(shapeBeforeFlags, d.profile.Endpoint)
	d.profile.statedSearch = d.search
	if d.weights != nil {
		d.profile.Shape = workload.Shape{Name: name, Endpoint: d.profile.Endpoint}
		return s.resolveMix(d, own)
	}

	profile := d.profile
	profile.Arrivals = arrivalsOf(profile, d.arrivals)
	if err := s.resolveTalk(&profile, d.slice, own); err != nil {
		return Profile{}, fmt.Errorf("profile %q %w", name, err)
	}
	if profile.LoadKind() != results.UsersLoad && profile.Start == results.Burst {
		return Profile{}, fmt.Errorf("profile %q has rates and a burst start, which is for users; keep one", name)
	}
	if !embeds(profile) && own.has("batch") {
		s.addf(own.place+".batch", `is for embeddings; give endpoint = "embeddings", or a scenario such as "E(8)"`)
	}
	if err := profile.Check(); err != nil {
		s.add(cmp.Or(own.place, s.path), err)
	}
	for _, rate := range profile.Rates {
		if err := profile.CheckRate(rate); err != nil {
			return Profile{}, fmt.Errorf("profile %q: %w", name, err)
		}
	}
	profile.decideSearch()
	return profile, nil
}

// arrivalsOf decides between a closed loop and an open one. asked is the arrivals key, or empty.
func arrivalsOf(profile Profile, asked string) string {
	switch {
	case len(profile.Rates) > 0:
		return cmp.Or(asked, results.Poisson)
	case len(profile.Users) > 0:
		return results.Closed
	}
	return cmp.Or(asked, results.Closed)
}

func (s *source) addTask(d *draft, name, place string) {
	t := s.task(name, place)
	if t == nil {
		return
	}
	if slices.ContainsFunc(d.Tasks, func(other *task.Task) bool { return other.Name == t.Name }) {
		s.addf(place, "two tasks are named %q; rename one file", t.Name)
	}
	d.Tasks = append(d.Tasks, t)
}

func (s *source) finishLaunch(pair *Pair, placeOf func(string) string) {
	spec := &pair.Server
	if strings.HasPrefix(spec.File, "~/") {
		spec.File = s.resolve(spec.File)
	}
	if len(spec.Command) == 0 {
		spec.Engine = cmp.Or(spec.Engine, engine.Default())
	}
	namesModel := spec.Repo != "" || spec.File != "" || len(spec.Command) > 0
	switch {
	case !namesModel && !spec.Engine.Simulated:
		s.addf(placeOf(""), `needs repo = "OWNER/NAME", or a local file, or the url of a running server`)
	case !spec.CanLaunch():
		const remedy = "give command without {args}, or name an engine that has one"
		s.addf(placeOf("engine"), "has no launch command of its own; %s", remedy)
	case spec.Port == 0 && !spec.TakesPort():
		s.addf(placeOf("command"), "does not say where the server listens; put {port} in it, or set port")
	case len(spec.Unfilled()) > 0:
		unfilled := strings.Join(spec.Unfilled(), " and ")
		s.addf(placeOf("command"), "holds %s, which pair %s does not set", unfilled, pair.Name)
	}
}
