package diagnose

import (
	"fmt"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

const (
	cacheUnusedCode = "cache-unused"
	// Hits are low when they are under this share of the lower ideal, with a cache's block to spare.
	lowHits = 0.8
	// noHits is the cached share that a chat template alone can explain.
	noHits = 0.02
	// fewUsers are too few to fill any cache.
	fewUsers = 4
	// Load has cost hits when this share more of the requests miss.
	addedMisses = 0.01
	// A cache with room is blamed only from this share on.
	addedMissesDespiteRoom = 0.1
	// fewestMisses are more than chance, where the cache is not known to be full.
	fewestMisses = 3
)

// hitsAreLow is false where the level does not say, or could hit too little to tell.
func hitsAreLow(l *judge.Level) bool {
	ideal := results.OrNaN(l.IdealLeastShare)
	slack := l.BlockLoss() / l.InputTokens()
	if l.BlockLoss() == results.UsualCacheBlock { // most caches lose far less
		slack = min(slack, ideal/2)
	}
	return ideal > 2*noHits && results.OrNaN(l.CachedShare) < lowHits*ideal-slack
}

// cacheUnused looks at the lightest load, where nothing need be evicted.
func cacheUnused(v levelView) string {
	lightest := v.lightest
	hadRoom := results.OrNaN(lightest.Users) <= fewUsers || results.OrNaN(lightest.WorkingSet) <= v.kvTokens/2
	foundNothing := results.OrNaN(lightest.CachedShare) < noHits
	if !hitsAreLow(lightest) || !hadRoom && !foundNothing {
		return ""
	}
	found := figure.Format("share", *lightest.CachedShare)
	ideal := figure.Format("share", *lightest.IdealLeastShare)
	const sentence = "Even at %s the server found %s of prompt tokens in its cache, where %s had been sent before."
	return fmt.Sprintf(sentence, lightest.Name(), found, ideal)
}

func cacheUnusedRemedy(v levelView, advice Advice) string {
	if *v.lightest.CachedShare < noHits {
		const remedy = "Its prefix cache is off%s, or its chat template starts each prompt with text that changes."
		return fmt.Sprintf(remedy, settingHint(advice.PrefixCache))
	}
	return "Its chat template may rewrite earlier turns, as by dropping their thinking, " +
		"or a router may send the turns to different replicas (conversation_header)."
}

// cacheEvicted holds where hits have fallen since the lightest load, or are low at a load that outgrows the cache.
func cacheEvicted(v levelView) string {
	if !v.LoadKind().UsesCache || v.CachedShare == nil || cacheUnused(v) != "" {
		return ""
	}
	shortfall := func(l *judge.Level) float64 { return results.OrNaN(l.IdealShare) - results.OrNaN(l.CachedShare) }
	hitsFell := v.MissShare == nil && shortfall(v.Level)-shortfall(v.lightest) >= judge.FallenHits
	if !v.missesRose() && !hitsFell && !hitsAreLow(v.Level) {
		return ""
	}
	found := figure.Format("share", *v.CachedShare)
	ideal := figure.OrDash("share", v.IdealShare)
	text := fmt.Sprintf("At %s the cache held %s of prompt tokens, of an ideal %s", v.Name(), found, ideal)
	if v.MissShare != nil {
		text += ", and " + figure.Format("share", *v.MissShare) + " of requests had lost their history"
	}
	return figure.Join(" ", text+".", v.workingSetBesideCache())
}

// missesRose asks for more evidence the less reason the cache had to evict.
func (v levelView) missesRose() bool {
	added := results.OrNaN(v.MissShare) - results.OrZero(v.lightest.MissShare)
	filled := results.OrNaN(v.WorkingSet) / v.kvTokens
	mayBeChance := added*results.OrNaN(v.Requests) < fewestMisses-0.5 && v.Stopped == ""
	switch {
	case filled >= 0.9:
		return added >= addedMisses
	case mayBeChance:
		return false
	case !isRecorded(filled) || results.OrNaN(v.Users) > v.slots:
		return added >= addedMisses
	}
	return added >= addedMissesDespiteRoom
}

func (v levelView) workingSetBesideCache() string {
	if v.WorkingSet == nil {
		return ""
	}
	cache := "the server does not report its KV cache's size"
	if isRecorded(v.kvTokens) {
		cache = "the KV cache holds " + figure.Fixed(v.kvTokens, 0)
	}
	text := fmt.Sprintf("The working set is %s, and %s.", figure.Format("tokens", *v.WorkingSet), cache)
	if *v.WorkingSet < v.kvTokens && results.OrNaN(v.Users) > v.slots {
		text += " The engine may keep only one conversation for each of its " + figure.OneDecimal(v.slots) + " slots."
	}
	return text
}

func cacheEvictedRemedy(_ levelView, advice Advice) string {
	const remedy = "Try a larger or a quantised KV cache%s, keeping it in the machine's memory%s, " +
		"or routing each conversation to one replica."
	return fmt.Sprintf(remedy, settingHint(advice.KVCache), settingHint(advice.Offload))
}
