package collect

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"infercard/collect/internal/resume"
	"infercard/internal/engine"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// describe fills the configuration block of a run on this server.
func (s *server) describe() results.Run {
	hardware := s.pair.Hardware
	gpus := s.instruments.gpuInfo
	run := describeServer(s.pair, s.identity, gpus, s.redactor)
	run.Status = results.Unfinished
	run.Pair = s.pair.Name
	run.Credit = s.pair.Credit
	run.Publish = new(s.pair.Publish)
	run.KVCacheTokens = nilIfZero(cmp.Or(s.identity.KVTokens, s.pair.KVTokens))
	run.GPU = hardware.GPU
	run.GPUName = gpus.name
	run.Driver = gpus.driver
	run.CUDA = gpus.cuda
	run.Machine = hardware.Machine
	run.Spot = hardware.Spot
	run.PricePerHour = hardware.Price
	run.PriceDate = hardware.PriceDate
	run.SLO = cmp.Or(s.pair.SLO.String(), slo.Default().String())
	if s.pair.TokenPrice.IsSet() {
		run.TokenPrice = s.pair.TokenPrice
		run.PriceDate = cmp.Or(run.PriceDate, time.Now().UTC().Format(time.DateOnly))
	}
	if s.launcher != nil {
		run.LaunchCommand = launchCommand(s.launcher.pair.Server, s.redactor)
		run.StartupS = new(s.launcher.startup.Seconds())
	}
	return run
}

// describeServer fills the columns by which a stored run is known to be of this server.
func describeServer(pair plan.Pair, live engine.Identity, gpus gpuInfo, redactor redact.Redactor) results.Run {
	// The store leaves these columns alone, since it must not turn a run into another setup.
	for _, said := range []*string{&live.Model, &live.Revision, &live.Precision, &live.Version} {
		*said = redactor.RealKeys(*said)
	}
	run := results.Run{Source: results.Measured, EngineVersion: live.Version}
	run.Setup = describeSetup(pair, live, gpus, redactor)
	if live.Engine.Simulated {
		run.Source = results.Simulated
	}
	return run
}

func asServer(described results.Run, pair plan.Pair) resume.Server {
	spec := pair.Server
	server := resume.Server{Run: described}
	server.PathIsPlanned = described.PathDigest == engine.PathDigest(spec.Repo, spec.ServedName)
	if spec.Launched {
		server.WholeCommand = redact.New("").Words(redact.WithoutCredentials(launchArgv(spec, resume.AnyPort)))
	}
	server.Earlier = new(asDescribedEarlier(described, pair))
	return server
}

// earlierRedactor serves to recognise a stored run that holds more of a launch than is published now.
func earlierRedactor(described results.Run, pair plan.Pair) redact.Redactor {
	paths := privatePaths(pair.Server, identityIn(described, pair).Path)
	return redact.New(pair.URL).AsInEarlierRuns().WithCommand(launchWords(pair.Server)).WithPaths(paths...)
}

func asDescribedEarlier(run results.Run, pair plan.Pair) results.Run {
	redactor := earlierRedactor(run, pair)
	run.Settings = describeSettings(pair.Server, engine.Identity{Settings: run.SettingsMap()}, redactor)
	run.Body = publicFields(pair.Body, redactor)
	run.Unpublished = unpublishedDigest(pair.Server, redactor)
	return run
}

// describeSetup lets the live server outrank the plan, except in naming the weights and the hardware.
func describeSetup(pair plan.Pair, live engine.Identity, gpus gpuInfo, redactor redact.Redactor) results.Setup {
	spec := pair.Server
	if pair.TokenPrice.IsSet() { // two providers of one model are two setups
		gpus = gpuInfo{name: cmp.Or(pair.Name, "Hosted")}
	}
	return results.Setup{
		Model:     cmp.Or(engine.PublicName(spec.Repo), live.Model),
		Revision:  cmp.Or(spec.Revision, live.Revision),
		Precision: cmp.Or(spec.Precision, live.Precision),
		Hardware:  cmp.Or(pair.Hardware.Name, gpus.name),
		GPUCount:  nilIfZero(cmp.Or(pair.Hardware.GPUs, gpus.count)),
		Engine:    live.Engine.Name,
		Settings:  describeSettings(spec, live, redactor),
		Thinking:  spec.Thinking,
		Slots:     nilIfZero(live.Slots),
		MaxLen:    nilIfZero(cmp.Or(live.MaxLen, spec.MaxLen)),
		TP:        nilIfZero(cmp.Or(live.TP, spec.TP)),
		PP:        nilIfZero(cmp.Or(live.PP, spec.PP)),
		DP:        nilIfZero(cmp.Or(live.DP, spec.DP)),
		EP:        nilIfZero(cmp.Or(live.EP, spec.EP)),
		Replicas:  nilIfZero(live.Replicas),
		Body:      publicFields(pair.Body, redactor),

		Labels:      publicLabels(pair.Labels, redactor),
		PathDigest:  engine.PathDigest(weightsPaths(pair, live.Path)...),
		Unpublished: unpublishedDigest(spec, redactor),
	}
}

// publicLabels hides the keys that are known only once the whole plan is read.
func publicLabels(labels map[string]string, redactor redact.Redactor) map[string]string {
	public := maps.Clone(labels)
	for name, value := range labels {
		public[name] = redactor.RealKeys(value)
	}
	return public
}

func nilIfZero(count int) *int {
	if count <= 0 {
		return nil
	}
	return &count
}

// describeSettings holds all else that shapes the server, and nothing that varies between machines or launches.
func describeSettings(spec engine.Spec, live engine.Identity, redactor redact.Redactor) string {
	public := publicSettings(live.Settings, func(_, value string) string { return redactor.Text(value) })
	if spec.Launched {
		maps.Copy(public, launchSettings(spec, redactor))
	}
	if len(public) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(public) // a map of text always encodes
	return string(encoded)
}

func launchSettings(spec engine.Spec, redactor redact.Redactor) map[string]string {
	settings := map[string]string{}
	for name, value := range spec.Args {
		settings[strings.TrimLeft(name, "-")] = engine.FormatValue(value)
	}
	for name, value := range spec.Env {
		if !redact.IsCredential(name) {
			settings[name] = redact.Variable(name, value)
		}
	}
	if spec.File != "" {
		settings["file"] = filepath.Base(spec.File)
	}
	public := publicSettings(settings, redactor.Setting)
	if len(spec.Command) > 0 {
		public["command"] = redactor.Command(spec.Command)
	}
	return public
}

func publicSettings(settings map[string]string, publish func(name, value string) string) map[string]string {
	public := map[string]string{}
	for name, value := range settings {
		if !redact.IsSecret(name) {
			public[name] = publish(name, value)
		}
	}
	return public
}

// gitCommit is empty where the plan is in no repository, or is a file that its repository ignores.
func gitCommit(planPath string) string {
	if planPath == "" {
		return ""
	}
	dir := filepath.Dir(planPath)
	commit := gitOutput(dir, "rev-parse", "--verify", "--short=12", "HEAD")
	if commit == "" {
		return ""
	}
	changes := gitOutput(dir, "status", "--porcelain", "--ignored", "--", filepath.Base(planPath))
	switch {
	case changes == "":
		return commit
	case strings.HasPrefix(changes, "!!"):
		return ""
	}
	return commit + "-dirty"
}

// gitOutput is empty if git fails.
func gitOutput(dir string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	git := exec.CommandContext(ctx, "git", args...)
	git.Dir = dir
	out, err := git.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
