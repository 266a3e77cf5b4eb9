package collect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"infercard/internal/engine"
	"infercard/internal/plan"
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

func sameServer(a, b results.Run) bool {
	return a.Key() == b.Key() && a.EngineVersion == b.EngineVersion && a.Source == b.Source
}

// openRun continues the pair's newest run if it is of this server, and else starts one.
func (c *collector) openRun(s *server) (*results.Store, error) {
	run := s.describeRun()
	newest, dir, err := c.newestRun(run, s.pair)
	switch {
	case err != nil:
		return nil, err
	case dir == "" || c.Fresh || run.Pair == "" && newest.Status == results.Complete:
	case !sameServer(run, newest):
		c.Progress.Line("The setup differs from that of %s, so this is a new run", newest.RunID)
	default:
		store, err := results.Open(dir)
		if errors.Is(err, results.ErrLocked) && run.Pair == "" {
			err = fmt.Errorf("%w; if this is another server, name it with --hardware", err)
		}
		if err != nil {
			return nil, err
		}
		c.Progress.Line("Continuing %s", newest.RunID)
		kept := &store.Run
		kept.Status, kept.Error, kept.SLO, kept.Publish, kept.PlanDigest = run.Status, "", run.SLO, run.Publish, run.PlanDigest
		if run.PricePerHour != nil {
			kept.PricePerHour, kept.PriceDate, kept.Spot = run.PricePerHour, run.PriceDate, run.Spot
		}
		return store, nil
	}
	run.GitCommit = gitCommit(c.PlanPath)
	return results.Create(c.Results, run, time.Now())
}

// newestRun knows a plan's pair by its name, and a server given by --url by its setup and its profiles.
func (c *collector) newestRun(like results.Run, pair plan.Pair) (newest results.Run, dir string, err error) {
	dirs, err := results.Dirs(c.Results)
	for _, candidate := range dirs {
		run, err := results.ReadRun(candidate)
		if err != nil {
			c.Progress.Line("Passing over a run: %v", err)
			continue
		}
		ours := run.Pair == like.Pair && run.Source != results.Imported && (like.Pair != "" || sameServer(run, like) && finishes(pair, run))
		if ours && run.StartedAt >= newest.StartedAt {
			newest, dir = run, candidate
		}
	}
	return newest, dir, err
}

// finishes reports whether the pair would do all the profiles that a run has left.
func finishes(pair plan.Pair, run results.Run) bool {
	return !slices.ContainsFunc(run.Profiles, func(note results.ProfileNote) bool {
		planned := slices.ContainsFunc(pair.Loads, func(l plan.Load) bool { return l.Name == note.Name && l.Note().Protocol == note.Protocol })
		return note.Status == results.Unfinished && !planned
	})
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
