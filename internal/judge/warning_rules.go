package judge

import (
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
)

const (
	// cacheSlackTokens allows for random prompts that happen to begin alike.
	cacheSlackTokens = 4
	// hitRateSlack is the share of prompt tokens that the cache may hit without a warning.
	hitRateSlack = 0.01
	// UnsteadyLatencyClimb is the rise of latency in each third of a window from which it is not steady.
	UnsteadyLatencyClimb = 0.1
	// unsteadyKVClimb is the same for the KV cache's use.
	unsteadyKVClimb = 0.05
	// FallenHits is how far the cached share may be from the ideal by chance.
	FallenHits = 0.05
	// unsteadyMix is how far the prompts, or their hits, may differ between the window's halves.
	unsteadyMix = 0.2
	// fewestRepliesLong is how many replies, one after another, a trace should last.
	fewestRepliesLong = 10
	// silentFrom is the share of a reply's time after its last text that is worth a warning.
	silentFrom = 0.1
	// mostUnaccounted is the share of the tokens that a stream may leave unexplained.
	mostUnaccounted = 0.09
	// mostUnaccountedIfPacked is that for chunks of several words, as a word may be several tokens.
	mostUnaccountedIfPacked = 1.0 / 3
	// longestStep is the most tokens that speculative decoding is taken to send at once. More is a proxy's buffer.
	longestStep = 7
	// throttledFrom is the share of a GPU's readings from which it counts as slowed.
	throttledFrom = 0.05
)

// The client's lag matters from these floors, and from a share of the delay that it would add to.
const (
	readLagFloorMS   = 1
	clientLagFloorMS = 10
	sendLagFloorMS   = 25
	lagShareOfDelay  = 0.1
)

// From these shares of chunks read together, the client distorts the gaps, and then the medians too.
const (
	mergedShareForGaps    = 0.01
	mergedShareForMedians = 0.25
)

func hasFailures(l results.Level) bool {
	return results.OrZero(l.Failed)+results.OrZero(l.FailedOutside) > 0
}

func isRateLimited(l results.Level) bool { return slo.RateLimited(l.Figures) }

func hasShortOutputs(l results.Level) bool {
	return areTooShort(l) || results.OrZero(l.ShortOutputs) > 0
}

func areTooShort(l results.Level) bool { return slo.OffLength(l) && *l.OutputRatio < 1 }

func hasLongOutputs(l results.Level) bool {
	longOnAverage := slo.OffLength(l) && *l.OutputRatio > 1
	return longOnAverage || results.OrZero(l.LongOutputs) > 0
}

func lacksUsage(l results.Level) bool { return results.OrZero(l.NoUsage) > 0 }

// sentTogether is the share of chunks that the server's side sent with another.
// It leaves to client-bound those that piled up because the client read late.
func sentTogether(l results.Level) float64 {
	return results.OrNaN(l.BunchedShare) - results.OrZero(l.MergedShare)
}

func isBuffered(l results.Level) bool {
	couldBeSteps := sentTogether(l) <= 1-1.0/longestStep
	return slo.Bunched(l.Figures) && !couldBeSteps
}

func hasPackedChunks(l results.Level) bool {
	serverSide := results.Figures{BunchedShare: results.Finite(sentTogether(l))}
	comeInSteps := slo.ComeTogether(serverSide) && !isBuffered(l)
	return comeInSteps || slo.Packed(l.Figures) && !hasUnaccountedTokens(l)
}

func hasUnaccountedTokens(l results.Level) bool {
	if slo.TextIsPacked(l.Figures) && !lacksUsage(l) {
		return results.OrZero(l.UnaccountedShare) > mostUnaccountedIfPacked
	}
	return results.OrZero(l.UnaccountedShare) > mostUnaccounted
}

// leewayOf is how many times its TPOT a token may truly have taken, if the tokens that the text of packed chunks
// does not show were hidden. It is 0 where there are too few to matter.
func leewayOf(l results.Level) float64 {
	unaccounted := results.OrZero(l.UnaccountedShare)
	if unaccounted <= mostUnaccounted {
		return 0
	}
	return (1 - mostUnaccounted) / (1 - min(unaccounted, mostUnaccountedIfPacked))
}

func hasHiddenTokens(l results.Level) bool {
	return results.OrZero(l.HiddenTokensMean) >= 1 || results.OrZero(l.SilentShare) >= silentFrom
}

func hasCacheHits(l results.Level) bool {
	if l.IsMix() && l.CachedTokensMean != nil {
		return false // its classes tell, each by its own prompts
	}
	allowed := float64(results.OrZero(l.TemplateTokens) + sharedTokens(l) + cacheSlackTokens)
	if l.LoadKind().UsesCache {
		// What recorded conversations share is only guessed from their size.
		isKnown := !l.IsReplay() && !slices.ContainsFunc(l.Parts(), results.Part.IsReplay)
		beyondIdeal := results.OrNaN(l.CachedShare) - results.OrNaN(l.IdealShare) - FallenHits
		return isKnown && beyondIdeal*results.OrNaN(l.InputTokensMean) > allowed-float64(sharedTokens(l))
	}
	allowed += sharedInReplay(l)
	if l.CachedTokensMean != nil {
		return *l.CachedTokensMean > allowed+hitRateSlack*results.OrZero(l.InputTokensMean)
	}
	// A preempted request finds its own prompt in the cache when it resumes.
	if results.OrZero(l.Preemptions) != 0 {
		return false
	}
	hitRate := results.OrNaN(l.CacheHitRate) - hitRateSlack
	return hitRate*meanLength(l.InputTokensMean, l.Input) > allowed
}

// sharedInReplay is the most tokens that a replay's mean prompt has in common with earlier ones. Their share is
// worked out from bytes, so it allows for shared text that has twice as many tokens to a byte as the rest.
func sharedInReplay(l results.Level) float64 {
	if l.IdealShare == nil {
		return 0
	}
	const markTokens = 11
	shared := 2 * *l.IdealShare
	own := 1 - *l.IdealShare
	return markTokens + shared/(shared+own)*results.OrZero(l.InputTokensMean)
}

func isNotSteady(l results.Level) bool {
	latencyClimbs := results.OrZero(l.LatencyClimb) >= UnsteadyLatencyClimb
	kvUseClimbs := results.OrZero(l.KVUseClimb) >= unsteadyKVClimb
	return latencyClimbs || kvUseClimbs
}

func mixDrifted(l results.Level) bool { return results.OrZero(l.MixDrift) >= unsteadyMix }

func isShortTrace(l results.Level) bool {
	windowMS := (results.OrNaN(l.WindowEndUS) - results.OrNaN(l.WindowStartUS)) / 1000
	return l.Arrivals == results.Timed && l.IsWhole() && windowMS < fewestRepliesLong*results.OrNaN(l.E2E.P50)
}

func isShortReplay(l results.Level) bool {
	return results.OrNaN(l.Requests) > results.OrNaN(l.ColdAfter)
}

func isThrottled(l results.Level) bool {
	return results.OrZero(l.ThrottledShare) >= throttledFrom
}

// isClientBound also holds where the client distorts only the gaps between tokens.
func isClientBound(l results.Level) bool {
	mergesChunks := results.OrNaN(l.MergedShare) >= mergedShareForGaps
	delaysGaps := lagMatters(l.ClientLagMS, clientLagFloorMS, results.OrNaN(l.ITL.Mean))
	return ClientSetsMedians(l) || mergesChunks || delaysGaps
}

// ClientSetsMedians reports whether the client was so late that no cause can be read from the delays.
func ClientSetsMedians(l results.Level) bool {
	mergesChunks := results.OrNaN(l.MergedShare) >= mergedShareForMedians
	// A user whose reply is read late sends its next request that much later.
	readsLate := lagMatters(l.ReadLagMS, readLagFloorMS, results.OrNaN(l.E2E.P50))
	runsLate := lagMatters(l.ClientLagMS, clientLagFloorMS, results.OrNaN(l.TTFT.P50, l.E2E.P50))
	sendsLate := lagMatters(l.SendLagP99MS, sendLagFloorMS, results.OrNaN(l.TTFT.P99, l.E2E.P99))
	return mergesChunks || readsLate || runsLate || sendsLate
}

// lagMatters is false where the lag or the delay was not measured.
func lagMatters(lagMS *float64, floorMS, delayMS float64) bool {
	return results.OrNaN(lagMS) >= max(floorMS, lagShareOfDelay*delayMS)
}
