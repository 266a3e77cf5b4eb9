package summary

import (
	"cmp"
	"iter"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// TimePerToken is a request's TPOT in milliseconds: the time from its first token
// to its last, over the tokens that were made in that time.
func TimePerToken(r results.Request) (ms float64, known bool) {
	earlyChunks := 0
	if isBunched(r) {
		earlyChunks = results.OrZero(r.EarlyChunks)
	}
	// A reply that came all at once has no pace: its zero would pass any limit.
	cameAtOnce := r.Chunks-earlyChunks <= 1
	if r.OutputTokens == nil || cameAtOnce {
		return 0, false
	}
	streamed := float64(*r.OutputTokens - results.OrZero(r.HiddenTokens))
	laterTokens := streamed - 1 - float64(earlyChunks)*streamed/float64(r.Chunks)
	if r.EarlyWords != nil { // method version 3 knows how much came with the first chunk
		laterTokens = min(laterTokens, streamed-float64(*r.EarlyWords))
	}
	if laterTokens <= 0 {
		return 0, false
	}
	return millis(*r.LastUS-*r.FirstUS) / laterTokens, true
}

func isBunched(r results.Request) bool {
	gaps := float64(r.Chunks - 1)
	return countOr(r.BunchedChunks, 0) >= slo.BunchedFrom*gaps
}

// measureDelivery adds the figures that say how far the chunks are from one token each, sent as it was made.
func measureDelivery(f *results.Figures, requests iter.Seq[results.Request]) {
	var bunched, hidden, silent mean
	f.Thought = new(0)
	for r := range requests {
		if !timed(r) {
			continue
		}
		*f.Thought += results.OrZero(r.Thought)
		bunched.addMany(countOr(r.BunchedChunks, 0), float64(r.Chunks-1))
		if r.OutputTokens != nil {
			hidden.add(countOr(r.HiddenTokens, 0))
			silent.addMany(float64(silentMicros(r)), float64(*r.LastUS-*r.FirstUS))
		}
	}
	f.BunchedShare = bunched.value()
	f.HiddenTokensMean = hidden.value()
	f.SilentShare = silent.value()
}

// silentMicros is the time after a reply's last text. One unseen token is only the one that ends any reply.
func silentMicros(r results.Request) int {
	unseen := *r.OutputTokens - results.OrZero(r.HiddenTokens) - r.Chunks
	if r.LastShownUS == nil || unseen <= 1 {
		return 0
	}
	return *r.LastUS - *r.LastShownUS
}

// measureAccount sets the tokens that the server counted, or else those asked for, against what the stream showed.
func measureAccount(f *results.Figures, requests iter.Seq[results.Request]) {
	var words, unaccounted mean
	for r := range requests {
		claimed := cmp.Or(r.OutputTokens, r.AskedOutput)
		if !timed(r) || r.Words == nil || claimed == nil {
			continue
		}
		words.addMany(float64(*r.Words), float64(r.Chunks))
		streamed := float64(*claimed - results.OrZero(r.HiddenTokens))
		const endToken = 1
		unaccounted.addMany(max(0, streamed-endToken-float64(*r.Words)-silentTokens(r)), streamed)
	}
	f.WordsPerChunk = words.value()
	f.UnaccountedShare = unaccounted.value()
}

// silentTokens is how many fit in the time after a reply's last text, at the pace of that text.
func silentTokens(r results.Request) float64 {
	if r.LastShownUS == nil {
		return 0
	}
	laterWords := float64(*r.Words - results.OrZero(r.EarlyWords))
	return laterWords * float64(*r.LastUS-*r.LastShownUS) / float64(max(1, *r.LastShownUS-*r.FirstUS))
}

// measureAskedLengths sets the replies' lengths against those that were asked for.
func measureAskedLengths(f *results.Figures, m results.Measurement) {
	var ratio mean
	long, uncounted := 0, 0
	for r := range m.Requests.All {
		if !timed(r) {
			continue
		}
		counted := r.OutputTokens
		if m.Level.IsEmbedding() {
			counted = r.InputTokens
		}
		if counted == nil {
			uncounted++
		}
		if r.OutputTokens == nil || r.AskedOutput == nil {
			continue
		}
		ratio.addMany(float64(*r.OutputTokens), float64(*r.AskedOutput))
		if *r.OutputTokens > *r.AskedOutput+1 { // some servers also count the token that ends a reply
			long++
		}
	}
	f.NoUsage = &uncounted
	f.OutputRatio = ratio.value()
	if f.OutputTokensMean != nil {
		f.LongOutputs = &long
	}
}
