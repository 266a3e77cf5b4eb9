package card

import (
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

const (
	// enoughRequests is the fewest whose slowest bounds the true p99 with 95% confidence.
	enoughRequests = 299
	// cacheSlack allows for random prompts that happen to begin alike.
	cacheSlack = 4
)

// A warning is a doubt about a level's figures.
type warning struct {
	code, text string
	applies    func(results.Level, slo.SLO) bool
}

var warnings = []warning{
	{"few-samples", "under 299 requests with a tail figure above half its limit, so the verdict could be noise.", fewSamples},
	{"errors", "some requests failed; latencies count only those that succeeded.",
		func(l results.Level, _ slo.SLO) bool { return orZero(l.Failed)+orZero(l.FailedOutside) > 0 }},
	{"short-outputs", "some replies were shorter than asked for, so the load was lighter than the profile says.",
		func(l results.Level, _ slo.SLO) bool { return orZero(l.ShortOutputs) > 0 }},
	{"packed-chunks", "the server sent several tokens a chunk, so the SLO and tok/s/user use TPOT in place of inter-token time.",
		func(l results.Level, _ slo.SLO) bool { return slo.Packed(l.Figures) }},
	{"cache-hits", "the server found more than the chat template in its prefix cache, so TTFT is better than a new prompt would get.",
		func(l results.Level, _ slo.SLO) bool {
			return orZero(l.CachedTokensMean) > float64(orZero(l.TemplateTokens)+cacheSlack)
		}},
}

func fewSamples(l results.Level, limits slo.SLO) bool {
	return l.Requests != nil && *l.Requests < enoughRequests && slices.ContainsFunc(limits, func(limit slo.Limit) bool {
		return !strings.HasSuffix(limit.Figure, "_p50") && orZero(limit.Used(l.Figures)) > 0.5
	})
}

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}
