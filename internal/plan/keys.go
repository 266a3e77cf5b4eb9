package plan

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/workload"
)

const (
	// MaxUsers is the most simultaneous requests that a level may have.
	MaxUsers = 100_000
	maxCount = 1 << 30
)

// A draft is a pair while the plan's layers are applied to it.
type draft struct {
	Pair
	load       Load // the settings that profiles start from
	search     *bool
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
	"profiles": sets(anyPair, setOf(text), func(d *draft) *[]string { return &d.profiles }),
	"slo":      sets(pacing, limits, func(d *draft) *slo.SLO { return &d.load.SLO }),
	"users":    sets(pacing, setOf(whole(1, MaxUsers)), func(d *draft) *[]int { return &d.load.Users }),
	"search":   sets(pacing, pointerTo(boolean), func(d *draft) **bool { return &d.search }),
	"start":    sets(pacing, oneOf(results.Steady, results.Burst), func(d *draft) *string { return &d.load.Start }),
	"warmup":   sets(pacing, pointerTo(duration(0)), func(d *draft) **time.Duration { return &d.load.Warmup }),
	"duration": sets(pacing, pointerTo(duration(time.Millisecond)), func(d *draft) **time.Duration { return &d.load.Duration }),
	"requests": sets(pacing, whole(1, 10_000_000), func(d *draft) *int { return &d.load.Requests }),
	"endpoint": sets(pacing, oneOf(llm.Chat, llm.Completions), func(d *draft) *string { return &d.load.Endpoint }),
	"input":    sets(inProfile, whole(1, workload.MaxTokens), func(d *draft) *int { return &d.load.Input }),
	"output":   sets(inProfile, whole(1, workload.MaxTokens), func(d *draft) *int { return &d.load.Output }),
	"timeout":  sets(anyPair, duration(time.Millisecond), func(d *draft) *time.Duration { return &d.Timeout }),
	"seed":     sets(anyPair, whole(0, maxCount), func(d *draft) *int { return &d.Seed }),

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
	"key_env":       sets(anyPair, variableName, func(d *draft) *string { return &d.KeyEnv }),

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

func engineName(value any) (*engine.Engine, error) {
	name, err := text(value)
	if err != nil {
		return nil, err
	}
	return engine.Named(name)
}

func address(value any) (string, error) {
	written, err := text(value)
	if err != nil {
		return "", err
	}
	return llm.BaseURL(written)
}

var (
	identifier     = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	anyPlaceholder = regexp.MustCompile(`(?:^|[^$])(\{[a-z_]+\})`)
)

// variableName never shows what it refuses, which may be the key itself.
func variableName(value any) (string, error) {
	if name, ok := value.(string); ok && identifier.MatchString(name) {
		return name, nil
	}
	return "", errors.New("must name an environment variable in capitals, such as API_KEY, and not hold the key")
}

func command(value any) ([]string, error) {
	if _, isList := value.([]any); !isList {
		return nil, wrong(value, `a list of words, such as ["my-server", "--port", "{port}"]`)
	}
	words, err := listOf(word)(value)
	for _, match := range anyPlaceholder.FindAllStringSubmatch(strings.Join(words, " "), -1) {
		if !slices.Contains(engine.Placeholders(), match[1]) {
			err = errors.Join(err, fmt.Errorf("unknown placeholder %s; %s", match[1], badinput.Suggest(match[1], engine.Placeholders())))
		}
	}
	return words, err
}

// arguments refuses the flags that have keys of their own, since the card would misreport them.
func arguments(value any) (table, error) {
	args, err := tableOf(anything)(value)
	own := map[string]string{"port": "port", "revision": "revision", "served-model-name": "model", "alias": "model", "api-key": "key_env"}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if key, ok := own[strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")]; ok {
			err = errors.Join(err, fmt.Errorf("%s does not belong here; use the plan's key %s", name, key))
		}
	}
	return args, err
}

func sampling(value any) (table, error) {
	known := []string{"temperature", "top_p", "top_k", "min_p", "max_tokens", "seed", "presence_penalty", "frequency_penalty", "repetition_penalty", "reasoning_effort"}
	fields, err := tableOf(anything)(value)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		_, isText := fields[name].(string)
		if n, isNumber := number(fields[name]); !slices.Contains(known, name) {
			err = errors.Join(err, fmt.Errorf("unknown key %s; %s", name, badinput.Suggest(name, known)))
		} else if name != "reasoning_effort" && (isText || !isNumber || name == "max_tokens" && n < 1) {
			err = errors.Join(err, fmt.Errorf("%s %w", name, wrong(fields[name], "a number")))
		}
	}
	return fields, err
}
