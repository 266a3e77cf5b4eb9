package results

import "cmp"

// A TokenPrice is an API's. Only its input is always set.
type TokenPrice struct {
	Input       *float64 `json:"input" unit:"USD/Mtok" doc:"For a million prompt tokens. Null where the run is not of an API."`
	CachedInput *float64 `json:"cached_input" unit:"USD/Mtok" doc:"For those that it had cached. Null means no discount."`
	Output      *float64 `json:"output" unit:"USD/Mtok" doc:"For a million output tokens, reasoning included."`
}

// IsSet reports whether there is a price.
func (p TokenPrice) IsSet() bool { return p.Input != nil }

// Rates are those of input, cached input and output, for a million tokens.
func (p TokenPrice) Rates() Tokens {
	return Tokens{OrZero(p.Input), OrZero(cmp.Or(p.CachedInput, p.Input)), OrZero(p.Output)}
}

// Tokens holds a figure for each kind that an API bills: input, the cached part of that, and output.
type Tokens [3]float64

// CostAt is the bill in USD for so many tokens.
func (t Tokens) CostAt(rates Tokens) float64 {
	input, output := t[0], t[2]
	cached := min(t[1], input)
	return ((input-cached)*rates[0] + cached*rates[1] + output*rates[2]) / 1e6
}
