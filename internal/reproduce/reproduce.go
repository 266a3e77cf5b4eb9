// Package reproduce writes the plan that would measure a run again. It is pure.
package reproduce

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/judge"
	"infercard/internal/redact"
	"infercard/internal/results"
)

const (
	ownTaskComment = " # a .toml file is the publisher's own task, which is not published here"
	replayComment  = " # the run's own prompts are not published"
	hiddenComment  = " # put your own value where one is hidden"
)

// Plan is an infercard.toml that puts the run's loads and tasks to a server started as the card says.
// A task that is not among the built-in ones is a file, which the reader must bring.
func Plan(j judge.Judged, builtIn []string) string {
	profiles := planProfiles(j.Measured())
	tasks := planTasks(j.Scores, builtIn)

	var server tomlTable
	server.set("url", quoted("http://localhost:8000"))
	if j.Run.Replicas != nil {
		server.set("metrics", fmt.Sprintf("[] # list the metrics pages of your %d replicas", *j.Run.Replicas))
	}
	server.set("labels", inlineTable(j.Run.Labels))
	server.set("thinking", optional(j.Run.Thinking))
	ignoreEOS, body := planBody(j.Run.Body)
	server.set("ignore_eos", ignoreEOS)
	server.set("body", body)
	server.set("profiles", tomlList(profiles.quotedNames))
	server.set("tasks", tomlList(tasks.quotedNames)+tasks.comment)
	server.set("limit", tasks.limit)
	server.set("samples", tasks.samples)
	server.set("seed", profiles.seed)
	server.set("sampling", tasks.sampling)
	return "[attach.server]\n" + server.String() + profiles.tables
}

// plannedProfiles is what a plan says of the run's profiles, as TOML.
type plannedProfiles struct {
	quotedNames  []string
	seed, tables string
	// classKeys has, by each table's name, the keys that a mix would take from it.
	classKeys map[string]string
}

func (p *plannedProfiles) freeName(name, classKeys string) string {
	for p.classKeys[name] != "" {
		name += "-again"
	}
	p.classKeys[name] = classKeys
	return name
}

func classKeys(p results.Protocol, limits string) string {
	var table tomlTable
	planRequests(p, &table)
	table.set("slo", quoted(limits))
	return table.String()
}

// addClasses returns a mix's weights as the key mix takes them. A class's name is part of the workload,
// so a table that is there already is used again.
func (p *plannedProfiles) addClasses(mix judge.Profile) (weights []string) {
	for _, part := range mix.Parts() {
		name := part.Name
		keys := classKeys(part.Protocol, mix.Limits.Of(name).String())
		if p.classKeys[name] != keys {
			name = p.freeName(name, keys)
			p.tables += fmt.Sprintf("\n[profile.%s]\n%s", quoted(name), keys)
		}
		weights = append(weights, fmt.Sprint(quoted(name), " = ", part.Share))
	}
	return weights
}

func planProfiles(profiles []judge.Profile) plannedProfiles {
	planned := plannedProfiles{classKeys: map[string]string{}}
	names := make([]string, len(profiles))
	for i, p := range profiles {
		if !p.IsCalibration() {
			names[i] = planned.freeName(p.Name, classKeys(p.Protocol, p.Limits.String()))
		}
	}
	for i, p := range profiles {
		planned.seed = ""
		if seed := p.Levels[0].Seed; seed != 0 {
			planned.seed = fmt.Sprint(seed)
		}
		if p.IsCalibration() { // it picks its own lengths and loads
			if !slices.Contains(planned.quotedNames, quoted(results.Calibration)) {
				planned.quotedNames = append(planned.quotedNames, quoted(results.Calibration))
			}
			continue
		}
		weights := planned.addClasses(p)
		planned.quotedNames = append(planned.quotedNames, quoted(names[i]))
		planned.tables += fmt.Sprintf("\n[profile.%s]\n%s", quoted(names[i]), planTable(p, weights))
	}
	return planned
}

// plannedTasks is what a plan says of the run's tasks, as TOML.
type plannedTasks struct {
	quotedNames                       []string
	comment, limit, samples, sampling string
}

func planTasks(scores []judge.Score, builtIn []string) (planned plannedTasks) {
	var samplings []string
	for _, s := range scores {
		if !s.Headline || s.Subject != "" {
			continue
		}
		task := s.Task
		if !slices.Contains(builtIn, task) {
			task += ".toml"
			planned.comment = ownTaskComment
		}
		planned.quotedNames = append(planned.quotedNames, quoted(task))
		if !s.IsBy(results.DriftScorer) { // it has its own of both
			samplings = append(samplings, s.SamplingAsPlanned())
			planned.samples = optional(s.Samples)
		}
		// The context, and not a limit, leaves needles out.
		isSample := s.NPlanned != nil && s.NTotal != nil && *s.NPlanned < *s.NTotal
		if isSample && !s.IsBy(results.NeedleScorer) {
			planned.limit = fmt.Sprint(*s.NPlanned)
		}
	}
	planned.sampling = inlineTable(sharedFields(samplings))
	return planned
}

// sharedFields keeps the plain fields on which JSON objects agree. The others are their tasks' own defaults.
func sharedFields(objects []string) (shared map[string]any) {
	for i, object := range objects {
		fields := results.DecodeObject(object)
		if i == 0 {
			shared = fields
		}
		maps.DeleteFunc(shared, func(name string, value any) bool {
			switch value.(type) {
			case nil, []any, map[string]any:
				return true
			}
			return value != fields[name] || !bareKey.MatchString(name)
		})
	}
	return shared
}

// planTable is the body of the profile's table in a plan. It leaves out what is the default.
func planTable(p judge.Profile, weights []string) string {
	var table tomlTable
	if p.Endpoint != "chat" {
		table.set("endpoint", quoted(p.Endpoint))
	}
	if p.IsMix() {
		table.set("mix", tomlInline(weights))
	} else {
		planRequests(p.Protocol, &table)
	}

	loads, batches := loadsAndBatches(p.Levels)
	wasQuick := slices.ContainsFunc(p.Levels, func(l judge.Level) bool { return !l.IsWhole() })
	if !wasQuick { // a list would have the overloaded levels measured whole
		table.setList(p.LoadKind().Key, loads)
	}
	if p.LoadKind() == results.RateLoad {
		table.set("arrivals", quoted(p.Arrivals))
	}
	table.setList("batch", batches)
	if p.Start == results.Burst {
		table.set("start", quoted(p.Start))
	}

	window := p.Levels[0].Window
	table.set("requests", optional(window.BurstRequests))
	table.set("warmup", planSeconds(window.WarmupS))
	table.set("duration", planSeconds(window.DurationS))
	table.set("slo", quoted(p.Limits.Of("").String()))
	return table.String()
}

// planRequests writes the keys that say what is sent.
func planRequests(p results.Protocol, table *tomlTable) {
	table.set("input", planLength(p.Input))
	table.set("output", planLength(p.Output))
	if p.SharedPrefix != 0 && p.Arrivals != results.Paused {
		table.set("shared_prefix", fmt.Sprint(p.SharedPrefix))
	}
	table.set("image", planImage(p.Images))
	planSource(p, table)
	if p.Changes != "" {
		table.WriteString("# add its own " + tomlValue(p.Changes) + "\n")
	}
}

// planSource writes the keys of a replay, a trace or a conversation.
func planSource(p results.Protocol, table *tomlTable) {
	isReplay := strings.HasPrefix(p.PromptSource, "replay:")
	var lengths string
	if p.Output == results.RecordedLengths {
		lengths = ", recorded_lengths = true"
	}
	switch {
	case p.IsNatural():
		table.set("scenario", quoted(results.Natural))
	case isReplay && p.Arrivals == results.Paused:
		table.set("replay", `{ file = "chats.jsonl", conversations = true`+lengths+" }"+replayComment)
	case isReplay && lengths != "":
		table.set("replay", `{ file = "prompts.jsonl"`+lengths+" }"+replayComment)
	case isReplay:
		table.set("replay", quoted("prompts.jsonl")+replayComment)
	case strings.HasPrefix(p.PromptSource, "trace:"):
		table.set("trace", quoted("trace.jsonl")+" # the run's own trace is not published")
	case p.Arrivals == results.Paused:
		table.set("system", fmt.Sprint(p.SharedPrefix))
		table.set("first_input", planLength(p.FirstInput))
		table.set("input", planLength(p.TurnInput))
		table.set("turns", planLength(p.Turns))
	}
	if !strings.HasPrefix(p.Pause, "recorded") {
		table.set("pause", quoted(p.Pause))
	}
}

// loadsAndBatches lists each load and each batch size once.
func loadsAndBatches(levels []judge.Level) (loads, batches []string) {
	for _, l := range levels {
		load := fmt.Sprint(l.Load().Amount)
		if !slices.Contains(loads, load) {
			loads = append(loads, load)
		}
		batch := optional(l.Batch)
		if batch != "" && !slices.Contains(batches, batch) {
			batches = append(batches, batch)
		}
	}
	return loads, batches
}

// storedLength matches "128", "10..90", "10.." and "N(500,100) 200..900".
var storedLength = regexp.MustCompile(`^(?:N\((\d+),(\d+)\) )?(\d+)(\.\.)?(\d*)$`)

// planLength writes a protocol's length as a plan does.
func planLength(stored string) string {
	match := storedLength.FindStringSubmatch(stored)
	if match == nil {
		return ""
	}
	mean, sd := match[1], match[2]
	lowest, highest := match[3], match[5]
	isRange := match[4] != ""
	if !isRange {
		return lowest
	}
	var fields []string
	if mean != "" {
		fields = append(fields, "mean = "+mean, "sd = "+sd)
	}
	fields = append(fields, "min = "+lowest)
	if highest != "" {
		fields = append(fields, "max = "+highest)
	}
	return tomlInline(fields)
}

// planImage writes a protocol's images, such as "320x240x2", as a plan does.
func planImage(stored string) string {
	var width, height, images int
	if _, err := fmt.Sscanf(stored, "%dx%dx%d", &width, &height, &images); err != nil {
		return ""
	}
	return fmt.Sprintf("{ width = %d, height = %d, count = %d }", width, height, images)
}

func planSeconds(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return `"` + fmt.Sprint(*seconds) + `s"`
}

// planBody writes a setup's body as the two keys of a plan that make it.
func planBody(stored string) (ignoreEOS, body string) {
	fields := results.DecodeObject(stored)
	var removed []any
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fields[name] != nil {
			continue
		}
		delete(fields, name)
		if name == results.IgnoreEOS {
			ignoreEOS = "false"
		} else {
			removed = append(removed, name)
		}
	}
	if len(removed) > 0 {
		fields["remove"] = removed
	}
	body = inlineTable(fields)
	if strings.Contains(body, redact.Hidden) {
		body += hiddenComment
	}
	return ignoreEOS, body
}
