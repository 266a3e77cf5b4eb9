package judge

import (
	"math"
	"slices"
	"strconv"

	"infercard/internal/results"
)

// memoryLimit is the requests that fit in the KV cache, at their stated lengths or else their measured means.
func (p Profile) memoryLimit(kvTokens *int, replicas int) *int {
	if kvTokens == nil || p.IsEmbedding() || p.IsMix() || p.LoadKind().UsesCache {
		return nil
	}
	if slices.ContainsFunc(p.Levels, Level.MetricsArePart) { // the cache is then only some replicas'
		return nil
	}
	input := p.Length(p.Input, p.PromptsAreAsAsked(), Level.InputTokens)
	output := p.Length(p.Output, true, Level.OutputTokens)
	var heldOnce float64
	if p.prefixWasCached(input) {
		heldOnce = float64(p.SharedPrefix)
	}
	perRequest := input + output - heldOnce
	if !(perRequest > 0) {
		return nil
	}
	freeInEach := max(0, float64(*kvTokens)/float64(replicas)-heldOnce)
	return new(replicas * int(freeInEach/perRequest))
}

// prefixWasCached reports whether, at some level, the server found over half of the shared prefix in its cache.
func (p Profile) prefixWasCached(inputTokens float64) bool {
	return slices.ContainsFunc(p.Levels, func(l Level) bool {
		byHitRate := results.Finite(results.OrNaN(l.CacheHitRate) * inputTokens)
		return results.OrNaN(l.CachedTokensMean, byHitRate) > float64(p.SharedPrefix)/2
	})
}

// Length is the fixed length asked for, if trusted, or else the mean over all requests. It is NaN without either.
func (p Profile) Length(asked string, trustAsked bool, measured func(Level) float64) float64 {
	if n, err := strconv.Atoi(asked); err == nil && trustAsked {
		return float64(n)
	}
	var tokens, requests float64
	for _, level := range p.Levels {
		mean := measured(level)
		if math.IsNaN(mean) {
			continue
		}
		weight := float64(max(1, results.OrZero(level.Requests)))
		tokens += mean * weight
		requests += weight
	}
	return tokens / requests
}

// PromptsAreAsAsked is false where images or a user's file set the prompts' length.
func (p Profile) PromptsAreAsAsked() bool {
	return p.Images == "" && !p.IsReplay()
}
