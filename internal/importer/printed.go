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
	"peak concurrent requests":        "max_concurrent_requests",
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
	otherHeading   = regexp.MustCompile(`={3,} \w`)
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
	sections := sectionsOf(text)
	ports := map[string]bool{}
	for _, section := range sections {
		if section.client != nil {
			ports[section.port()] = true
		}
	}
	showsServer := hasServer(text)
	var started running
	for i, section := range sections {
		place := path
		if summaries > 1 {
			place = fmt.Sprintf("%s: result %d", path, i+1)
		}
		p, err := readSection(section)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		started.update(section.serverText)
		servers := started.behind(section.port(), len(ports) > 1)
		if len(servers) == 0 && showsServer {
			const note = "%s: the log does not show which server gave this result, so its setup is null; " +
				"import it alone, after its server's command"
			r.note(note, place)
		}
		if len(servers) > 0 {
			if note := describeServers(&p.run, servers); note != "" {
				r.note("%s: %s", place, note)
			}
		}
		p.place = place
		p.run.Hardware = gpuNamedBy(path)
		parts = append(parts, p)
	}
	return parts, nil
}

// A section is one summary, and what of the log belongs to it.
type section struct {
	// summary is empty where it is cut short.
	before, summary string
	// client is nil where the log shows none.
	client     command
	serverText string
	date       string
}

func (s section) isSGLang() bool { return strings.Contains(s.summary, "(retokenized)") }

func (s section) port() string { return s.client.port(s.isSGLang()) }

func hasServer(text string) bool {
	return len(composedServers(text)) > 0 || len(startedServers(text)) > 0
}

// sectionsOf gives each summary with its own commands. A log has its clients' either all before or all after
// their summaries, and so too its servers'.
func sectionsOf(text string) (sections []section) {
	pieces := strings.Split(text, printedHeading)
	summaries := make([]string, len(pieces))
	for i := 1; i < len(pieces); i++ {
		summaries[i], pieces[i] = cutSummary(pieces[i])
	}
	head, tail := pieces[0], pieces[len(pieces)-1]
	_, opensWithClient := clientCommand(head)
	_, hasClient := clientCommand(text)
	clientsFollow := hasClient && !opensWithClient
	// A server's command at the very end may describe the result above it, or start one that gave no result.
	endsWithServer := !hasServer(head) && hasServer(tail)
	serversFollow := clientsFollow && !hasServer(head) || endsWithServer && len(composedServers(tail)) > 0

	for i := 1; i < len(pieces); i++ {
		before, after := pieces[i-1], pieces[i]
		s := section{before: before, summary: summaries[i]}
		own := before
		if clientsFollow {
			own = after
		}
		s.client, _ = clientCommand(own)
		s.date = nvidiaSMIDate.FindString(own)
		if i == 1 {
			s.date = cmp.Or(nvidiaSMIDate.FindString(head), s.date)
		}
		if i == len(pieces)-1 {
			s.date = cmp.Or(s.date, nvidiaSMIDate.FindString(tail))
		}
		switch {
		case serversFollow:
			s.serverText = after
		case !endsWithServer:
			s.serverText = before
		}
		sections = append(sections, s)
	}
	return sections
}

// cutSummary takes the text after a heading, and cuts it after the rule that closes the summary.
// Without that rule there is no summary, since its last figure may have lost digits.
func cutSummary(text string) (summary, after string) {
	_, body, _ := strings.Cut(text, "\n")
	rule := closingRule.FindStringIndex(body)
	if rule == nil || otherHeading.MatchString(body[:rule[0]]) {
		return "", body
	}
	return body[:rule[1]], body[rule[1]:]
}

func readSection(section section) (part, error) {
	client := section.client
	hasCommand := client != nil
	if client.followsTrace() {
		return part{}, errTrace
	}
	report, err := printedReport(section)
	if err != nil {
		return part{}, err
	}
	doc := objectOf(report)
	// Releases that count failed requests also print any rate or concurrency that was set.
	statesLoad := hasCommand || doc.has("failed") || doc.has("request_rate") || doc.has("max_concurrency")
	if !statesLoad {
		return part{}, errors.New("says neither how many users it had nor its rate; paste the command above the result")
	}
	p, err := readVLLM(doc)
	if err != nil {
		return part{}, err
	}
	if section.isSGLang() {
		p.run.Tool = sglangTool
	}
	l := &p.levels[0]
	// The printed rate has two decimals, which is too few where requests are long.
	l.RequestS = cmp.Or(quotient(doc.at("completed").number(), doc.at("duration").number()), l.RequestS)
	if hasCommand {
		client.describeWorkload(l, section.isSGLang())
	}
	if date, err := time.Parse(time.ANSIC, section.date); err == nil {
		l.StartedAt = date.Format(results.TimeLayout)
	}
	p.run.Model = cmp.Or(client.stated("model"), client.stated("served-model-name"))
	return p, nil
}

// printedReport gives a section's figures as the tool would have saved them.
func printedReport(section section) (map[string]string, error) {
	client := section.client
	report := map[string]string{}
	for _, flag := range []string{"backend", "max-concurrency", "request-rate", "burstiness", "num-prompts"} {
		if client[flag] != "" {
			report[strings.ReplaceAll(flag, "-", "_")] = client[flag]
		}
	}
	if isUnexpanded(report["backend"]) {
		delete(report, "backend")
	}
	if client["ramp-up-strategy"] != "" {
		report["ramp_up_strategy"] = "true"
	}
	loadKeys := []string{"request_rate", "burstiness", "max_concurrency"}
	for key, value := range printedFigures(section.before) {
		if slices.Contains(loadKeys, key) {
			report[key] = value
		}
	}
	for key, value := range printedFigures(section.summary) {
		isFigure := key != "backend" && !slices.Contains(loadKeys, key)
		if isFigure && (node{value}).number() == nil && value != "nan" {
			return nil, fmt.Errorf("%s is %.20q, which is no number; give the log as the tool printed it", key, value)
		}
		report[key] = value
	}
	if !objectOf(report).has("completed", "duration", "request_throughput") {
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
