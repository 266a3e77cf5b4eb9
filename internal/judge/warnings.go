package judge

import (
	"fmt"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// FewSamplesCode names the one warning that depends on the SLO.
const FewSamplesCode = "few-samples"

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

// A warning is a reason to doubt a level's figures.
type warning struct {
	code, text string
	applies    func(results.Level) bool
}

var warnings = []warning{
	{
		code: FewSamplesCode,
		text: fmt.Sprintf("under %d requests with a tail figure above half its limit, ", EnoughRequests) +
			"so the verdict could be noise.",
		applies: func(results.Level) bool { return false }, // the limits decide it: see Point.WarningsUnder
	},
	{
		code: "stopped",
		text: "the level was stopped once it was sure to fail, so its waits are lower bounds, " +
			"and it has no cost and no verdict under a looser SLO.",
		applies: func(l results.Level) bool { return l.Stopped != "" },
	},
	{
		code:    "short-window",
		text:    "the level was far inside the SLO, so it was measured only briefly.",
		applies: func(l results.Level) bool { return results.OrZero(l.Shortened) },
	},
	{
		code:    "errors",
		text:    "some requests failed; latencies count only those that succeeded.",
		applies: hasFailures,
	},
	{
		code: "rate-limited",
		text: "a rate limit refused over 1% of requests, so the level measured that limit, and has no verdict; " +
			"raise it, or measure loads below it.",
		applies: isRateLimited,
	},
	{
		code:    "short-outputs",
		text:    "some replies were shorter than asked for, so the load was lighter than the profile says.",
		applies: hasShortOutputs,
	},
	{
		code:    "long-outputs",
		text:    "the server wrote past the token limit, so the load was not the one that the profile says.",
		applies: hasLongOutputs,
	},
	{
		code: "no-usage",
		text: "the server did not count its tokens, so the replies' length is not known, " +
			"and a chunk that is timed as one token may hold several.",
		applies: lacksUsage,
	},
	{
		code: "buffered",
		text: "chunks arrived in bunches, so inter-token time is unknown, TTFT includes the wait, " +
			"and the SLO uses TPOT. A proxy is probably buffering the stream: " +
			"set proxy_buffering off in nginx, or measure the server directly.",
		applies: isBuffered,
	},
	{
		code: "hidden-tokens",
		text: "the server counted tokens that it never showed, such as hidden reasoning or special tokens. " +
			"TTFT includes those before the first text, and TPOT and E2E those after the last.",
		applies: hasHiddenTokens,
	},
	{
		code: "packed-chunks",
		text: "the server counted several tokens for each chunk, " +
			"so the SLO and tok/s/user use TPOT in place of inter-token time.",
		applies: hasPackedChunks,
	},
	{
		code: "cache-hits",
		text: "the server found more than the chat template and any shared prefix in its cache, " +
			"so TTFT is better than a new prompt would get.",
		applies: hasCacheHits,
	},
	{
		code: "not-steady",
		text: "latency or KV use was still climbing when the window closed, " +
			"so a longer one would give worse figures.",
		applies: isNotSteady,
	},
	{
		code:    "mix-drifted",
		text:    "the prompts' length or their hits differed between the halves of the window; try a longer duration.",
		applies: mixDrifted,
	},
	{
		code: "short-trace",
		text: "at this speed the trace lasts under ten replies, so a queue has little time to build; " +
			"replay a longer part of it.",
		applies: isShortTrace,
	},
	{
		code: "client-bound",
		text: "the client was short of CPU, so these figures are partly its own; " +
			"give it a free core, or another machine.",
		applies: isClientBound,
	},
	{
		code:    "throttled",
		text:    "a GPU was slowed by heat or a power brake in 5% or more of the readings.",
		applies: isThrottled,
	},
}

// warningsOf lists the codes of those that hold under any limits.
func warningsOf(l results.Level) (codes []string) {
	for _, w := range warnings {
		if w.applies(l) {
			codes = append(codes, w.code)
		}
	}
	return codes
}

// WarningText says what a warning means.
func WarningText(code string) string {
	return warnings[slices.IndexFunc(warnings, func(w warning) bool { return w.code == code })].text
}

func hasFailures(l results.Level) bool {
	return results.OrZero(l.Failed)+results.OrZero(l.FailedOutside) > 0
}

func isRateLimited(l results.Level) bool { return slo.RateLimited(l.Figures) }

func hasShortOutputs(l results.Level) bool {
	shortOnAverage := slo.OffLength(l) && *l.OutputRatio < 1
	return shortOnAverage || results.OrZero(l.ShortOutputs) > 0
}

func hasLongOutputs(l results.Level) bool {
	longOnAverage := slo.OffLength(l) && *l.OutputRatio > 1
	return longOnAverage || results.OrZero(l.LongOutputs) > 0
}

func lacksUsage(l results.Level) bool { return results.OrZero(l.NoUsage) > 0 }

// isBuffered leaves to client-bound the chunks that piled up because the client read late.
func isBuffered(l results.Level) bool {
	clientBunchedThem := results.OrNaN(l.BunchedShare)-results.OrZero(l.MergedShare) < slo.BunchedFrom/2
	return slo.Bunched(l.Figures) && !clientBunchedThem
}

func hasHiddenTokens(l results.Level) bool {
	return results.OrZero(l.HiddenTokensMean) >= 1 || results.OrZero(l.SilentShare) >= silentFrom
}

func hasPackedChunks(l results.Level) bool { return slo.Packed(l.Figures) }

func hasCacheHits(l results.Level) bool {
	allowed := float64(results.OrZero(l.TemplateTokens) + l.SharedPrefix + cacheSlackTokens)
	if l.LoadKind().UsesCache {
		// What recorded conversations share is only guessed from their size.
		isKnown := !strings.HasPrefix(l.PromptSource, "replay")
		beyondIdeal := results.OrNaN(l.CachedShare) - results.OrNaN(l.IdealShare) - FallenHits
		return isKnown && beyondIdeal*results.OrNaN(l.InputTokensMean) > allowed-float64(l.SharedPrefix)
	}
	if l.CachedTokensMean != nil {
		return *l.CachedTokensMean > allowed
	}
	// A preempted request finds its own prompt in the cache when it resumes.
	if results.OrZero(l.Preemptions) != 0 {
		return false
	}
	hitRate := results.OrNaN(l.CacheHitRate) - hitRateSlack
	return hitRate*meanLength(l.InputTokensMean, l.Input) > allowed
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
