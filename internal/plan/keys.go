package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/task"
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
	profile      Profile // the settings that each profile starts from
	search       *bool
	arrivals     string
	slice        traceSlice
	weights      map[string]float64
	precisions   []string
	profileNames []string
	taskNames    []string
	modelNames   []string // the models that a hardware entry is limited to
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
	// ofLoad is for how a profile is measured, which its own table may say too.
	ofLoad     = anyPair | inProfile
	ofModel    = inModel | inExcept | inAttach
	ofRequests = ofModel | inHardware | inProfile
	ofMachine  = inHardware | inExcept | inAttach
	ofEngine   = launching | inEngine
)

// A change is a setting that has been read and checked.
type change func(*draft)

type key struct {
	in   scope
	read reader[change]
}

func (k key) allowed(in scope) bool { return k.in&in != 0 }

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

var (
	arrivalKind  = oneOf(results.Poisson, results.Constant)
	startKind    = oneOf(results.Steady, results.Burst)
	endpointName = oneOf(llm.Chat, llm.Completions, llm.Embeddings)
	someTime     = duration(time.Millisecond)
	tokenCount   = whole(1, workload.MaxTokens)
)

// keys lists every setting of a plan. A flag of collect sets the key of the same name.
var keys = map[string]key{
	"profiles":      sets(anyPair, setOf(text), func(d *draft) *[]string { return &d.profileNames }),
	"slo":           sets(ofLoad, limits, func(d *draft) *slo.SLO { return &d.profile.SLO }),
	"users":         {in: ofLoad, read: users},
	"rates":         {in: ofLoad, read: rates},
	"arrivals":      sets(ofLoad, arrivalKind, func(d *draft) *string { return &d.arrivals }),
	"max_in_flight": sets(ofLoad, whole(1, MaxUsers), func(d *draft) *int { return &d.profile.MaxInFlight }),
	"batch":         sets(ofLoad, setOf(whole(1, 100_000)), func(d *draft) *[]int { return &d.profile.Batch }),
	"search":        sets(ofLoad, pointerTo(boolean), func(d *draft) **bool { return &d.search }),
	"thorough":      sets(ofLoad, boolean, func(d *draft) *bool { return &d.profile.Thorough }),
	"repeats":       sets(ofLoad, whole(1, 100), func(d *draft) *int { return &d.profile.Repeats }),
	"start":         sets(ofLoad, startKind, func(d *draft) *string { return &d.profile.Start }),
	"warmup":        sets(ofLoad, pointerTo(duration(0)), func(d *draft) **time.Duration { return &d.profile.Warmup }),
	"duration":      sets(ofLoad, pointerTo(someTime), func(d *draft) **time.Duration { return &d.profile.Duration }),
	"requests":      sets(ofLoad, whole(1, 10_000_000), func(d *draft) *int { return &d.profile.Requests }),
	"endpoint":      sets(ofLoad, endpointName, func(d *draft) *string { return &d.profile.Endpoint }),
	"timeout":       sets(anyPair, someTime, func(d *draft) *time.Duration { return &d.Timeout }),
	"seed":          sets(anyPair, whole(0, maxCount), func(d *draft) *int { return &d.Seed }),
	"ignore_eos":    {in: anyPair, read: ignoreEOS},
	"body":          merges(ofLoad, body, func(d *draft) *llm.Fields { return &d.Body }),

	"mix":           sets(inProfile, weights, func(d *draft) *map[string]float64 { return &d.weights }),
	"scenario":      {in: inProfile, read: scenario},
	"input":         sets(inProfile, length, func(d *draft) *workload.Length { return &d.profile.Input }),
	"output":        sets(inProfile, length, func(d *draft) *workload.Length { return &d.profile.Output }),
	"shared_prefix": sets(inProfile, tokenCount, func(d *draft) *int { return &d.profile.SharedPrefix }),
	"image":         sets(inProfile, image, func(d *draft) *workload.Image { return &d.profile.Image }),
	"replay":        sets(inProfile, replay, func(d *draft) **workload.Replay { return &d.profile.Replay }),

	"system":      sets(inProfile, whole(0, workload.MaxTokens), func(d *draft) *int { return &d.profile.Talk.System }),
	"first_input": sets(inProfile, length, func(d *draft) *workload.Length { return &d.profile.Talk.FirstInput }),
	"turns":       sets(inProfile, length, func(d *draft) *workload.Length { return &d.profile.Talk.Turns }),
	"pause":       sets(inProfile, someTime, func(d *draft) *time.Duration { return &d.profile.Talk.Pause }),
	"trace":       sets(inProfile, trace, func(d *draft) **workload.Trace { return &d.profile.Trace }),
	"speeds":      sets(inProfile, speeds, func(d *draft) *[]float64 { return &d.profile.Speeds }),
	"window":      sets(inProfile, window, func(d *draft) *traceSlice { return &d.slice }),

	"conversation_header": sets(anyPair, headerName, func(d *draft) *string { return &d.ConversationHeader }),

	"tasks":       sets(anyPair, setOf(text), func(d *draft) *[]string { return &d.taskNames }),
	"limit":       sets(anyPair, whole(1, maxCount), func(d *draft) *int { return &d.Limit }),
	"samples":     sets(anyPair, whole(1, 1024), func(d *draft) *int { return &d.Samples }),
	"concurrency": sets(anyPair, whole(1, MaxUsers), func(d *draft) *int { return &d.Concurrency }),
	"datasets":    sets(anyPair, text, func(d *draft) *string { return &d.Datasets }),
	"sampling":    merges(anyPair, sampling, func(d *draft) *task.Sampling { return &d.StatedSampling }),
	"thinking":    sets(anyPair, pointerTo(boolean), func(d *draft) **bool { return &d.Server.Thinking }),
	"labels":      merges(anyPair, labels, func(d *draft) *map[string]string { return &d.Labels }),
	"publish":     sets(anyPair, boolean, func(d *draft) *bool { return &d.Publish }),
	"credit":      sets(inTop, credit, func(d *draft) *string { return &d.Credit }),
	"skip":        sets(ofModel|inHardware, text, func(d *draft) *string { return &d.Skip }),

	"repo":            sets(ofModel, text, func(d *draft) *string { return &d.Server.Repo }),
	"revision":        sets(ofModel, text, func(d *draft) *string { return &d.Server.Revision }),
	"file":            sets(inModel|inExcept, text, func(d *draft) *string { return &d.Server.File }),
	"model":           sets(ofModel|inProfile, text, func(d *draft) *string { return &d.Server.ServedName }),
	"precision":       sets(anyPair, setOf(lowerText), func(d *draft) *[]string { return &d.precisions }),
	"max_len":         sets(anyPair, whole(1, maxCount), func(d *draft) *int { return &d.Server.MaxLen }),
	"kv_cache_tokens": sets(ofModel|inHardware, whole(1, maxCount), func(d *draft) *int { return &d.KVTokens }),
	"tp":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.TP }),
	"pp":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.PP }),
	"dp":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.DP }),
	"ep":              sets(anyPair, whole(1, 4096), func(d *draft) *int { return &d.Server.EP }),

	"engine":        sets(anyPair, engineName, func(d *draft) **engine.Engine { return &d.Server.Engine }),
	"name":          sets(inEngine, engineName, func(d *draft) **engine.Engine { return &d.Server.Engine }),
	"command":       sets(ofEngine, command, func(d *draft) *[]string { return &d.Server.Command }),
	"args":          merges(ofEngine, arguments, func(d *draft) *table { return &d.Server.Args }),
	"env":           merges(ofEngine, tableOf(word), func(d *draft) *map[string]string { return &d.Server.Env }),
	"port":          sets(ofEngine, whole(1, 65535), func(d *draft) *int { return &d.Server.Port }),
	"ready_timeout": sets(ofEngine, someTime, func(d *draft) *time.Duration { return &d.ReadyTimeout }),
	"url":           sets(ofModel|inHardware, address, func(d *draft) *string { return &d.URL }),
	"metrics":       sets(ofModel|inHardware, setOf(address), func(d *draft) *[]string { return &d.Metrics }),
	"dcgm":          sets(ofMachine, setOf(address), func(d *draft) *[]string { return &d.DCGM }),
	"after_save":    sets(anyPair, hook, func(d *draft) *[]string { return &d.AfterSave }),
	"key_env":       sets(anyPair, variableName, func(d *draft) *string { return &d.KeyEnv }),

	"token_price": sets(ofModel|inHardware, tokenPrice, func(d *draft) *results.TokenPrice { return &d.TokenPrice }),
	"budget":      sets(anyPair, positive, func(d *draft) *float64 { return &d.Budget }),
	"headers":     merges(ofRequests, headers, func(d *draft) *map[string]string { return &d.Headers }),

	"partition":  sets(launching, partitionName, func(d *draft) *string { return &d.Slurm.Partition }),
	"gres":       sets(launching, resourceName, func(d *draft) *string { return &d.Slurm.GRES }),
	"time_limit": sets(launching, timeLimit, func(d *draft) *string { return &d.Slurm.TimeLimit }),
	"sbatch":     sets(launching, listOf(sbatchOption), func(d *draft) *[]string { return &d.Slurm.Options }),
	"setup":      sets(launching, listOf(word), func(d *draft) *[]string { return &d.Slurm.Setup }),

	"hardware":   sets(inAttach, text, func(d *draft) *string { return &d.Hardware.Name }),
	"models":     sets(inHardware, setOf(text), func(d *draft) *[]string { return &d.modelNames }),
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
	return func(d *draft) {
		d.profile.Users = list
		d.profile.Rates = nil
		d.arrivals = ""
	}, err
}

func rates(value any) (change, error) {
	list, err := setOf(positive)(value)
	outOfRange := func(rate float64) bool { return rate < minRate || rate > MaxUsers }
	if err == nil && slices.ContainsFunc(list, outOfRange) {
		err = fmt.Errorf("takes rates from %v to %d requests a second", minRate, MaxUsers)
	}
	return func(d *draft) {
		d.profile.Rates = list
		d.profile.Users = nil
	}, err
}
