// Package predict holds a small model of a continuous-batching engine, fits it to a run's levels,
// and says what other workloads would get from it. It is pure. Times are in seconds.
package predict

import "math"

// An Engine is the model's constants. It works in steps: each writes a token of every running reply,
// and reads as much of the waiting prompts as its budget allows.
type Engine struct {
	// Floor is the least time that a step takes: that of reading the weights.
	Floor float64
	// Experts is the most that the floor rises as a batch grows, where more tokens wake more experts.
	Experts float64
	// PerToken is the time to compute one token of a step. Below the floor it is hidden.
	PerToken float64
	// PerReply is added to a step for each running reply, and PerKVToken for each token of their contexts.
	PerReply, PerKVToken float64
	// PerPrompt is added to a step that reads a prompt, and Attention for each pair of that prompt's tokens.
	PerPrompt, Attention float64
	// Delay is the time that a request takes to reach the engine.
	Delay float64
	// Lag is the share of a step for which a busy engine has already planned when a request reaches it.
	Lag float64

	// Budget is the most tokens in a step, Slots the most requests that run, and KVTokens the cache's size.
	// None may be 0: infinity is no limit.
	Budget, Slots, KVTokens float64
	// Reserves admits a request only with room for its whole reply. Otherwise a full cache preempts the newest.
	Reserves bool
}

// halfAwake is the tokens in a step that wake half of a model's experts.
const halfAwake = 24

// stepTime leaves out the time to read the replies' contexts.
func (e *Engine) stepTime(replies, promptTokens, tokenPairs float64) float64 {
	tokens := replies + promptTokens
	floor := e.Floor + e.Experts*tokens/(tokens+halfAwake)
	seconds := smoothMax(floor, e.PerToken*tokens) + e.PerReply*replies
	if promptTokens > 0 {
		seconds += e.PerPrompt + e.Attention*tokenPairs
	}
	return seconds
}

// smoothMax is a little over the larger of two times, as reading and computing overlap only in part.
func smoothMax(a, b float64) float64 { return math.Sqrt(math.Sqrt(a*a*a*a + b*b*b*b)) }

// Slowed is the engine with every time multiplied.
func (e Engine) Slowed(factor float64) Engine {
	for _, seconds := range e.times() {
		*seconds *= factor
	}
	return e
}

func (e *Engine) times() []*float64 {
	return []*float64{
		&e.Floor, &e.Experts, &e.PerToken, &e.PerReply, &e.PerKVToken, &e.PerPrompt, &e.Attention, &e.Delay,
	}
}
