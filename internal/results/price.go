package results

import (
	"cmp"
	"encoding/json"
)

// cacheWriteMarkup is what OpenAI and Anthropic charge for a cache write, over the price of input.
const cacheWriteMarkup = 1.25

// A TokenPrice is an API's. Only its input is always set.
type TokenPrice struct {
	Input       *float64 `json:"input" unit:"USD/Mtok" doc:"For a million prompt tokens. Null where the run is not of an API."`
	CachedInput *float64 `json:"cached_input" unit:"USD/Mtok" doc:"For those that it had cached. Null means no discount."`
	Output      *float64 `json:"output" unit:"USD/Mtok" doc:"For a million output tokens, reasoning included."`
	CacheWrite  *float64 `json:"cache_write" unit:"USD/Mtok" doc:"For prompt tokens that it put in its cache. Null means 1.25 times input."`
}

// IsSet reports whether there is a price.
func (p TokenPrice) IsSet() bool { return p.Input != nil }

// Rates are for a million tokens of each kind.
func (p TokenPrice) Rates() Tokens {
	input := OrZero(p.Input)
	cacheWrite := cmp.Or(p.CacheWrite, new(cacheWriteMarkup*input))
	return Tokens{input, OrZero(cmp.Or(p.CachedInput, p.Input)), OrZero(p.Output), *cacheWrite}
}

// Tokens holds a figure for each kind that an API bills: input, the part of it that was read from a cache,
// output, and the part of input that was written to a cache.
type Tokens [4]float64

// MarshalJSON leaves out cache writes where there are none.
func (t Tokens) MarshalJSON() ([]byte, error) {
	if t[3] == 0 {
		return json.Marshal(t[:3])
	}
	return json.Marshal(t[:])
}

// CostAt is the bill in USD for so many tokens.
func (t Tokens) CostAt(rates Tokens) float64 {
	input, output := t[0], t[2]
	cached := min(t[1], input)
	written := min(t[3], input-cached)
	plain := input - cached - written
	return (plain*rates[0] + cached*rates[1] + output*rates[2] + written*rates[3]) / 1e6
}
