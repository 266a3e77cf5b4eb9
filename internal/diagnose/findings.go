package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// A Finding says why a profile stopped scaling.
type Finding struct {
	Code string `json:"code"`
	Text string `json:"text"`
}

// A cause is a reason for which a server may stop scaling.
type cause struct {
	code string
	// evidence is a sentence, or nothing where the level does not show the cause.
	evidence func(levelView) string
	remedy   func(levelView, Advice) string
	// mayBreak reports whether the cause could break the limit on a column.
	mayBreak func(v levelView, column string) bool
}

func (c cause) finding(evidence string, v levelView, advice Advice) Finding {
	return Finding{Code: c.code, Text: evidence + " " + c.remedy(v, advice)}
}

// These two findings name no cause.
const (
	saturatedCode   = "saturated"
	underDrivenCode = "under-driven"
)

// causes that set in at the same load are listed in this order.
var causes = []cause{
	{"uneven-replicas", unevenReplicas, unevenRemedy, unevenMayBreak},
	{"cache-evicted", cacheEvicted, cacheEvictedRemedy, includesWaiting},
	{cacheUnusedCode, cacheUnused, cacheUnusedRemedy, includesWaiting},
	{"kv-cache-full", kvCacheFull, kvCacheRemedy, isAnyColumn},
	{"frontend-bound", frontendBound, frontendRemedy, includesWaiting},
	{"queueing", queueing, queueingRemedy, includesWaiting},
	{"prefill-bound", prefillBound, prefillRemedy, includesWaiting},
	{"decode-bound", decodeBound, decodeRemedy, includesWriting},
}

// causesNearALimit are too slight to report unless they break one.
var causesNearALimit = []cause{
	{"prefill-bound", burstOfPrompts, burstRemedy, isTTFT},
	{"frontend-bound", repliesPiledUp, frontendRemedy, isAnyColumn},
	{"decode-bound", slowerTokens, decodeRemedy, isWritingPace},
}

func isAnyColumn(levelView, string) bool { return true }

func isTTFT(_ levelView, column string) bool { return strings.HasPrefix(column, "ttft_") }

func isGap(column string) bool {
	return strings.HasPrefix(column, "itl_") || strings.HasPrefix(column, "tpot_")
}

func isWritingPace(_ levelView, column string) bool { return isGap(column) }

func isE2E(column string) bool { return strings.HasPrefix(column, "e2e_") }

// minorShare is the share of a request's added time below which waiting, or writing, does not explain it.
const minorShare = 1.0 / 3

func includesWaiting(v levelView, column string) bool {
	waitIsMinor := isE2E(column) && v.waitShare() < minorShare && v.gap().roseBy(1.1, 0)
	return !isGap(column) && !waitIsMinor
}

func includesWriting(v levelView, column string) bool {
	writingIsMinor := 1-v.waitShare() < minorShare
	return isGap(column) || isE2E(column) && !writingIsMinor
}

func burstRemedy(v levelView, advice Advice) string {
	return prefillRemedy(v, advice) + " If real users do not arrive together, measure with a steady start."
}

func kvCacheRemedy(_ levelView, advice Advice) string {
	const remedy = "Try a larger KV cache%s, a quantised one, or fewer requests at once%s."
	return fmt.Sprintf(remedy, settingHint(advice.KVCache), settingHint(advice.Slots))
}

func frontendRemedy(levelView, Advice) string {
	return "Try more API server processes, and check any proxy and the CPU time spent on tokenising and images."
}

func queueingRemedy(v levelView, advice Advice) string {
	if v.slotsFull() {
		return fmt.Sprintf("Try more slots%s.", settingHint(advice.Slots))
	}
	if len(v.ByReplica) > 1 && isRecorded(v.slots) {
		return "Some replicas had free slots, so see whether the router spreads the load; a longer window would tell."
	}
	const remedy = "Try raising the limit on requests at once%s or on tokens in a step%s."
	return fmt.Sprintf(remedy, settingHint(advice.Slots), settingHint(advice.Prefill))
}

func prefillRemedy(_ levelView, advice Advice) string {
	const remedy = "Try more prompt tokens in a step%s, prefix caching, or more GPUs."
	return fmt.Sprintf(remedy, settingHint(advice.Prefill))
}

func decodeRemedy(_ levelView, advice Advice) string {
	const remedy = "Try a lower precision or more GPUs, or keep each user's speed with fewer requests at once%s."
	return fmt.Sprintf(remedy, settingHint(advice.Slots))
}

// settingHint names the engine's setting in brackets, where it is known.
func settingHint(setting string) string {
	if setting == "" {
		return ""
	}
	return " (" + setting + ")"
}

// findings lists the causes in the order that they set in, and then saturation, which is their symptom.
// Where there is neither, it may say that the load was too light.
func findings(views []levelView, advice Advice) []Finding {
	if len(views) == 0 {
		return nil
	}
	found := findCauses(views, advice)
	// A closed loop offers no rate, so its saturation is worth a finding only where no cause is known.
	if views[0].LoadKind().Open || len(found) == 0 {
		found = append(found, findSaturation(views)...)
	}
	if len(found) == 0 {
		return findUnderDriven(views)
	}
	return found
}

func levelViews(p judge.Profile, run results.Run, advice Advice) (views []levelView) {
	someMislead := slices.ContainsFunc(p.Levels, func(l judge.Level) bool { return l.MetricsMislead() })
	for _, series := range p.Series {
		levels := series.Levels
		for i, level := range levels {
			view := levelView{
				Level:       &levels[i],
				lightest:    &levels[0],
				previous:    &levels[max(0, i-1)],
				slots:       slotsAt(level, run, advice),
				memoryLimit: results.OrNaN(p.MemoryLimit),
				kvTokens:    results.OrNaN(run.KVCacheTokens),
			}
			// Where too few requests ended to tell, the other levels speak for the page.
			if level.MetricsMislead() || level.MetricsCoverage == nil && someMislead {
				view = view.fromClientAlone()
			}
			views = append(views, view)
		}
	}
	return views
}

// fromClientAlone forgets what the engine says of itself: behind a router, its slots and cache are one replica's too.
func (v levelView) fromClientAlone() levelView {
	level := *v.Level
	level.Readings = results.Readings{GPUUtilMean: level.GPUUtilMean, CacheBlock: level.CacheBlock}
	v.Level = &level
	v.slots, v.memoryLimit, v.kvTokens = math.NaN(), math.NaN(), math.NaN()
	v.pageMisleads = true
	return v
}

// slotsAt is the engine's slots, as it reported them. For an engine that reports none and
// starts with one, it is 1 where no two replies were being written at once.
func slotsAt(l judge.Level, run results.Run, advice Advice) float64 {
	generatingMS := results.OrNaN(l.E2E.Mean) - results.OrNaN(l.TTFT.Mean)
	repliesAtOnce := l.Served() * generatingMS / 1000
	if run.Slots == nil && advice.OneSlotByDefault && repliesAtOnce <= 1.2 {
		return 1
	}
	return results.OrNaN(run.Slots)
}

// findCauses quotes the lightest load that shows each cause.
func findCauses(views []levelView, advice Advice) (found []Finding) {
	seen := map[string]bool{}
	for _, v := range views {
		for _, c := range causes {
			if seen[c.code] {
				continue
			}
			if evidence := c.evidence(v); evidence != "" {
				seen[c.code] = true
				found = append(found, c.finding(evidence, v, advice))
			}
		}
	}
	return found
}

// findSaturation quotes the lightest load that saturated the server, if any did.
func findSaturation(views []levelView) []Finding {
	const remedy = "More load only adds delay: stay below what it completed, or add replicas."
	for _, v := range views {
		if evidence := saturated(v); evidence != "" {
			return []Finding{{Code: saturatedCode, Text: evidence + " " + remedy}}
		}
	}
	return nil
}

// findUnderDriven gives a finding if even the heaviest load left the server with room.
func findUnderDriven(views []levelView) []Finding {
	heaviest := slices.MaxFunc(views, func(a, b levelView) int {
		byBatch := cmp.Compare(results.OrZero(a.Batch), results.OrZero(b.Batch))
		byInFlight := cmp.Compare(a.InFlight(), b.InFlight())
		return cmp.Or(byBatch, byInFlight)
	})
	evidence := underDriven(heaviest)
	if evidence == "" {
		return nil
	}
	text := evidence + " These figures are not the server's limit: " + underDrivenRemedy(heaviest) + "."
	return []Finding{{Code: underDrivenCode, Text: text}}
}

func underDrivenRemedy(v levelView) string {
	kind := v.LoadKind()
	switch {
	case !kind.Whole:
		return "try higher " + kind.Key
	case v.IsEmbedding():
		return "try more users, as a larger batch still sends no more requests at once"
	}
	return "try more " + kind.Key
}
