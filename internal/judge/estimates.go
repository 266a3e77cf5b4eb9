package judge

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"infercard/internal/results"
)

// meanLength prefers the server's count to a fixed length that was asked for.
func meanLength(measured *float64, asked string) float64 {
	if measured != nil {
		return *measured
	}
	if tokens, err := strconv.Atoi(asked); err == nil {
		return float64(tokens)
	}
	return math.NaN()
}

// InputTokens is the mean prompt's length, or NaN.
func (l Level) InputTokens() float64 { return meanLength(l.InputTokensMean, l.Input) }

// OutputTokens is the mean reply's length, or NaN.
func (l Level) OutputTokens() float64 { return meanLength(l.OutputTokensMean, l.Output) }

// TokensPerInput is the server's count for one input of a batch.
func (l Level) TokensPerInput() float64 {
	batch := max(1, results.OrZero(l.Batch))
	return results.OrNaN(l.InputTokensMean) / float64(batch)
}

// Served is requests a second: as recorded, or else as the output tokens imply.
func (l Level) Served() float64 {
	fromTokens := results.OrNaN(l.OutputTokS) / l.OutputTokens()
	return results.OrNaN(l.RequestS, results.Finite(fromTokens))
}

// InFlight is as recorded, or else by Little's law, or else the users.
func (l Level) InFlight() float64 {
	latencyMS := results.OrNaN(l.E2E.Mean, l.E2E.P50)
	byLittlesLaw := l.Served() * latencyMS / 1000
	byUsers := results.OrNaN(l.Users)
	return results.OrNaN(l.InFlightMean, results.Finite(byLittlesLaw), results.Finite(byUsers))
}

// meanRequest has the tokens of the level's mean request, by the server's count. They are zero where it gave none.
func (l Level) meanRequest() results.Tokens {
	if l.InputTokensMean == nil || results.OrZero(l.OutputTokensMean) == 0 && !l.IsEmbedding() {
		return results.Tokens{}
	}
	if l.IsEmbedding() {
		return results.Tokens{*l.InputTokensMean, 0, 0}
	}
	cached := results.OrZero(l.CachedTokensMean)
	if l.CachedShare != nil { // it counts a request that reports nothing as a miss
		cached = *l.CachedShare * *l.InputTokensMean
	}
	return results.Tokens{*l.InputTokensMean, cached, *l.OutputTokensMean, results.OrZero(l.CacheWriteTokensMean)}
}

// statedRequest has the lengths that the workload asks for, or zeros where it does not state both.
func (l Level) statedRequest() results.Tokens {
	input := results.OrNaN(l.InputTokensMean, middleOf(l.Input))
	output := results.OrNaN(l.OutputTokensMean, middleOf(l.Output))
	if !(input > 0 && output > 0) {
		return results.Tokens{}
	}
	return results.Tokens{input, 0, output}
}

// middleOf reads a length such as 1024, or a range such as 819..1024. It is nil for any other.
func middleOf(length string) *float64 {
	from, to, _ := strings.Cut(length, "..")
	return results.Finite((meanLength(nil, from) + meanLength(nil, cmp.Or(to, from))) / 2)
}

// impliedRate gives the requests a second of users who never pause, where a source has only mean latencies.
// By Little's law, it is the users over the time of one request. It is 0 where a rate was recorded, or cannot be told.
func impliedRate(stored results.Level) float64 {
	if stored.RequestS != nil || stored.OutputTokS != nil || stored.LoadKind() != results.UsersLoad {
		return 0
	}
	output := Level{Level: stored}.statedRequest()[2]
	if output == 0 {
		return 0
	}
	byTokens := results.OrNaN(stored.TTFT.Mean) + results.OrNaN(stored.TPOT.Mean)*(output-1)
	requestMS := results.OrNaN(stored.E2E.Mean, &byTokens)
	return results.OrZero(results.Finite(results.OrNaN(stored.Users) * 1000 / requestMS))
}
