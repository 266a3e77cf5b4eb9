package summary

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"

	"infercard/internal/results"
)

// fewestPerHalf is how many requests each half of the window needs for a drift to be more than chance.
const fewestPerHalf = 100

// measureReuse adds the figures of conversations and traces.
func measureReuse(f *results.Figures, m results.Measurement, w window) {
	counted := m.Requests
	if f.Stopped != "" { // few of its own requests have ended, so all that ended in the window count
		counted = counted.Edited(func(r *results.Request) {
			if r.EndUS > w.start {
				r.Phase = results.InWindow
			}
		})
	}
	all := hitsOf(counted.All)
	f.SendLagP99MS = sendLag(m.Requests.All).P99
	f.CachedShare = cmp.Or(all.cachedShare(), f.CacheHitRate)
	f.IdealShare = all.ideal.value()
	f.IdealLeastShare = all.idealLeast.value()
	if all.areReported {
		f.MissShare = missShare(counted.All, m.Level.SharedPrefix, f.BlockLoss())
	}
	if f.CachedShare != nil && f.InputTokS != nil {
		f.ComputedTokS = new(*f.InputTokS * (1 - *f.CachedShare))
	}
	if m.Level.Arrivals == results.Timed {
		f.ArrivalS = new(float64(*f.Requests) / w.seconds())
		f.WorkingSet = new(all.ideal.n - all.ideal.sum + all.output.sum)
		return
	}

	if all.input.n > 0 {
		shared := float64(m.Level.SharedPrefix)
		eachUser := (all.input.sum+all.output.sum)/all.input.n - shared
		f.WorkingSet = new(shared + countOr(m.Level.Users, 0)*eachUser)
	}
	measureConversations(f, m.Requests.All)
	f.MixDrift = mixDrift(m.Requests.All, w)
	f.ByTurn = byTurn(m.Requests.All, all.areReported)
}

// hits adds up the timed requests' prompts. The shares are weighted by tokens.
type hits struct {
	input, output             mean
	cached, ideal, idealLeast mean
	// areReported is set if any request had a count of cached tokens. SGLang leaves out a count of 0.
	areReported bool
}

func hitsOf(requests iter.Seq[results.Request]) (h hits) {
	for r := range requests {
		h.areReported = h.areReported || r.CachedTokens != nil
		if !timed(r) || r.InputTokens == nil {
			continue
		}
		input := float64(*r.InputTokens)
		cached := countOr(r.CachedTokens, 0)
		least := min(input, countOr(r.IdealLeast, 0))
		h.input.add(input)
		h.output.addCount(r.OutputTokens)
		h.cached.addMany(cached, input)
		h.ideal.addMany(min(input, countOr(r.IdealTokens, 0)), input)
		h.idealLeast.addMany(least, input)
	}
	return h
}

// missShare is the share of requests that lost over half their history, of those with more than a block of it.
func missShare(requests iter.Seq[results.Request], sharedPrefix int, block float64) *float64 {
	var missed mean
	for r := range requests {
		if !timed(r) || r.InputTokens == nil {
			continue
		}
		least := min(float64(*r.InputTokens), countOr(r.IdealLeast, 0))
		history := least - float64(sharedPrefix)
		switch {
		case history <= block:
		case least-countOr(r.CachedTokens, 0) > max(block, history/2):
			missed.add(1)
		default:
			missed.add(0)
		}
	}
	return missed.value()
}

func (h hits) cachedShare() *float64 {
	if !h.areReported {
		return nil
	}
	return h.cached.value()
}

func measureConversations(f *results.Figures, requests iter.Seq[results.Request]) {
	var pause, served mean
	begun := map[int]bool{}
	finished, failed, madeUp, firstTurns := 0, 0, 0, 0
	for r := range requests {
		begun[results.OrZero(r.Conversation)] = true
		madeUp += results.OrZero(r.MadeUpReply)
		switch {
		case r.HasFailed():
			failed++
		case r.Outcome == results.OK && r.LastTurn != nil:
			finished++
		}
		if r.Phase == results.InWindow && r.PauseUS != nil {
			pause.add(float64(*r.PauseUS) / 1e6)
		}
		if timed(r) {
			served.add(float64(*r.LastUS-r.ScheduledUS) / 1e6)
		}
		if timed(r) && results.OrZero(r.Turn) == 1 {
			firstTurns++
		}
	}
	f.PauseMeanS = pause.value()
	f.Finished = &finished
	f.Abandoned = &failed
	f.Cut = new(len(begun) - finished - failed)
	f.MadeUpReplies = &madeUp
	if firstTurns > 0 {
		f.ConversationMeanS = new(served.sum / float64(firstTurns))
	}
}

// mixDrift is nil where a half of the window has too few requests to tell.
func mixDrift(requests iter.Seq[results.Request], w window) *float64 {
	middle := (w.start + w.end) / 2
	first := hitsOf(dueInside(requests, window{start: w.start, end: middle}).All)
	second := hitsOf(dueInside(requests, window{start: middle, end: w.end}).All)
	if min(first.input.n, second.input.n) < fewestPerHalf {
		return nil
	}
	lengths := *second.input.value() / *first.input.value()
	hitRates := *second.cached.value() - *first.cached.value()
	return new(max(math.Abs(lengths-1), math.Abs(hitRates)))
}

// byTurn groups turn 1, turn 2, turns 3 and 4, turns 5 to 8, and so on.
func byTurn(requests iter.Seq[results.Request], hitsAreReported bool) (groups []results.TurnGroup) {
	members := map[int][]results.Request{}
	for r := range requests {
		if timed(r) && results.OrZero(r.Turn) > 0 {
			group := bits.Len(uint(*r.Turn - 1))
			members[group] = append(members[group], r)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(members)) {
		groups = append(groups, turnGroup(members[group], hitsAreReported))
	}
	return groups
}

func turnGroup(rows []results.Request, hitsAreReported bool) results.TurnGroup {
	var figures results.Figures
	measureLatency(&figures, slices.Values(rows))
	h := hitsOf(slices.Values(rows))
	h.areReported = hitsAreReported
	byNumber := func(a, b results.Request) int { return *a.Turn - *b.Turn }
	return results.TurnGroup{
		From:        *slices.MinFunc(rows, byNumber).Turn,
		To:          *slices.MaxFunc(rows, byNumber).Turn,
		Requests:    len(rows),
		InputTokens: rounded(h.input.value()),
		CachedShare: rounded(h.cachedShare()),
		IdealShare:  rounded(h.ideal.value()),
		TTFTMedian:  rounded(figures.TTFT.P50),
		TTFTP99:     rounded(figures.TTFT.P99),
	}
}

// rounded drops the last digits, in which processors differ, from a figure that check compares as text.
func rounded(value *float64) *float64 {
	if value == nil {
		return nil
	}
	return new(math.Round(*value*1e5) / 1e5)
}
