package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"infercard/evals"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/workload"
)

const (
	// MaxUsers is the most simultaneous requests that a level may have.
	MaxUsers = 100_000
	minRate  = 0.001
	maxCount = 1 << 30
)

// A draft is a pair while the plan's layers are applied to it.
type draft struct {
	Pair
	load       Profile // the settings that profiles start from
	search     *bool
	arrivals   string
	precisions []string
	profiles   []string
	tasks      []string
	models     []string // that a hardware entry is limited to
}

// A scope is a set of places in the file where a key may stand.
type scope uint

const (
	inTop scope = 1 << iota
	inModel
	inHardware
	inExcept
	inAttach
	inProfile
	inEngine

	// launching is for what only a launched server can be told. An attached one inherits none of it.
	launching = inTop | inModel | inHardware | inExcept
	anyPair   = launching | inAttach
	pacing    = anyPair | inProfile
	ofModel   = inModel | inExcept | inAttach
	ofMachine = inHardware | inExcept | inAttach
)

// A change is a setting that has been read and checked.
type change func(*draft)

type key struct {
	in   scope
	read reader[change]
}

// sets makes a key that replaces a field.
func sets[T any](in scope, read reader[T], field func(*draft) *T) key {
	return key{in, func(value any) (change, error) {
		v, err := read(value)
		return func(d *draft) { *field(d) = v }, err
	}}
}

// merges makes a key whose table adds to those of the layers before it.
func merges[M ~map[string]T, T any](in scope, read reader[map[string]T], field func(*draft) *M) key {
	return key{in, func(value any) (change, error) {
		entries, err := read(value)
		return func(d *draft) {
			merged := M{}
			maps.Copy(merged, *field(d))
			maps.Copy(merged, entries)
			*field(d) = merged
		}, err
	}}
}

// keys is the plan's vocabulary. A flag of collect sets the key of the same name.
var keys = map[string]key{
	"profiles":      sets(anyPair, setOf(text), func(d *draft) *[]string { return &d.profiles }),
	"slo":           sets(pacing, limits, func(d *draft) *slo.SLO { return &d.load.SLO }),
	"users":         {pacing, users},
	"rates":         {pacing, rates},
	"arrivals":      sets(pacing, oneOf(results.Poisson, results.Constant), func(d *draft) *string { return &d.arrivals }),
	"max_in_flight": sets(pacing, whole(1, MaxUsers), func(d *draft) *int { return &d.load.MaxInFlight }),
	"batch":         sets(pacing, setOf(whole(1, 100_000)), func(d *draft) *[]int { return &d.load.Batch }),
	"search":        sets(pacing, pointerTo(boolean), func(d *draft) **bool { return &d.search }),
	"start":         sets(pacing, oneOf(results.Steady, results.Burst), func(d *draft) *string { return &d.load.Start }),
	"warmup":        sets(pacing, pointerTo(duration(0)), func(d *draft) **time.Duration { return &d.load.Warmup }),
	"duration":      sets(pacing, pointerTo(duration(time.Millisecond)), func(d *draft) **time.Duration { return &d.load.Duration }),
	"requests":      sets(pacing, whole(1, 10_000_000), func(d *draft) *int { return &d.load.Requests }),
	"endpoint":      sets(pacing, oneOf(llm.Chat, llm.Completions, llm.Embeddings), func(d *draft) *string { return &d.load.Endpoint }),
	"timeout":       sets(anyPair, duration(time.Millisecond), func(d *draft) *time.Duration { return &d.Timeout }),
	"seed":          sets(anyPair, whole(0, maxCount), func(d *draft) *int { return &d.Seed }),

	"scenario":      {inProfile, scenario},
	"input":         sets(inProfile, length, func(d *draft) *workload.Length { return &d.load.Input }),
	"output":        sets(inProfile, length, func(d *draft) *workload.Length { return &d.load.Output }),
	"shared_prefix": sets(inProfile, whole(1, workload.MaxTokens), func(d *draft) *int { return &d.load.SharedPrefix }),
	"image":         sets(inProfile, picture, func(d *draft) *workload.Image { return &d.load.Image }),
	"replay":        sets(inProfile, replay, func(d *draft) **workload.Replay { return &d.load.Replay }),

	"tasks":       sets(anyPair, setOf(text), func(d *draft) *[]string { return &d.tasks }),
	"limit":       sets(anyPair, whole(1, maxCount), func(d *draft) *int { return &d.Limit }),
	"concurrency": sets(anyPair, whole(1, MaxUsers), func(d *draft) *int { return &d.Concurrency }),
	"datasets":    sets(anyPair, text, func(d *draft) *string { return &d.Datasets }),
	"sampling":    merges(anyPair, sampling, func(d *draft) *evals.Sampling { return &d.Sampling }),
	"thinking":    sets(anyPair, pointerTo(boolean), func(d *draft) **bool { return &d.Server.Thinking }),
	"publish":     sets(anyPair, boolean, func(d *draft) *bool { return &d.Publish }),
	"skip":        sets(ofModel|inHardware, text, func(d *draft) *string { return &d.Skip }),

	"repo":            sets(ofModel, text, func(d *draft) *string { return &d.Server.Repo }),
	"revision":        sets(ofModel, text, func(d *draft) *string { return &d.Server.Revision }),
	"file":            sets(inModel|inExcept, text, func(d *draft) *string { return &d.Server.File }),
	"model":           sets(ofModel, text, func(d *draft) *string { return &d.Server.ServedName }),
	"precision":       sets(anyPair, setOf(lowerText), func(d *draft) *[]string { return &d.precisions }),
	"max_len":         sets(anyPair, whole(1, maxCount), func(d *draft) *int { return &d.Server.MaxLen }),
	"kv_cache_tokens": sets(ofModel|inHardware, whole(1, maxCount), func(d *draft) *int { return &d.KVTokens }),
	"tp":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.TP }),
	"pp":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.PP }),
	"dp":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.DP }),
	"ep":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.EP }),

	"engine":        sets(anyPair, engineName, func(d *draft) **engine.Engine { return &d.Server.Engine }),
	"name":          sets(inEngine, engineName, func(d *draft) **engine.Engine { return &d.Server.Engine }),
	"command":       sets(launching|inEngine, command, func(d *draft) *[]string { return &d.Server.Command }),
	"args":          merges(launching|inEngine, arguments, func(d *draft) *table { return &d.Server.Args }),
	"env":           merges(launching|inEngine, tableOf(word), func(d *draft) *map[string]string { return &d.Server.Env }),
	"port":          sets(launching|inEngine, whole(1, 65535), func(d *draft) *int { return &d.Server.Port }),
	"ready_timeout": sets(launching|inEngine, duration(time.Millisecond), func(d *draft) *time.Duration { return &d.ReadyTimeout }),
	"url":           sets(ofModel|inHardware, address, func(d *draft) *string { return &d.URL }),
	"metrics":       sets(ofModel|inHardware, address, func(d *draft) *string { return &d.Metrics }),
	"dcgm":          sets(ofMachine, address, func(d *draft) *string { return &d.DCGM }),
	"after_save":    sets(anyPair, hook, func(d *draft) *[]string { return &d.AfterSave }),
	"key_env":       sets(anyPair, variableName, func(d *draft) *string { return &d.KeyEnv }),

	"partition":  sets(launching, matching(slurmName, "a partition's name"), func(d *draft) *string { return &d.Slurm.Partition }),
	"gres":       sets(launching, matching(slurmName, `a resource such as "gpu:h100"`), func(d *draft) *string { return &d.Slurm.GRES }),
	"time_limit": sets(launching, timeLimit, func(d *draft) *string { return &d.Slurm.TimeLimit }),
	"sbatch":     sets(launching, listOf(matching(slurmOption, `options such as "--mem=64G"`)), func(d *draft) *[]string { return &d.Slurm.Options }),
	"setup":      sets(launching, listOf(word), func(d *draft) *[]string { return &d.Slurm.Setup }),

	"hardware":   sets(inAttach, text, func(d *draft) *string { return &d.Hardware.Name }),
	"models":     sets(inHardware, setOf(text), func(d *draft) *[]string { return &d.models }),
	"gpu":        sets(ofMachine, text, func(d *draft) *string { return &d.Hardware.GPU }),
	"gpus":       sets(ofMachine, whole(1, 4096), func(d *draft) *int { return &d.Hardware.GPUs }),
	"devices":    sets(ofMachine, setOf(whole(0, 4095)), func(d *draft) *[]int { return &d.Hardware.Devices }),
	"machine":    sets(ofMachine, text, func(d *draft) *string { return &d.Hardware.Machine }),
	"price":      sets(ofMachine, pointerTo(positive), func(d *draft) **float64 { return &d.Hardware.Price }),
	"price_date": sets(ofMachine|inTop, date, func(d *draft) *string { return &d.Hardware.PriceDate }),
	"spot":       sets(ofMachine, pointerTo(boolean), func(d *draft) **bool { return &d.Hardware.Spot }),
}

// users and rates each displace the other, so that a flag can change a plan's kind of load.
func users(value any) (change, error) {
	list, err := setOf(whole(1, MaxUsers))(value)
	return func(d *draft) { d.load.Users, d.load.Rates, d.arrivals = list, nil, "" }, err
}

func rates(value any) (change, error) {
	list, err := setOf(positive)(value)
	if err == nil && slices.ContainsFunc(list, func(rate float64) bool { return rate < minRate || rate > MaxUsers }) {
		err = fmt.Errorf("takes rates from %v to %d requests a second", minRate, MaxUsers)
	}
	return func(d *draft) { d.load.Rates, d.load.Users = list, nil }, err
}
