package evals

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"infercard/internal/badinput"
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

// CheckSampling refuses a field that is unknown, or has a value of the wrong kind.
func CheckSampling(name string, value any) error {
	if !slices.Contains(SamplingKeys(), name) {
		return fmt.Errorf("unknown key %s; %s", name, badinput.Suggest(name, SamplingKeys()))
	}
	if name == "reasoning_effort" {
		return nil
	}
	_, isText := value.(string)
	n, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	isNumber := !isText && err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	if !isNumber || name == llm.MaxTokens && n < 1 {
		return fmt.Errorf("%s needs a number, not %#v", name, value)
	}
	return nil
}

// driftTokens is enough, since most replies that part have done so by then.
const driftTokens = 64

// SamplingUnder is how the task is asked, given what a plan states.
func (t *Task) SamplingUnder(stated Sampling) Sampling {
	if t.isDrift() { // anything but the likeliest token would be noise
		greedy := Sampling{"presence_penalty": 0, "frequency_penalty": 0, "repetition_penalty": 1}
		greedy[llm.MaxTokens] = min(driftTokens, stated.WithDefaults().limit())
		return greedy.WithDefaults()
	}
	all := t.Sampling.WithDefaults()
	maps.Copy(all, stated)
	return all
}

// RoughReplyTokens guesses a reply's length from its limit, for an estimate of a bill.
func (s Sampling) RoughReplyTokens() int {
	const usual = 500
	return min(s.limit(), max(usual, s.limit()/8))
}

// IsGreedy reports whether every sample of a question would be the same, but for noise.
func (s Sampling) IsGreedy() bool { return s.number("temperature") == 0 }

// forAttempt gives each sample a seed of its own.
func (s Sampling) forAttempt(attempt int) Sampling {
	if attempt == 0 {
		return s
	}
	own := maps.Clone(s)
	own["seed"] = int64(s.number("seed")) + int64(attempt)
	return own
}

// number is 0 for a field that is not set. TOML and JSON give several types of number.
func (s Sampling) number(name string) float64 {
	value, _ := strconv.ParseFloat(fmt.Sprint(s[name]), 64)
	return value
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
	return int(cmp.Or(s.number(llm.MaxCompletionTokens), s.number(llm.MaxTokens)))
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
