package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"infercard/internal/engine"
	"infercard/internal/redact"
	"infercard/internal/results"
)

const serverPrograms = `(vllm serve|vllm\.entrypoints\.openai\.api_server|sglang\.launch_server|sglang serve)\b`

var (
	// serverLine has groups for the port that docker run publishes, the program, and its arguments.
	serverLine = regexp.MustCompile(
		`(?:\s(?:-p|--publish)[ =](?:[\d.]+:)?(\d+):\d+(?:[^\n]|\\[ \t]*\n)*?)?` + serverPrograms + commandLines)
	composeLine   = regexp.MustCompile(`(?m)^([ \t]*)command:[ \t]*[>|]?-?` + commandLines)
	composeStart  = regexp.MustCompile(`(?m)^services:`)
	composeEngine = regexp.MustCompile(`(?m)^[ \t]*image:.*(sglang|vllm)`)
	composePort   = regexp.MustCompile(`(?m)(?:^[ \t]*-|ports:[ \t]*\[)[ \t]*["']?(?:[\d.]+:)?(\d+):\d+`)
	portInURL     = regexp.MustCompile(`:(\d+)(?:/|$)`)
	defaultPorts  = map[string]string{"vllm": "8000", "sglang": "30000"}
)

// engineFlag holds a server's engine among its flags. No real flag has a space.
const engineFlag = "the engine"

// newServer takes any text that names the engine, and the port that a container publishes, if one does.
func newServer(program, arguments, published string) command {
	server := parseCommand(arguments)
	switch {
	case strings.Contains(program, "sglang"):
		server[engineFlag] = "sglang"
	case strings.Contains(program, "vllm"):
		server[engineFlag] = "vllm"
	}
	server["port"] = cmp.Or(published, server["port"], defaultPorts[server[engineFlag]])
	return server
}

// startedServers gives those that command lines start, in order.
func startedServers(text string) (servers []command) {
	for _, match := range serverLine.FindAllStringSubmatch(text, -1) {
		server := newServer(match[2], match[3], match[1])
		isProse := strings.Contains(server["model"], " ") && !strings.Contains(match[3], "-")
		if server["model"] != "" && !isProse {
			servers = append(servers, server)
		}
	}
	return servers
}

// composedServers gives those of the text's last Compose file that has any.
func composedServers(text string) (servers []command) {
	for _, file := range slices.Backward(composeStart.Split(text, -1)) {
		for _, service := range servicesOf(file) {
			if server := composedServer(service); server["model"] != "" {
				servers = append(servers, server)
			}
		}
		if len(servers) > 0 {
			break
		}
	}
	return servers
}

// servicesOf cuts a Compose file at each line that is indented less than a service's keys.
func servicesOf(file string) []string {
	first := composeLine.FindStringSubmatch(file)
	if first == nil {
		return nil
	}
	const deepest = 100
	indent := min(len(first[1]), deepest)
	if indent == 0 {
		return []string{file}
	}
	return regexp.MustCompile(fmt.Sprintf(`(?m)^[ \t]{0,%d}[^\s#]`, indent-1)).Split(file, -1)
}

func composedServer(service string) command {
	match := composeLine.FindStringSubmatch(service)
	if match == nil || !strings.Contains(match[2], "--") || clientLine.MatchString(service) {
		return nil
	}
	arguments := match[2]
	program := firstGroup(composeEngine, service)
	if named := serverLine.FindStringSubmatch(arguments); named != nil {
		program, arguments = named[2], named[3]
	} else if entry := serverLine.FindStringSubmatch(service); entry != nil {
		program = entry[2]
		arguments = strings.Trim(entry[3], `"'] `) + " " + arguments
	}
	return newServer(program, arguments, firstGroup(composePort, service))
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// running holds the servers that a log has shown so far.
type running struct {
	servers    []command
	areCompose bool
}

// update adds the servers that the text starts. Each replaces any on its port, and a Compose file replaces all.
func (r *running) update(text string) {
	if composed := composedServers(text); len(composed) > 0 {
		*r = running{servers: composed, areCompose: true}
		return
	}
	for _, started := range startedServers(text) {
		isReplaced := func(old command) bool { return r.areCompose || old["port"] == started["port"] }
		*r = running{servers: append(slices.DeleteFunc(r.servers, isReplaced), started)}
	}
}

// behind gives the server that listens at a port, or the replicas that share its load. It is empty if that is unclear.
// A lone server may be reached through another port, unless the log's clients went to several.
func (r *running) behind(port string, severalPorts bool) []command {
	atPort := slices.DeleteFunc(slices.Clone(r.servers), func(s command) bool { return s["port"] != port })
	switch {
	case len(atPort) == 1 && !isUnexpanded(port):
		return atPort
	case len(r.servers) == 0, severalPorts, len(r.servers) > 1 && !r.areCompose:
		return nil
	}
	for _, other := range r.servers {
		differs := func(flag string) bool { return other[flag] != r.servers[0][flag] }
		if differs("model") || slices.ContainsFunc(widthFlags, differs) {
			return nil
		}
	}
	return r.servers
}

// port is where a client sent its requests, or empty if there is no client.
func (c command) port(isSGLang bool) string {
	switch {
	case c == nil:
		return ""
	case c["base-url"] != "":
		return cmp.Or(firstGroup(portInURL, c["base-url"]), c["base-url"])
	case isSGLang && !strings.HasPrefix(c["backend"], "vllm"):
		return cmp.Or(c["port"], defaultPorts["sglang"])
	}
	return cmp.Or(c["port"], defaultPorts["vllm"])
}

var widthFlags = []string{"tensor-parallel-size", "pipeline-parallel-size", "data-parallel-size"}

// width is 1 where the command is whole and does not set it, and null where it is not plain.
func (c command) width(flag string, times int) *int {
	mayBeElsewhere := c[moreFlags] != "" || c["config"] != ""
	if c[flag] == "" && !mayBeElsewhere {
		return &times
	}
	if width := c.count(flag); width > 0 {
		return new(width * times)
	}
	return nil
}

// notSettings are flags that have a column of their own, or do not shape the server.
var notSettings = append([]string{
	engineFlag, moreFlags, "model", "served-model-name", "revision", "max-model-len",
	"host", "port", "download-dir", "trust-remote-code",
}, widthFlags...)

// describeServers adds the setup that the servers' commands give. It returns a note on what they leave unclear.
func describeServers(run *results.Run, servers []command) (note string) {
	server := servers[0]
	weights := server.stated("model")
	run.Model = cmp.Or(run.Model, server.stated("served-model-name"), weights)
	isCopyOfRepository := strings.Contains(run.Model, "/") && strings.HasSuffix(weights, "/"+run.Model)
	switch {
	case !engine.IsPath(weights) && strings.Contains(weights, "/"):
		run.Model = weights // the client may know it by another name
	case !isCopyOfRepository:
		run.PathDigest = engine.PathDigest(weights)
	}
	run.Engine = server[engineFlag]
	run.Revision = server.stated("revision")
	run.MaxLen = node{server["max-model-len"]}.count()
	run.TP = server.width("tensor-parallel-size", 1)
	run.PP = server.width("pipeline-parallel-size", 1)
	run.DP = server.width("data-parallel-size", len(servers))
	sharesGPUsBetweenReplicas := server["enable-dp-attention"] != ""
	switch {
	case run.TP == nil || run.PP == nil || run.DP == nil:
		note = "its server's flags are in a variable or a file, so its GPUs are not counted; give --gpus"
	case !sharesGPUsBetweenReplicas:
		run.GPUCount = new(*run.TP * *run.PP * *run.DP)
	}

	settings := server.settings()
	for i, other := range servers {
		if !maps.Equal(other.settings(), server.settings()) {
			settings[fmt.Sprint("server-", i+1)] = digest(node{fmt.Sprint(other.settings())})
		}
	}
	if len(settings) > 0 {
		encoded, _ := json.Marshal(settings) // text always encodes
		run.Settings = string(encoded)
	}
	return note
}

// settings leaves out credentials, and has a digest in place of any value with a path or an address in it.
// The rest are redacted with the run's other text.
func (c command) settings() map[string]string {
	settings := map[string]string{}
	for name, value := range c {
		if slices.Contains(notSettings, name) || redact.IsSecret(name) {
			continue
		}
		if strings.ContainsAny(value, `/\`) {
			value = hiddenValue(value)
		}
		settings[name] = value
	}
	return settings
}
