package card

import (
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

const (
	// EnoughRequests is the fewest whose slowest bounds the true p99 with 95% confidence.
	EnoughRequests = 299
	// cacheSlack allows for random prompts that happen to begin alike.
	cacheSlack = 4
	// climbing is the rise in latency, and kvClimbing that in the KV cache's use, in each third of a window that is not steady.
	climbing, kvClimbing = 0.1, 0.05
)

// A warning is a doubt about a level's figures.
type warning struct {
	code, text string
	applies    func(results.Level, slo.SLO) bool
}

var warnings = []warning{
	{"few-samples", "under 299 requests with a tail figure above half its limit, so the verdict could be noise.", fewSamples},
	{"errors", "some requests failed; latencies count only those that succeeded.",
		func(l results.Level, _ slo.SLO) bool {
			return results.OrZero(l.Failed)+results.OrZero(l.FailedOutside) > 0
		}},
	{"short-outputs", "some replies were shorter than asked for, so the load was lighter than the profile says.",
		func(l results.Level, _ slo.SLO) bool { return results.OrZero(l.ShortOutputs) > 0 }},
	{"packed-chunks", "the server sent several tokens a chunk, so the SLO and tok/s/user use TPOT in place of inter-token time.",
		func(l results.Level, _ slo.SLO) bool { return slo.Packed(l.Figures) }},
	{"cache-hits", "the server found more than the chat template and any shared prefix in its cache, so TTFT is better than a new prompt would get.", cacheHits},
	{"not-steady", "latency or KV use was still climbing when the window closed, so a longer one would give worse figures.",
		func(l results.Level, _ slo.SLO) bool {
			return results.OrZero(l.LatencyClimb) >= climbing || results.OrZero(l.KVUseClimb) >= kvClimbing
		}},
	{"client-bound", "the client was short of CPU, so these figures are partly its own; give it a free core, or another machine.",
		func(l results.Level, _ slo.SLO) bool { return clientBound(l) }},
	{"throttled", "a GPU was slowed by heat or a power brake in 5% or more of the readings.",
		func(l results.Level, _ slo.SLO) bool { return results.OrZero(l.ThrottledShare) >= 0.05 }},
}

func cacheHits(l results.Level, _ slo.SLO) bool {
	allowed := float64(results.OrZero(l.TemplateTokens) + l.SharedPrefix + cacheSlack)
	if l.CachedTokensMean != nil {
		return *l.CachedTokensMean > allowed
	}
	// A preempted request finds its own prompt in the cache when it resumes.
	return results.OrZero(l.Preemptions) == 0 && (first(l.CacheHitRate)-0.01)*meanLength(l.InputTokensMean, l.Input) > allowed
}

// late reports whether a lag is over its floor, and a tenth of the delay that it would add to.
func late(lag *float64, floorMS, delayMS float64) bool {
	return first(lag) >= max(floorMS, 0.1*delayMS)
}

// clientBound also holds where only the gaps, or only a tail, are spoilt.
func clientBound(l results.Level) bool {
	return clientSetsMedians(l) || first(l.MergedShare) >= 0.01 || late(l.ClientLagMS, 10, first(l.ITL.Mean))
}

// clientSetsMedians reports whether the client was so late that no cause can be read from the delays.
func clientSetsMedians(l results.Level) bool {
	return first(l.MergedShare) >= 0.25 ||
		late(l.ReadLagMS, 1, first(l.E2E.P50)) || // users send again that much later
		late(l.ClientLagMS, 10, first(l.TTFT.P50, l.E2E.P50)) ||
		late(l.SendLagP99MS, 25, first(l.TTFT.P99, l.E2E.P99))
}

func fewSamples(l results.Level, limits slo.SLO) bool {
	return l.Requests != nil && *l.Requests < EnoughRequests && slices.ContainsFunc(limits, func(limit slo.Limit) bool {
		return !strings.HasSuffix(limit.Figure, "_p50") && results.OrZero(limit.Used(l.Figures)) > 0.5
	})
}
