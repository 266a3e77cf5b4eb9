package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"infercard/internal/engine"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// A command is the flags of one that a log shows, by their names without dashes. A switch is "true".
type command map[string]string

// commandLines matches the rest of a line, and the lines that continue it: after a backslash, or with a flag.
const commandLines = `((?:[^\n]*\\[ \t]*\n|[^\n]*\n[ \t]*-{1,2}[a-z])*[^\n]*)`

var (
	clientLine = regexp.MustCompile(`(?:vllm bench serve|benchmark_serving\.py|sglang\.bench_serving)` + commandLines)
	// namespaceLine is how the clients print their own arguments.
	namespaceLine  = regexp.MustCompile(`Namespace\((.*num_prompts=.*)\)`)
	namespaceValue = regexp.MustCompile(`(\w+)=('[^']*'|[^,]*)`)

	serverLine  = regexp.MustCompile(serverPrograms + commandLines)
	composeLine = regexp.MustCompile(`(?m)^[ \t]*command:[ \t]*[>|]?-?` + commandLines)
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s\\])+`)
	flagWord    = regexp.MustCompile(`^--?[A-Za-z]`)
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
		if flagWord.MatchString(word) {
			name, value, hasValue = strings.Cut(strings.TrimLeft(word, "-"), "=")
			name = flagName(name)
			flags[name] = cmp.Or(withoutQuotes(value), "true")
			continue
		}
		value = withoutQuotes(value)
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

func withoutQuotes(word string) string { return strings.Trim(word, `'"`) }

// clientCommand prefers the arguments that the client printed, in which a shell has filled in its variables.
func clientCommand(text string) (client command, found bool) {
	if printed := namespaceLine.FindStringSubmatch(text); printed != nil {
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

// serverCommands gives the last server that was started, or each replica of a Compose file.
func serverCommands(text string) (servers []command) {
	for _, match := range composeLine.FindAllStringSubmatch(text, -1) {
		arguments := match[1]
		program := "vllm"
		if named := serverLine.FindStringSubmatch(arguments); named != nil {
			program, arguments = named[1], named[2]
		}
		isServer := strings.Contains(arguments, "--") && !clientLine.MatchString(arguments)
		if server := newServer(program, arguments); isServer && server["model"] != "" {
			servers = append(servers, server)
		}
	}
	if len(servers) > 0 {
		return servers
	}
	for _, match := range slices.Backward(serverLine.FindAllStringSubmatch(text, -1)) {
		if server := newServer(match[1], match[2]); server["model"] != "" {
			return []command{server}
		}
	}
	return nil
}

// engineFlag holds a server's engine among its flags. No real flag has a space.
const engineFlag = "the engine"

func newServer(program, arguments string) command {
	server := parseCommand(arguments)
	server[engineFlag] = "vllm"
	if strings.Contains(program, "sglang") {
		server[engineFlag] = "sglang"
	}
	return server
}

// describeWorkload adds what the client's command says of its requests.
func (c command) describeWorkload(l *results.Level, isSGLang bool) {
	l.Endpoint = endpointOf(cmp.Or(c["backend"], "openai"))
	dataset := c["dataset-name"]
	if dataset == "" && c["random-input-len"] == "" {
		return // the default differs between releases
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
	input, output := c.count("random-input-len"), c.count("random-output-len")
	if areFixed && input > 0 && output > 0 {
		l.Input = strconv.Itoa(input + l.SharedPrefix)
		l.Output = strconv.Itoa(output)
	}
}

func (c command) count(name string) int { return node{c[name]}.countOrZero() }

// notSettings are flags that have a column of their own, or do not shape the server.
var notSettings = []string{
	engineFlag, "model", "served-model-name", "revision", "max-model-len",
	"tensor-parallel-size", "pipeline-parallel-size", "data-parallel-size",
	"host", "port", "download-dir", "trust-remote-code",
}

// describeServers adds the setup that the servers' commands give.
func describeServers(run *results.Run, servers []command) {
	if len(servers) == 0 {
		return
	}
	server := servers[0]
	weights := server["model"]
	run.Model = cmp.Or(run.Model, server["served-model-name"], weights)
	isCopyOfRepository := strings.Contains(run.Model, "/") && strings.HasSuffix(weights, "/"+run.Model)
	switch {
	case !engine.IsPath(weights) && strings.Contains(weights, "/"):
		run.Model = weights // the client may know it by another name
	case !isCopyOfRepository:
		run.PathDigest = engine.PathDigest(weights)
	}
	run.Engine = server[engineFlag]
	run.Revision = server["revision"]
	run.MaxLen = node{server["max-model-len"]}.count()
	run.TP = new(max(1, server.count("tensor-parallel-size")))
	run.PP = new(max(1, server.count("pipeline-parallel-size")))
	run.DP = new(max(1, server.count("data-parallel-size")) * len(servers))
	sharesGPUsBetweenReplicas := server["enable-dp-attention"] != ""
	if !sharesGPUsBetweenReplicas {
		run.GPUCount = new(*run.TP * *run.PP * *run.DP)
	}

	settings := server.publicSettings()
	for i, other := range servers {
		if !maps.Equal(other.publicSettings(), server.publicSettings()) {
			settings[fmt.Sprint("server-", i+1)] = digest(node{fmt.Sprint(other.publicSettings())})
		}
	}
	if len(settings) > 0 {
		encoded, _ := json.Marshal(settings) // text always encodes
		run.Settings = string(encoded)
	}
}

// publicSettings leaves out credentials, and has a digest in place of any value with a path or an address in it.
func (c command) publicSettings() map[string]string {
	settings := map[string]string{}
	for name, value := range c {
		if slices.Contains(notSettings, name) || redact.IsSecret(name) {
			continue
		}
		if strings.ContainsAny(value, `/\`) {
			value = "hidden-" + digest(node{value})[:8]
		}
		settings[name] = value
	}
	return settings
}

const serverPrograms = `(vllm serve|vllm\.entrypoints\.openai\.api_server|sglang\.launch_server)`
