package evals

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"infercard/internal/llm"
	"infercard/internal/results"
)

// Sampling holds the request fields that shape a reply, such as temperature and top_k.
type Sampling map[string]any

// SamplingKeys lists the fields that a plan's sampling may set.
func SamplingKeys() []string {
	return []string{
		"temperature", "top_p", "top_k", "min_p", "max_tokens", "seed",
		"presence_penalty", "frequency_penalty", "repetition_penalty", "reasoning_effort",
	}
}

// WithDefaults adds greedy sampling and 4,096 tokens, where s does not say otherwise.
func (s Sampling) WithDefaults() Sampling {
	all := Sampling{"temperature": 0, "top_p": 1, "max_tokens": 4096, "seed": 1234}
	maps.Copy(all, s)
	return all
}

// String is the form that is stored.
func (s Sampling) String() string {
	encoded, _ := json.Marshal(s) // it was read from TOML or JSON
	return string(encoded)
}

// samplingIn picks the sampling out of a request's fields.
func samplingIn(fields llm.Fields) Sampling {
	sampling := Sampling{}
	for name, value := range fields {
		if name == llm.MaxCompletionTokens || slices.Contains(SamplingKeys(), name) {
			sampling[name] = value
		}
	}
	return sampling
}

// limit is the token limit, under either of its names, or 0.
func (s Sampling) limit() int {
	value, renamed := s[llm.MaxCompletionTokens]
	if !renamed {
		value = s[llm.MaxTokens]
	}
	limit, _ := strconv.ParseFloat(fmt.Sprint(value), 64) // TOML and JSON give several types of number
	return int(limit)
}

// NoteSampling gives scores the sampling that their samples were sent with, where that is not the plan's.
// If the samples differ, it is the one with the lowest token limit.
func NoteSampling(scores []results.Score, samples []results.Sample) {
	var lowest Sampling
	var sent string
	for _, sample := range samples {
		var sampling Sampling
		err := json.Unmarshal([]byte(sample.Sampling), &sampling)
		if err == nil && (lowest == nil || sampling.limit() < lowest.limit()) {
			lowest = sampling
			sent = sample.Sampling
		}
	}
	if sent == "" {
		return
	}
	for i := range scores {
		scores[i].PlannedSampling = scores[i].Sampling
		scores[i].Sampling = sent
	}
}
