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

	"infercard/internal/engine"
	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// describeRun fills the configuration block. The live server outranks the plan, except in naming the weights.
func (s *server) describeRun() results.Run {
	pair, spec, live, hardware := s.pair, s.pair.Server, s.identity, s.pair.Hardware
	run := results.Run{
		Status: results.Unfinished, Source: results.Measured, Pair: pair.Name, Publish: &pair.Publish, Tool: s.Tool, PlanDigest: s.digests[pair.Name],
		Setup: results.Setup{
			Model: cmp.Or(engine.PublicName(spec.Repo), live.Model), Revision: cmp.Or(spec.Revision, live.Revision),
			Precision: cmp.Or(spec.Precision, live.Precision),
			Engine:    live.Engine.Name, Settings: s.settings(), Thinking: spec.Thinking, Slots: known(live.Slots),
			MaxLen: known(live.MaxLen, spec.MaxLen), TP: known(live.TP, spec.TP), PP: known(live.PP, spec.PP),
			DP: known(live.DP, spec.DP), EP: known(live.EP, spec.EP),
		},
		EngineVersion: live.Version, StartupS: s.startup, KVCacheTokens: known(live.KVTokens, pair.KVTokens),
		GPU: hardware.GPU, Machine: hardware.Machine, Spot: hardware.Spot, PricePerHour: hardware.Price, PriceDate: hardware.PriceDate,
		SLO: cmp.Or(pair.SLO.String(), slo.Default().String()),
	}
	if live.Engine.Simulated {
		run.Source = results.Simulated
	}
	if spec.Launched {
		run.LaunchCommand = LaunchCommand(pair, s.redact)
	}
	s.describeGPUs(&run)
	return run
}

// known returns the first count that is not zero, or nil.
func known(counts ...int) *int {
	if count := cmp.Or(counts...); count > 0 {
		return &count
	}
	return nil
}

// settings holds all else that shapes the server, and nothing that varies between machines or launches.
func (s *server) settings() string {
	spec, settings := s.pair.Server, map[string]string{}
	maps.Copy(settings, s.identity.Settings)
	if spec.Launched {
		for name, value := range spec.Args {
			settings[strings.TrimLeft(name, "-")] = engine.FormatValue(value)
		}
		maps.Copy(settings, spec.Env)
		if spec.File != "" {
			settings["file"] = filepath.Base(spec.File)
		}
	}
	for name, value := range settings {
		if settings[name] = s.redact.Text(value); redact.IsSecret(name) {
			delete(settings, name)
		}
	}
	if spec.Launched && len(spec.Command) > 0 {
		settings["command"] = s.redact.Command(spec.Command)
	}
	if len(settings) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(settings) // a map of text always encodes
	return string(encoded)
}

// gitCommit is empty where the plan is in no repository.
func gitCommit(planPath string) string {
	if planPath == "" {
		return ""
	}
	git := func(args ...string) string {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		out, err := exec.CommandContext(ctx, "git", append([]string{"-C", filepath.Dir(planPath)}, args...)...).Output()
		if err != nil {
			return ""
		}
		return strings.TrimSpace(string(out))
	}
	commit := git("rev-parse", "--verify", "--short=12", "HEAD")
	if commit != "" && git("status", "--porcelain", "--ignored", "--", filepath.Base(planPath)) != "" {
		commit += "-dirty"
	}
	return commit
}
