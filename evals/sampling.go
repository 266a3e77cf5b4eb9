package evals

import (
	"encoding/json"
	"maps"
)

// Sampling holds the request fields that shape a reply, such as temperature and top_k.
type Sampling map[string]any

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
