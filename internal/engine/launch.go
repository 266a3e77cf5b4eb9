package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Spec is what a plan asks of a server. Zero values leave a choice to the engine.
type Spec struct {
	// Engine is nil where it is to be recognised from the live server.
	Engine *Engine
	// Launched is false for a server that is attached to.
	Launched bool
	// Command replaces the engine's own, and may hold placeholders.
	Command []string
	Args    map[string]any
	Env     map[string]string
	Port    int

	Repo, Revision, File string
	// ServedName is the model's name in requests.
	ServedName string
	Precision  string
	// Checkpoint means that the weights are already in that precision.
	Checkpoint bool
	// Embeddings launches the model to embed, and not to generate.
	Embeddings     bool
	MaxLen         int
	Thinking       *bool
	TP, PP, DP, EP int
}

// argsPlaceholder stands for all that the engine's own command would pass.
const argsPlaceholder = "{args}"

type flag struct {
	name  string
	value any
}

// CanLaunch reports whether the spec has a command, its own or its engine's.
func (s Spec) CanLaunch() bool {
	if s.usesEngineFlags() {
		return s.Engine != nil && s.Engine.launch != nil
	}
	return true
}

// usesEngineFlags reports whether the command is the engine's own, or asks for its flags.
func (s Spec) usesEngineFlags() bool {
	return len(s.Command) == 0 || slices.Contains(s.Command, argsPlaceholder)
}

func (s Spec) commandHolds(placeholder string) bool {
	return strings.Contains(strings.Join(s.Command, " "), placeholder)
}

func (s Spec) placeholders() map[string]string {
	number := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	return map[string]string{
		"{port}":      number(s.Port),
		"{model}":     cmp.Or(s.File, s.Repo),
		"{repo}":      s.Repo,
		"{file}":      s.File,
		"{revision}":  cmp.Or(s.Revision, "main"),
		"{precision}": s.Precision,
		"{max_len}":   number(s.MaxLen),
		"{tp}":        number(max(1, s.TP)),
		"{pp}":        number(max(1, s.PP)),
		"{dp}":        number(max(1, s.DP)),
	}
}

// Placeholders lists what a custom command may hold.
func Placeholders() []string {
	return append(slices.Sorted(maps.Keys(Spec{}.placeholders())), argsPlaceholder)
}

// Unfilled lists the placeholders of the command that the spec has no value for.
func (s Spec) Unfilled() (names []string) {
	for name, value := range s.placeholders() {
		if value == "" && name != "{port}" && s.commandHolds(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Argv returns the launch command. The plan's arguments replace the engine's of the same name.
func (s Spec) Argv() []string {
	var program []string
	var flags []flag
	if s.usesEngineFlags() {
		program, flags = s.Engine.launch(s)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Args)) {
		flags = slices.DeleteFunc(flags, func(f flag) bool { return plain(f.name) == plain(name) })
		flags = append(flags, flag{name, s.Args[name]})
	}
	var args []string
	for _, f := range flags {
		args = append(args, f.words()...)
	}
	if len(s.Command) == 0 {
		return append(program, args...)
	}
	return s.fillCommand(args)
}

// fillCommand fills the placeholders of the plan's command. args go at {args}, or else at the end.
func (s Spec) fillCommand(args []string) []string {
	var replacements []string
	for name, value := range s.placeholders() {
		replacements = append(replacements, name, value)
	}
	fill := strings.NewReplacer(replacements...)
	var argv []string
	for _, word := range s.Command {
		if word == argsPlaceholder {
			argv = append(argv, args...)
			args = nil
		} else {
			argv = append(argv, fill.Replace(word))
		}
	}
	return append(argv, args...)
}

// words writes true as a bare switch and false as its --no- form. A flag with no name is positional.
func (f flag) words() []string {
	name := f.name
	switch {
	case name == "":
		return []string{FormatValue(f.value)}
	case len(name) == 1:
		name = "-" + name
	case !strings.HasPrefix(name, "-"):
		name = "--" + name
	}
	switch value := f.value.(type) {
	case bool:
		if !value {
			name = "--no-" + strings.TrimLeft(name, "-")
		}
		return []string{name}
	case []any:
		words := []string{name}
		for _, item := range value {
			words = append(words, FormatValue(item))
		}
		return words
	}
	return []string{name, FormatValue(f.value)}
}

// FormatValue writes an argument's value as the engine reads it: a table is JSON.
func FormatValue(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(encoded)
}

// withValues drops the flags that the spec gives no value.
func withValues(flags ...flag) []flag {
	return slices.DeleteFunc(flags, func(f flag) bool { return f.value == "" || f.value == 0 || f.value == false })
}

// hasArg reports whether the plan passes any of the flags, in its arguments or its command.
// One that is set to false is not passed: its --no- form is.
func (s Spec) hasArg(names ...string) bool {
	words := slices.AppendSeq(slices.Clone(s.Command), maps.Keys(s.Args))
	for _, word := range words {
		switchedOff := s.Args[word] == false
		if slices.Contains(names, strings.TrimLeft(word, "-")) && !switchedOff {
			return true
		}
	}
	return false
}

// HubRevision is the revision to fetch, or "" where the weights are a local file.
func (s Spec) HubRevision() string {
	if s.File != "" {
		return ""
	}
	return s.Revision
}

// TakesPort reports whether the command can be told where to listen.
func (s Spec) TakesPort() bool {
	return s.usesEngineFlags() || s.commandHolds("{port}")
}
