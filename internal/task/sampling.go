package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"infercard/internal/badinput"
	"infercard/internal/drift"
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
	if !isNumber || name == "max_tokens" && n < 1 {
		return fmt.Errorf("%s needs a number, not %#v", name, value)
	}
	return nil
}

// driftTokens is enough, since most replies that part have done so by then.
const driftTokens = 64

// SamplingUnder is how the task is asked, given what a plan states.
func (t *Task) SamplingUnder(stated Sampling) Sampling {
	if t.IsDrift() { // anything but the likeliest token would be noise
		greedy := Sampling{"presence_penalty": 0, "frequency_penalty": 0, "repetition_penalty": 1}
		greedy["max_tokens"] = min(driftTokens, stated.WithDefaults().Limit())
		return greedy.WithDefaults()
	}
	all := t.Sampling.WithDefaults()
	maps.Copy(all, stated)
	return all
}

// RoughReplyTokens guesses a reply's length from its limit, for an estimate of a bill.
func (s Sampling) RoughReplyTokens() int {
	const usual = 500
	return min(s.Limit(), max(usual, s.Limit()/8))
}

// IsGreedy reports whether every sample of a question would be the same, but for noise.
func (s Sampling) IsGreedy() bool { return s.number("temperature") == 0 }

// ForAttempt gives each sample a seed of its own.
func (s Sampling) ForAttempt(attempt int) Sampling {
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

// Limit is the token limit, under either of its names, or 0.
func (s Sampling) Limit() int {
	return int(cmp.Or(s.number("max_completion_tokens"), s.number("max_tokens")))
}

// SampleCount is how many replies each question gets, when a plan asks for so many.
func (t *Task) SampleCount(asked int) int {
	if t.IsDrift() {
		return drift.Passes
	}
	return max(1, asked)
}
