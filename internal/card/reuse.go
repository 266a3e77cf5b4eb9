package card

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"infercard/internal/engine"
	"infercard/internal/results"
)

const (
	cacheUnusedCode = "cache-unused"
	// Hits are low when they are under this share of the lower ideal, with a cache's block to spare.
	lowHits          = 0.8
	blockSlackTokens = 128
	// noHits is the cached share that a chat template alone can explain.
	noHits = 0.02
	// fewUsers are too few to fill any cache.
	fewUsers = 4
	// Load has cost hits when this share more of the requests miss, or else the cached share has fallen this far.
	addedMisses = 0.01
	fallenHits  = 0.05
)

// LeftOutNote says how much of a workload was too long to send, or nothing.
func LeftOutNote(left results.LeftOut) string {
	if left.LeftOutShare == nil {
		return ""
	}
	requests := Format("share", *left.LeftOutShare) + " of the requests"
	if left.LeftOutRequests != nil {
		requests = fmt.Sprintf("%s (%s)", plural(*left.LeftOutRequests, "request"), Format("share", *left.LeftOutShare))
	}
	tokens := Format("share", results.OrZero(left.LeftOutTokenShare))
	return fmt.Sprintf("Left out as too long for the context: %s, with %s of the tokens.", requests, tokens)
}

func (p Profile) reuseNotes() (notes []string) {
	if !p.UsesCache() || len(p.Levels) == 0 {
		return nil
	}
	lightest := p.Levels[0]
	if note := LeftOutNote(lightest.LeftOut); note != "" {
		notes = append(notes, note)
	}
	if lightest.CachedShare == nil && results.OrZero(lightest.IdealShare) > 0 {
		notes = append(notes, "The server does not say what it found in its cache, so only the ideal share is known.")
	}
	if madeUp := results.OrZero(p.telling().MadeUpReplies); madeUp > 0 {
		const note = "At %s, %s of the replies had no text, so other text stands for them in the history."
		notes = append(notes, fmt.Sprintf(note, p.telling().load(), count(madeUp)))
	}
	return notes
}

// telling is the level at capacity, or else the lightest. The profile must have one.
func (p Profile) telling() *Level { return cmp.Or(p.AtCapacity(), &p.Levels[0]) }

// PauseLabel puts a protocol's pause into words.
func PauseLabel(p results.Protocol) string {
	if rule, isRecorded := strings.CutPrefix(p.Pause, "recorded"); isRecorded {
		return "recorded pauses" + rule
	}
	return "mean pause " + p.Pause
}

// reuseAtCapacity gives what a count of people, or a speed, means for the server.
func (p Profile) reuseAtCapacity() string {
	level := p.AtCapacity()
	if !p.UsesCache() || level == nil {
		return ""
	}
	var rate, cached string
	if level.ArrivalS != nil {
		rate = perSecond(*level.ArrivalS)
	}
	if ideal := results.OrZero(level.IdealShare); level.CachedShare != nil && ideal > 0 {
		cached = fmt.Sprintf("%s cached (ideal %s)", Format("share", *level.CachedShare), Format("share", ideal))
	}
	return Join(" · ", rate, trimmed(level.inFlight(), 2)+" requests in flight", cached)
}

// ByTurnTitle names the load that ByTurn is of.
func (p Profile) ByTurnTitle() string {
	if len(p.Levels) == 0 {
		return ""
	}
	return "By turn, at " + p.telling().load()
}

// ByTurn shows how context, hits and TTFT change through a conversation.
func (p Profile) ByTurn() Table {
	if len(p.Levels) == 0 || !p.IsPaused() {
		return Table{}
	}
	names := []string{"from", "requests", "input_tokens_mean", "cached_share", "ideal_share"}
	t := Table{Columns: columns[results.TurnGroup](append(names, "ttft_p50_ms", "ttft_p99_ms")...)}
	for _, group := range p.telling().ByTurn {
		turns := strconv.Itoa(group.From)
		if group.To > group.From {
			turns += "–" + strconv.Itoa(group.To)
		}
		row := rowOf(turns)
		for _, column := range t.Columns[1:] {
			row.Cells = append(row.Cells, Cell{Text: Text(column, &group), Value: column.Number(&group)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// hitsAreLow is false where the level does not say, or could hit too little to tell.
func (l Level) hitsAreLow() bool {
	ideal := firstOrNaN(l.IdealLeastShare)
	slack := min(blockSlackTokens/l.inputTokens(), ideal/2)
	return ideal > 2*noHits && firstOrNaN(l.CachedShare) < lowHits*ideal-slack
}

// cacheUnused looks at the lightest load, where nothing need be evicted.
func cacheUnused(v levelView) string {
	lightest := v.lightest
	hadRoom := firstOrNaN(lightest.Users) <= fewUsers || firstOrNaN(lightest.WorkingSet) <= v.kvTokens/2
	foundNothing := firstOrNaN(lightest.CachedShare) < noHits
	if !lightest.hitsAreLow() || !hadRoom && !foundNothing {
		return ""
	}
	found := Format("share", *lightest.CachedShare)
	ideal := Format("share", *lightest.IdealLeastShare)
	const sentence = "Even at %s the server found %s of prompt tokens in its cache, where %s had been sent before."
	return fmt.Sprintf(sentence, lightest.load(), found, ideal)
}

func cacheUnusedRemedy(v levelView, advice engine.Advice) string {
	if *v.lightest.CachedShare < noHits {
		const remedy = "Its prefix cache is off%s, or its chat template starts each prompt with text that changes."
		return fmt.Sprintf(remedy, settingHint(advice.PrefixCache))
	}
	return "Its chat template may rewrite earlier turns, as by dropping their thinking, " +
		"or a router may send the turns to different replicas (conversation_header)."
}

// cacheEvicted holds where hits have fallen since the lightest load, or are low at a load that outgrows the cache.
func cacheEvicted(v levelView) string {
	if !v.UsesCache() || v.CachedShare == nil || cacheUnused(v) != "" {
		return ""
	}
	shortfall := func(l *Level) float64 { return firstOrNaN(l.IdealShare) - firstOrNaN(l.CachedShare) }
	missesRose := firstOrNaN(v.MissShare)-results.OrZero(v.lightest.MissShare) >= addedMisses
	hitsFell := v.MissShare == nil && shortfall(v.Level)-shortfall(v.lightest) >= fallenHits
	if !missesRose && !hitsFell && !v.hitsAreLow() {
		return ""
	}
	found := Format("share", *v.CachedShare)
	ideal := formatOrDash("share", v.IdealShare)
	text := fmt.Sprintf("At %s the cache held %s of prompt tokens, of an ideal %s", v.load(), found, ideal)
	if v.MissShare != nil {
		text += ", and " + Format("share", *v.MissShare) + " of requests had lost their history"
	}
	return Join(" ", text+".", v.workingSetBesideCache())
}

func (v levelView) workingSetBesideCache() string {
	if v.WorkingSet == nil {
		return ""
	}
	cache := "the server does not report its KV cache's size"
	if isRecorded(v.kvTokens) {
		cache = "the KV cache holds " + fixed(v.kvTokens, 0)
	}
	text := fmt.Sprintf("The working set is %s, and %s.", Format("tokens", *v.WorkingSet), cache)
	if *v.WorkingSet < v.kvTokens && firstOrNaN(v.Users) > v.slots {
		text += " The engine may keep only one conversation for each of its " + oneDecimal(v.slots) + " slots."
	}
	return text
}

func cacheEvictedRemedy(_ levelView, advice engine.Advice) string {
	const remedy = "Try a larger or a quantised KV cache%s, keeping it in the machine's memory%s, " +
		"or routing each conversation to one replica."
	return fmt.Sprintf(remedy, settingHint(advice.KVCache), settingHint(advice.Offload))
}
