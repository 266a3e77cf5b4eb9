package card

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// firstOrNaN is the first figure that was recorded. If none was it is NaN, with which every comparison is false.
func firstOrNaN[T int | float64](figures ...*T) float64 {
	if figure := cmp.Or(figures...); figure != nil {
		return float64(*figure)
	}
	return math.NaN()
}

// isRecorded reports whether a value is a figure, and not the NaN that stands for an unrecorded one.
func isRecorded(value float64) bool { return !math.IsNaN(value) }

// finite is the value, or nil where it is NaN or infinite.
func finite(value float64) *float64 {
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return nil
	}
	return &value
}

// askedTokens reads a protocol's length, if it is one number and not a range.
func askedTokens(length string) (tokens int, ok bool) {
	tokens, err := strconv.Atoi(length)
	return tokens, err == nil
}

// meanLength prefers the server's count to a fixed length that was asked for.
func meanLength(measured *float64, asked string) float64 {
	if measured != nil {
		return *measured
	}
	if tokens, ok := askedTokens(asked); ok {
		return float64(tokens)
	}
	return math.NaN()
}

func (l Level) inputTokens() float64  { return meanLength(l.InputTokensMean, l.Input) }
func (l Level) outputTokens() float64 { return meanLength(l.OutputTokensMean, l.Output) }

// tokensPerInput is the server's count for one input of a batch.
func (l Level) tokensPerInput() float64 {
	batch := max(1, results.OrZero(l.Batch))
	return firstOrNaN(l.InputTokensMean) / float64(batch)
}

// served is requests a second: as recorded, or else as the output tokens imply.
func (l Level) served() float64 {
	fromTokens := firstOrNaN(l.OutputTokS) / l.outputTokens()
	return firstOrNaN(l.RequestS, finite(fromTokens))
}

// inFlight is as recorded, or else by Little's law, or else the users.
func (l Level) inFlight() float64 {
	latencyMS := firstOrNaN(l.E2E.Mean, l.E2E.P50)
	byLittlesLaw := l.served() * latencyMS / 1000
	byUsers := firstOrNaN(l.Users)
	return firstOrNaN(l.InFlightMean, finite(byLittlesLaw), finite(byUsers))
}

// failing reports whether more requests failed than any SLO allows.
func (l Level) failing() bool { return slices.Contains(l.Broken, slo.Errors) }
