package evals

import (
	"encoding/json"
	"slices"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/task"
)

// samplingIn picks the sampling out of a request's fields.
func samplingIn(fields llm.Fields) task.Sampling {
	sampling := task.Sampling{}
	for name, value := range fields {
		if name == llm.MaxCompletionTokens || slices.Contains(task.SamplingKeys(), name) {
			sampling[name] = value
		}
	}
	return sampling
}

// NoteSampling gives scores the sampling that their samples were sent with, where that is not the plan's.
// If the samples differ, it is the one with the lowest token limit.
func NoteSampling(scores []results.Score, samples []results.Sample) {
	var lowest task.Sampling
	var sent string
	for _, sample := range samples {
		var sampling task.Sampling
		err := json.Unmarshal([]byte(sample.Sampling), &sampling)
		if err == nil && (lowest == nil || sampling.Limit() < lowest.Limit()) {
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
