package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"infercard/internal/results"
)

// printedHeading opens the summary that vllm bench serve and SGLang's bench_serving print.
const printedHeading = "Serving Benchmark Result"

// printedKeys gives the key under which the tools' JSON has each printed figure.
var printedKeys = map[string]string{
	"backend":                         "backend",
	"successful requests":             "completed",
	"failed requests":                 "failed",
	"maximum request concurrency":     "max_concurrency",
	"max request concurrency":         "max_concurrency",
	"max reqeuest concurrency":        "max_concurrency", // as older SGLang prints it
	"request rate configured (rps)":   "request_rate",
	"traffic request rate":            "request_rate",
	"burstiness factor":               "burstiness",
	"benchmark duration (s)":          "duration",
	"total input tokens":              "total_input_tokens",
	"total generated tokens":          "total_output_tokens",
	"request throughput (req/s)":      "request_throughput",
	"output token throughput (tok/s)": "output_throughput",
}

var (
	printedFigure  = regexp.MustCompile(`(?m)(?:^|[|\]]|:\d\d(?:\.\d+)?Z? )[ \t]*([A-Za-z][\w ()/.-]*):[ \t]+(\S+)`)
	printedLatency = regexp.MustCompile(`^(mean|median|p\d+) (ttft|tpot|itl|e2el|e2e latency) \(ms\)$`)
	closingRule    = regexp.MustCompile(`(?m)={30,}[ \t]*$`)
	lineEnds       = regexp.MustCompile(`[\r\n]+`)
	colourCode     = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
	// nvidiaSMIDate is the only full date that such logs tend to have.
	nvidiaSMIDate = regexp.MustCompile(`(?m)^[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \d{4}`)
)

// readPrinted reads a log with one or more printed summaries.
func (r *reader) readPrinted(path, text string) (parts []part, err error) {
	text = colourCode.ReplaceAllString(text, "")
	text = lineEnds.ReplaceAllString(text, "\n")
	summaries := strings.Count(text, printedHeading)
	if summaries > maxRows {
		return nil, fmt.Errorf("%s: holds over %d results; split it", path, maxRows)
	}
	var servers []command
	for i, section := range sectionsOf(text) {
		place := path
		if summaries > 1 {
			place = fmt.Sprintf("%s: result %d", path, i+1)
		}
		if started := serverCommands(section); len(started) > 0 {
			servers = started // else the last one is still running
		}
		p, err := readSection(section, servers)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		p.place = place
		p.run.Hardware = gpuNamedBy(path)
		parts = append(parts, p)
	}
	return parts, nil
}

// sectionsOf gives each summary with its own commands, which a log has either all before or all after them.
func sectionsOf(text string) (sections []string) {
	pieces := strings.Split(text, printedHeading)
	_, commandsComeFirst := clientCommand(pieces[0])
	if _, hasAny := clientCommand(text); !hasAny {
		commandsComeFirst = true // the load is printed before each summary
	}
	before := pieces[0]
	for i, piece := range pieces[1:] {
		summary, after := cutSummary(piece)
		isLast := i == len(pieces)-2
		if !commandsComeFirst || isLast {
			summary += after
			after = ""
		}
		sections = append(sections, before+printedHeading+summary)
		before = after
	}
	return sections
}

// cutSummary takes the text after a heading, and cuts it after the rule that closes the summary.
func cutSummary(text string) (summary, after string) {
	headingEnd := strings.IndexByte(text, '\n') + 1
	rule := closingRule.FindStringIndex(text[headingEnd:])
	if rule == nil {
		return text, ""
	}
	return text[:headingEnd+rule[1]], text[headingEnd+rule[1]:]
}

func readSection(section string, servers []command) (part, error) {
	client, hasCommand := clientCommand(section)
	report, err := printedReport(section, client)
	if err != nil {
		return part{}, err
	}
	doc := node{report}
	// Releases that count failed requests also print any rate or concurrency that was set.
	statesLoad := hasCommand || doc.has("failed") || doc.has("request_rate") || doc.has("max_concurrency")
	if !statesLoad {
		return part{}, errors.New("says neither how many users it had nor its rate; paste the command above the result")
	}
	p, err := readVLLM(doc)
	if err != nil {
		return part{}, err
	}
	isSGLang := strings.Contains(section, "(retokenized)")
	if isSGLang {
		p.run.Tool = sglangTool
	}
	l := &p.levels[0]
	// The printed rate has two decimals, which is too few where requests are long.
	l.RequestS = cmp.Or(quotient(doc.at("completed").number(), doc.at("duration").number()), l.RequestS)
	if hasCommand {
		client.describeWorkload(l, isSGLang)
	}
	if date, err := time.Parse(time.ANSIC, nvidiaSMIDate.FindString(section)); err == nil {
		l.StartedAt = date.Format(results.TimeLayout)
	}
	p.run.Model = cmp.Or(client["model"], client["served-model-name"])
	describeServers(&p.run, servers)
	return p, nil
}

// printedReport gives a section's figures as the tool would have saved them.
func printedReport(section string, client command) (map[string]any, error) {
	report := map[string]any{}
	for _, flag := range []string{"backend", "max-concurrency", "request-rate", "burstiness", "num-prompts"} {
		if client[flag] != "" {
			report[strings.ReplaceAll(flag, "-", "_")] = client[flag]
		}
	}
	if client["ramp-up-strategy"] != "" {
		report["ramp_up_strategy"] = true
	}
	before, rest, _ := strings.Cut(section, printedHeading)
	summary, _ := cutSummary(rest)
	loadKeys := []string{"request_rate", "burstiness", "max_concurrency"}
	for key, value := range printedFigures(before) {
		if slices.Contains(loadKeys, key) {
			report[key] = value
		}
	}
	for key, value := range printedFigures(summary) {
		isFigure := key != "backend" && !slices.Contains(loadKeys, key)
		if isFigure && (node{value}).number() == nil && value != "nan" {
			return nil, fmt.Errorf("%s is %.20q, which is no number; give the log as the tool printed it", key, value)
		}
		report[key] = value
	}
	if !(node{report}).has("completed", "duration", "request_throughput") {
		return nil, errors.New("its summary is cut short; copy all of it")
	}
	return report, nil
}

// printedFigures gives the last value of each figure. A line may begin with a time or a container's name.
func printedFigures(text string) map[string]string {
	figures := map[string]string{}
	for _, match := range printedFigure.FindAllStringSubmatch(text, -1) {
		if key := printedKey(strings.ToLower(match[1])); key != "" {
			figures[key] = match[2]
		}
	}
	return figures
}

func printedKey(label string) string {
	if latency := printedLatency.FindStringSubmatch(label); latency != nil {
		metric := strings.Replace(latency[2], "e2e latency", "e2el", 1)
		return latency[1] + "_" + metric + "_ms"
	}
	return printedKeys[label]
}

var gpuInName = regexp.MustCompile(
	`(?:^|[^a-z0-9]|\dx)` +
		`(g?[abh][1-3]00|h20|[ah]800|a10g?|l40s?|v100|mi\d{3}x?|(?:rtx)?pro\d{4}|rtx\d{4})` +
		`(?:$|[^a-z0-9]|x\d)`)

// gpuNamedBy finds a GPU in the name of a log or of its two nearest folders. A log itself seldom names one,
// and without this a campaign's GPUs would merge into repeats of one setup.
func gpuNamedBy(path string) string {
	names := strings.Split(strings.ToLower(path), "/")
	for _, name := range slices.Backward(names[max(0, len(names)-3):]) {
		if match := gpuInName.FindStringSubmatch(name); match != nil {
			return match[1]
		}
	}
	return ""
}
