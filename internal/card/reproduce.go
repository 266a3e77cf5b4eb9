package card

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/results"
)

// Plan is an infercard.toml that puts the run's loads and tasks to a server started as the card says.
// A task that is not among the built-in ones is a file, which the reader must bring.
func (c Card) Plan(builtIn []string) string {
	var profiles, tasks []string
	var seed, remark string
	var tables strings.Builder
	for _, p := range c.Profiles {
		if len(p.Levels) == 0 {
			continue
		}
		seed = unless(p.Levels[0].Seed == 0, fmt.Sprint(p.Levels[0].Seed))
		name := p.Name
		for slices.Contains(profiles, quoted(name)) {
			name += "-again"
		}
		profiles = append(profiles, quoted(name))
		fmt.Fprintf(&tables, "\n[profile.%s]\n%s", quoted(name), p.asTable())
	}
	var sampling, limit string
	for _, s := range c.Scores {
		if !s.Headline || s.Subject != "" {
			continue
		}
		task := s.Task
		if !slices.Contains(builtIn, task) {
			task, remark = task+".toml", " # a .toml file is the publisher's own task, which is not published here"
		}
		if tasks, sampling = append(tasks, quoted(task)), inlineTable(s.Sampling); s.NPlanned != nil && s.NTotal != nil && *s.NPlanned < *s.NTotal {
			limit = fmt.Sprint(*s.NPlanned)
		}
	}
	return "[attach.server]\n" + assignments(
		"url", `"http://localhost:8000"`, "thinking", optional(c.Run.Thinking),
		"profiles", "["+strings.Join(profiles, ", ")+"]", "tasks", "["+strings.Join(tasks, ", ")+"]"+remark,
		"limit", limit, "seed", seed, "sampling", sampling,
	) + tables.String()
}

func (p Profile) asTable() string {
	var loads, batches []string
	for _, l := range p.Levels {
		if load := optional(l.Users) + optional(l.Rate); load != "" && !slices.Contains(loads, load) {
			loads = append(loads, load)
		}
		if l.Batch != nil && !slices.Contains(batches, optional(l.Batch)) {
			batches = append(batches, optional(l.Batch))
		}
	}
	list := func(items []string) string { return unless(len(items) == 0, "["+strings.Join(items, ", ")+"]") }
	seconds := func(s *float64) string { return unless(s == nil, `"`+optional(s)+`s"`) }
	var image [3]int
	_, noImage := fmt.Sscanf(p.Images, "%dx%dx%d", &image[0], &image[1], &image[2])
	window := p.Levels[0].Window
	return assignments(
		"endpoint", unless(p.Endpoint == "chat", quoted(p.Endpoint)), "input", lengthKey(p.Input), "output", lengthKey(p.Output),
		"shared_prefix", unless(p.SharedPrefix == 0, fmt.Sprint(p.SharedPrefix)),
		"image", unless(noImage != nil, fmt.Sprintf("{ width = %d, height = %d, count = %d }", image[0], image[1], image[2])),
		"replay", unless(!strings.HasPrefix(p.PromptSource, "replay:"), `"prompts.jsonl" # the run's own prompts are not published`),
		"users", unless(p.IsOpen(), list(loads)), "rates", unless(!p.IsOpen(), list(loads)), "arrivals", unless(!p.IsOpen(), quoted(p.Arrivals)),
		"batch", list(batches), "start", unless(p.Start != results.Burst, quoted(p.Start)), "requests", optional(window.BurstRequests),
		"warmup", seconds(window.WarmupS), "duration", seconds(window.DurationS), "slo", quoted(p.LimitsText))
}

var storedLength = regexp.MustCompile(`^(?:N\((\d+),(\d+)\) )?(\d+)(\.\.)?(\d*)$`)

func lengthKey(stored string) string {
	switch m := storedLength.FindStringSubmatch(stored); {
	case m == nil:
		return ""
	case m[4] == "":
		return m[3]
	default:
		return "{ " + Join(", ", unless(m[1] == "", "mean = "+m[1]+", sd = "+m[2]), "min = "+m[3], unless(m[5] == "", "max = "+m[5])) + " }"
	}
}

func inlineTable(object string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(object), &fields) != nil || len(fields) == 0 {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if bareKey.MatchString(name) && strings.IndexAny(string(fields[name]), "[{n") != 0 {
			parts = append(parts, name+" = "+string(fields[name]))
		}
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}

var bareKey = regexp.MustCompile(`^\w+$`)

// assignments takes keys and values in turn, and leaves out those with no value.
func assignments(pairs ...string) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		text += unless(pair[1] == "", pair[0]+" = "+pair[1]+"\n")
	}
	return text
}

// quoted is a TOML string, whose escapes are a superset of those that JSON's encoder writes.
func quoted(text string) string {
	encoded, _ := json.Marshal(text) // text always encodes
	return unless(text == "", string(encoded))
}

func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

func unless(omitted bool, text string) string {
	if omitted {
		return ""
	}
	return text
}
