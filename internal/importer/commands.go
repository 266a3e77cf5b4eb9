package importer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/redact"
	"infercard/internal/results"
)

// A command is the flags of one that a log shows, by their names without dashes. A switch is "true".
type command map[string]string

// commandLines matches the rest of a line, and the lines that continue it: after a backslash, or with a flag.
const commandLines = `((?:[^\n]*\\[ \t]*\n|[^\n]*\n[ \t]*-{1,2}[a-z])*[^\n]*)`

var (
	clientLine = regexp.MustCompile(clientPrograms + commandLines)
	// namespaceLine is how the clients print their own arguments.
	namespaceLine  = regexp.MustCompile(`(?:Namespace|TrafficArgs)\((.*num_prompts=.*)\)`)
	namespaceValue = regexp.MustCompile(`(\w+)=('[^']*'|[^,]*)`)

	shellWord = regexp.MustCompile(`(?:` + quotedText + `|\\\S|[^\s\\])+`)
	quoting   = regexp.MustCompile(quotedText + `|\\["']`)
	flagWord  = regexp.MustCompile(`^--?[A-Za-z]`)
)

const (
	clientPrograms = `(?:vllm bench serve|benchmark_serving\.py|` +
		`sglang[./](?:bench_serving|benchmark[./](?:serving|server_traffic))(?:\.py)?)`
	quotedText = `'[^']*'|"(?:\\.|[^"\\])*"`
	// moreFlags marks a command that has a variable in place of flags. No real flag has a space.
	moreFlags = "more flags"
)

// longNames gives one name to the flags that have several.
var longNames = map[string]string{
	"tp": "tensor-parallel-size", "tp-size": "tensor-parallel-size",
	"pp": "pipeline-parallel-size", "pp-size": "pipeline-parallel-size",
	"dp": "data-parallel-size", "dp-size": "data-parallel-size",
	"model-path": "model", "context-length": "max-model-len", "q": "quantization",
	"random-input": "random-input-len", "random-output": "random-output-len",
	"endpoint-type": "backend", "num-prompt": "num-prompts",
}

// parseCommand takes a word before any flag for the model, and stops where the shell would.
func parseCommand(text string) command {
	flags := command{}
	name := "model"
	hasValue := false
	for _, word := range shellWord.FindAllString(text, -1) {
		if strings.ContainsAny(word[:1], "|&;>#") || strings.HasPrefix(word, "2>") {
			break
		}
		value := word
		isSecretValue := redact.IsSecret(name) && !hasValue && !strings.HasPrefix(word, "--")
		if flagWord.MatchString(word) && !isSecretValue {
			name, value, hasValue = strings.Cut(strings.TrimLeft(word, "-"), "=")
			name = flagName(name)
			flags[name] = cmp.Or(withoutQuotes(value), "true")
			continue
		}
		value = withoutQuotes(value)
		if hasValue && isUnexpanded(value) {
			flags[moreFlags] = "true"
			continue
		}
		if hasValue {
			value = flags[name] + " " + value
		}
		flags[name] = value
		hasValue = true
	}
	return flags
}

func flagName(written string) string {
	name := strings.ReplaceAll(written, "_", "-")
	return cmp.Or(longNames[name], name)
}

// withoutQuotes gives a word as a shell would pass it on.
func withoutQuotes(word string) string {
	if !quoting.MatchString(word) {
		return strings.Trim(word, `'"`) // it may close a script that began before the command
	}
	return quoting.ReplaceAllStringFunc(word, func(quoted string) string {
		if quoted[0] == '\\' {
			return quoted[1:]
		}
		return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	})
}

func wordsOf(commandLine string) []string {
	words := shellWord.FindAllString(commandLine, -1)
	for i, word := range words {
		words[i] = withoutQuotes(word)
	}
	return words
}

// isUnexpanded is true of a value that a shell or a template had yet to fill in.
func isUnexpanded(value string) bool {
	return strings.ContainsAny(value, "$`") || strings.Contains(value, "{{")
}

// stated gives a flag's value, unless that is a variable.
func (c command) stated(name string) string {
	if isUnexpanded(c[name]) {
		return ""
	}
	return c[name]
}

// clientCommand gives the last one. It prefers the arguments that the client printed, whose variables are filled in.
func clientCommand(text string) (client command, found bool) {
	if all := namespaceLine.FindAllStringSubmatch(text, -1); all != nil {
		printed := all[len(all)-1]
		client = command{}
		for _, match := range namespaceValue.FindAllStringSubmatch(printed[1], -1) {
			if match[2] != "None" {
				client[flagName(match[1])] = withoutQuotes(match[2])
			}
		}
		return client, true
	}
	for _, match := range slices.Backward(clientLine.FindAllStringSubmatch(text, -1)) {
		if strings.Contains(match[1], "--") { // else it is only mentioned
			return parseCommand(match[1]), true
		}
	}
	return nil, false
}

// followsTrace reports whether a client sent its requests at a trace's own times.
func (c command) followsTrace() bool {
	isOn := func(name string) bool { return strings.EqualFold(c[name], "true") }
	ignoresTimes := isOn("no-self-timed") || strings.EqualFold(c["self-timed"], "false")
	return isOn("self-timed") || isOn("use-trace-timestamps") || c["dataset-name"] == "timed_trace" && !ignoresTimes
}

// describeWorkload adds what the client's command says of its requests.
func (c command) describeWorkload(l *results.Level, isSGLang bool) {
	if !isUnexpanded(c["backend"]) {
		l.Endpoint = endpointOf(cmp.Or(c["backend"], "openai"))
	}
	dataset := c["dataset-name"]
	// vLLM prints its arguments before the general flags replace the defaults of the others.
	inputFlag := cmp.Or(c["input-len"], c["random-input-len"])
	outputFlag := cmp.Or(c["output-len"], c["random-output-len"])
	if dataset == "" && inputFlag == "" {
		return // the default differs between releases
	}
	if isUnexpanded(dataset + c["random-prefix-len"] + c["random-range-ratio"]) {
		return
	}
	if dataset != "" && dataset != synthetic {
		l.PromptSource = replayOf(node{dataset}, node{path.Base(c["dataset-path"])})
		return
	}
	l.PromptSource = synthetic
	l.SharedPrefix = c.count("random-prefix-len")
	// A ratio of 0 fixes the lengths in vLLM, and one of 1 in SGLang. Other lengths are left to the measured means.
	ratio := node{c["random-range-ratio"]}.numberOrZero()
	areFixed := ratio == 0
	if isSGLang {
		areFixed = ratio == 1
	}
	input, output := node{inputFlag}.countOrZero(), node{outputFlag}.countOrZero()
	if areFixed && input > 0 && output > 0 {
		l.Input = strconv.Itoa(input + l.SharedPrefix)
		l.Output = strconv.Itoa(output)
	}
}

func (c command) count(name string) int { return node{c[name]}.countOrZero() }
