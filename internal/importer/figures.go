package importer

import (
	"fmt"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/results"
)

var millisecondsIn = map[string]float64{"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1000, "sec": 1000}

// digest stands for values that must be told apart, and must not be published.
func digest(nodes ...node) string {
	var text []byte
	for _, n := range nodes {
		text = fmt.Appendln(text, dataset.AsText(n.value))
	}
	return results.Checksum(text)[:12]
}

func quotient(over, under *float64) *float64 {
	if over == nil || results.OrZero(under) <= 0 {
		return nil
	}
	return new(*over / *under)
}

// latency reads a distribution by the names that all the tools give its figures.
func latency(figure func(name string) *float64, mean string) results.Latency {
	return results.Latency{P50: figure("p50"), P90: figure("p90"), P95: figure("p95"), P99: figure("p99"), Mean: figure(mean)}
}

func toolName(name string, version node) string {
	return strings.TrimSpace(name + " " + version.text())
}

// endpointOf reads a tool's name for an API, or the API's path.
func endpointOf(name string) string {
	switch {
	case strings.Contains(name, "rerank"):
		return "rerank"
	case strings.Contains(name, "embedding"):
		return llm.Embeddings
	case strings.Contains(name, "chat"):
		return llm.Chat
	case strings.Contains(name, "completions"), name == "openai", name == "vllm":
		return llm.Completions
	}
	return name
}

// capped marks an open loop that held requests back, since the tools leave that wait out of its latencies.
func capped(arrivals string, most *int) string {
	if most == nil {
		return arrivals
	}
	return fmt.Sprintf("%s, at most %d at once", arrivals, *most)
}

// settingsOf reads NAME=VALUE,NAME=VALUE.
func settingsOf(text string) node {
	settings := map[string]any{}
	for setting := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(setting, "=")
		settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return node{settings}
}
