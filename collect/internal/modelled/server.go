// Package modelled works out a level's figures from predict's model of an engine, with no requests sent.
// Tests of the search and the tuner use it to try hundreds of servers in seconds.
package modelled

import (
	"cmp"
	"math"
	"math/rand/v2"

	"infercard/internal/predict"
)

// A Server is an engine, and what befalls it. Times are in seconds.
type Server struct {
	// Engine's limits are none at 0.
	predict.Engine
	// Noise is the deviation of a level's speed from the next one's.
	Noise float64
	Stall Stall
}

// A Stall stops the engine for so many Seconds, At a time since the bench began, and then again Every so often.
// With no Every, it comes once.
type Stall struct{ At, Seconds, Every float64 }

// forLevel draws the engine that one level meets.
func (s Server) forLevel(random *rand.Rand) predict.Engine {
	e := s.Slowed(math.Exp(s.Noise * random.NormFloat64()))
	e.Budget = cmp.Or(e.Budget, math.Inf(1))
	e.Slots = cmp.Or(e.Slots, math.Inf(1))
	e.KVTokens = cmp.Or(e.KVTokens, math.Inf(1))
	return e
}

// delay gives the time at which work really ends, that would else have lasted from one time to another.
func (s Stall) delay(from, to float64) float64 {
	start := s.At
	if s.Every > 0 && from > start {
		start += s.Every * math.Floor((from-start)/s.Every)
	}
	for start < to {
		to += max(0, start+s.Seconds-max(start, from))
		start += cmp.Or(s.Every, math.Inf(1))
	}
	return to
}
