package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/results"
)

var millisecondsIn = map[string]float64{"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1000, "sec": 1000}

// digest is a short hash of values that must be told apart, but must not be published.
func digest(nodes ...node) string {
	var text []byte
	for _, n := range nodes {
		text = fmt.Appendln(text, dataset.AsText(n.decoded()))
	}
	return results.Checksum(text)[:12]
}

func quotient(dividend, divisor *float64) *float64 {
	if dividend == nil || results.OrZero(divisor) <= 0 {
		return nil
	}
	return new(*dividend / *divisor)
}

// latencyOf reads a distribution, under the names that any of the tools gives its figures.
func latencyOf(figure func(name string) *float64) results.Latency {
	return results.Latency{
		P50:  cmp.Or(figure("p50"), figure("median")),
		P90:  figure("p90"),
		P95:  figure("p95"),
		P99:  figure("p99"),
		Mean: cmp.Or(figure("mean"), figure("avg")),
	}
}

// latency reads a distribution that is an object. GuideLLM keeps the percentiles in one of their own.
func (n node) latency(toMS float64) results.Latency {
	return latencyOf(func(name string) *float64 { return n.at("percentiles."+name, name).times(toMS) })
}

func toolName(name string, version node) string {
	return strings.TrimSpace(name + " " + version.text())
}

// rerank is an endpoint that other tools measure, and collect does not.
const rerank = "rerank"

// completionBackends are the clients' names for APIs that take plain text.
var completionBackends = []string{"openai", "vllm", "sglang", "sglang-native", "sglang-oai", "lmdeploy"}

// endpointOf reads a tool's name for an API, or the API's path.
func endpointOf(name string) string {
	switch {
	case strings.Contains(name, "rerank"):
		return rerank
	case strings.Contains(name, "embedding"):
		return llm.Embeddings
	case strings.Contains(name, "chat"):
		return llm.Chat
	case strings.Contains(name, "completions"), slices.Contains(completionBackends, name):
		return llm.Completions
	}
	return name
}

// cappedArrivals marks an open loop that held requests back, since the tools leave that wait out of its latencies.
func cappedArrivals(arrivals string, maxInFlight *int) string {
	if maxInFlight == nil {
		return arrivals
	}
	return fmt.Sprintf("%s, at most %d at once", arrivals, *maxInFlight)
}

// settingsOf reads NAME=VALUE,NAME=VALUE.
func settingsOf(text string) node {
	settings := map[string]string{}
	for setting := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(setting, "=")
		settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return objectOf(settings)
}
