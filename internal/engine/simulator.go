package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"infercard/internal/diagnose"
	"infercard/internal/llm"
	"infercard/internal/sim"
)

// Self means the running program when it is the first word of a command.
const Self = "infercard"

var simulator = &Engine{
	Name:        "simulator",
	Label:       "Simulator",
	Simulated:   true,
	Advice:      diagnose.Advice{Slots: "--slots", KVCache: "--kv-tokens", PrefixCache: "--no-prefix-cache"},
	takesSalt:   true,
	ownedBy:     []string{sim.OwnedBy},
	launch:      launchSimulator,
	describe:    describeSimulator,
	readyPath:   "/health",
	exactLength: ignoreEOS,
	metrics:     vllmMetrics,
}

func launchSimulator(s Spec) ([]string, []flag) {
	flags := withValues(
		flag{"model", cmp.Or(s.ServedName, s.Repo)},
		flag{"port", s.Port},
		flag{"max-len", s.MaxLen},
	)
	return []string{Self, "simulate"}, flags
}

func describeSimulator(ctx context.Context, client *llm.Client, _ Spec, id *Identity) {
	var info map[string]any
	if client.GetJSON(ctx, "/server_info", &info) != nil {
		return
	}
	durations := []string{"ttft", "itl", "prefill", "slowdown"}
	for name, value := range info {
		id.Settings[name] = FormatValue(value)
		if slices.Contains(durations, name) {
			id.Settings[name] = time.Duration(parseCount(id.Settings[name])).String()
		}
	}
	id.Slots = parseCount(id.Settings["slots"])
	id.KVTokens = cmp.Or(parseCount(id.Settings["kv-tokens"]), parseCount(id.Settings["cache-tokens"]))
}
