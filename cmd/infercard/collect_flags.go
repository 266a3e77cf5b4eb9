package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"infercard/collect"
	"infercard/internal/badinput"
	"infercard/internal/plan"
)

const (
	devicesUsage = "the server's GPUs on this machine, as a `LIST` of indices, where they are not found"
	creditUsage  = "`TEXT` that says who measures, for a contribution to another's site; it is published"
	profileForms = "NAME-IN-OUT, natural, conversation, agent, calibration, a scenario such as D(8,50) or E(8), " +
		"or one of the plan's"
	profileUsage = "a `PROFILE` to measure: " + profileForms + " (repeatable)"
	warmupUsage  = "each level's warm-up `TIME` (default: until every user has started and one has finished)"
)

// settingFlags holds values as text, so that the plan checks them as it does its own.
func settingFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	flags.String("url", "", "measure the server running at this `URL`, and ignore any plan")
	flags.String("model", "", "with --url, the model's `NAME`, where the server has several")
	flags.String("precision", "", "with --url, the weights' precision, as a `LABEL`")
	flags.String("engine", "", "with --url, the engine's `NAME`, where it is not recognised")
	flags.StringArray("label", nil, "a `KEY=VALUE` that sets this setup apart, and is published with it (repeatable)")
	flags.String("credit", "", creditUsage)
	flags.String("key-env", "", "the `VARIABLE` that holds the server's key (default "+collect.DefaultKeyEnv+")")
	flags.String("price", "", "the hardware's price in `USD` an hour")
	flags.String("token-price", "", "an API's `PRICES` in USD for 1M tokens, such as input=0.15,output=0.60")
	flags.String("budget", "", "the most `USD` to spend on an API, in all commands since the last --fresh")
	flags.String("gpus", "", "the `NUMBER` of GPUs that the server has, over all replicas")
	flags.StringSlice("devices", nil, devicesUsage)
	flags.StringArray("metrics", nil, "the `URL` of the server's metrics page, or of each replica's (repeatable)")
	flags.StringArray("dcgm", nil, "the `URL` of a dcgm-exporter for the server's GPUs (repeatable)")
	flags.StringArray("profile", nil, profileUsage)
	flags.String("endpoint", "", "the `API` to load: chat, completions or embeddings")
	flags.StringSlice("users", nil, "the `LIST` of simultaneous users to measure, such as 1,4,16")
	flags.StringSlice("rates", nil, "the `LIST` of requests a second to offer in an open loop, such as 1,2,4")
	flags.String("pause", "", "the mean `TIME` that a user pauses after each reply")
	flags.String("trace", "", "replay the trace in this `FILE`, or the agents' traces in this folder")
	flags.StringSlice("speeds", nil, "the `LIST` of speeds at which to replay a trace, such as 1,2,4")
	flags.StringSlice("window", nil, "the `START,END` of the part of a trace to replay, such as 10m,20m")
	flags.String("arrivals", "", "the `KIND` of an open loop's arrivals: poisson or constant")
	flags.StringSlice("batch", nil, "the `LIST` of batch sizes for embeddings (default 1)")
	flags.Bool("search", false, "search for the highest load within the SLO (default without --users or --rates)")
	flags.Bool("thorough", false, "search more finely, with a fuller curve of whole levels; about 5 times as slow")
	flags.String("repeats", "", "the `NUMBER` of times to measure each level, so that its noise is known")
	flags.String("start", "", "`HOW` users start: steady or burst")
	flags.String("warmup", "", warmupUsage)
	flags.String("duration", "", "each level's measured `TIME` (default 60s, or twice a request's time)")
	flags.String("requests", "", "the `NUMBER` of requests in a burst (default 5 a user, and at least 50)")
	flags.String("timeout", "", "the `TIME` of silence that fails a request (default 10m)")
	flags.Bool("ignore-eos", true, "make a load's replies reach their length; --ignore-eos=false lets them end sooner")
	flags.String("slo", "", "the `LIMITS` on latency (default ttft_p99=2s,itl_p50=50ms)")
	flags.StringArray("task", nil, "a `TASK` to score: a built-in name, or a .toml file (repeatable)")
	flags.String("limit", "", "ask a sample of this `NUMBER` of each task's questions")
	flags.String("samples", "", "the `NUMBER` of replies to each question, each with its own seed (default 1)")
	flags.Int64("max-tokens", 0, "the most `TOKENS` in a task's reply (default 4096, or the task's own)")
	flags.Float64("temperature", 0, "a task's temperature, as a `NUMBER` (default 0, or the task's own)")
	flags.String("concurrency", "", "the `NUMBER` of questions open at once (default 64, or the server's slots)")
	flags.Bool("thinking", false, "turn the model's thinking on, or off with --thinking=false")
	flags.String("datasets", "", "read datasets from this `DIR` instead of downloading them")
	flags.String("seed", "", "the `NUMBER` that seeds prompts and samples (default 0)")
	return flags
}

// samplingFlags set fields of the plan's table sampling.
var samplingFlags = []string{"max_tokens", "temperature"}

func planFlags(settings *pflag.FlagSet) plan.Flags {
	values := plan.Flags{}
	sampling := map[string]any{}
	settings.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			return
		}
		key := strings.ReplaceAll(flag.Name, "-", "_")
		if slices.Contains(samplingFlags, key) {
			sampling[key], _ = strconv.ParseFloat(flag.Value.String(), 64) // the flag has parsed it already
			values["sampling"] = sampling
			return
		}
		if key == "profile" || key == "task" || key == "label" {
			key += "s" // the flag is repeated, where the plan has a list
		}
		values[key] = planValue(flag.Value)
	})
	return values
}

// planValue gives a flag's value as a list, a bool or text, as the plan's file would.
func planValue(value pflag.Value) any {
	if list, ok := value.(pflag.SliceValue); ok {
		var items []any
		for _, item := range list.GetSlice() {
			items = append(items, item)
		}
		return items
	}
	if value.Type() == "bool" {
		return value.String() == "true"
	}
	return value.String()
}

func (f collectFlags) pairs() (*plan.Plan, []plan.Pair, error) {
	values := planFlags(f.settings)
	if values["url"] != nil {
		if f.selection.Hardware != "" {
			values["hardware"] = f.selection.Hardware
		}
		p, err := plan.ForURL(values)
		if err != nil {
			return nil, nil, err
		}
		return p, p.Pairs, checkBudgetHasAPI(p)
	}
	for _, name := range []string{"model", "precision", "engine"} {
		if values[name] != nil {
			return nil, nil, badinput.Errorf("--%s goes with --url; pick from a plan with --pair", name)
		}
	}
	p, err := f.readPlan(values)
	if err != nil {
		return nil, nil, err
	}
	if err := checkBudgetHasAPI(p); err != nil {
		return nil, nil, err
	}
	f.selection.Anywhere = f.dryRun || f.list
	pairs, err := p.Select(f.selection)
	return p, pairs, err
}

// checkBudgetHasAPI looks at the whole plan, whose budget may be for pairs that are not selected.
func checkBudgetHasAPI(p *plan.Plan) error {
	hasBudget := slices.ContainsFunc(p.Pairs, func(pair plan.Pair) bool { return pair.Budget > 0 })
	hasAPI := slices.ContainsFunc(p.Pairs, func(pair plan.Pair) bool { return pair.TokenPrice.IsSet() })
	if hasBudget && !hasAPI {
		const remedy = "set token_price, or --token-price. For a machine, remove it, and see the cost with --dry-run"
		return badinput.Errorf("a budget cannot be kept without prices by the token; %s", remedy)
	}
	return nil
}
