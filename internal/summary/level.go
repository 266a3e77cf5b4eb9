package summary

import (
	"iter"

	"infercard/internal/results"
)

// window is a level's measured span, in microseconds from its time zero.
type window struct{ start, end int }

func (w window) seconds() float64 { return float64(w.end-w.start) / 1e6 }

// Level computes a level's figures from its window bounds and raw rows.
func Level(m results.Measurement) results.Figures {
	f := results.Figures{ITL: gapLatency(m.Gaps)}
	countOutcomes(&f, m.Requests.All)
	measureLatency(&f, m.Requests.All)
	measureLengths(&f, m.Requests.All)
	measureReadLag(&f, m.Requests.All)
	if start, end := m.Level.WindowStartUS, m.Level.WindowEndUS; start != nil && end != nil && *end > *start {
		w := window{*start, *end}
		f.FailedFromWarmup = new(0)
		for r := range m.Requests.All {
			if r.Phase == results.WarmUp && r.HasFailed() && r.EndUS > w.start {
				*f.FailedFromWarmup++
			}
		}
		measureThroughput(&f, m.Requests.All, w)
		measureTelemetry(&f, m.Telemetry, w)
		f.InFlightMean = new(inFlight(m.Requests.All, w))
		if m.Level.Start != results.Burst { // a burst is not meant to be steady
			f.LatencyClimb = latencyClimb(m.Requests.All, w)
		} else {
			f.KVUseClimb = nil
		}
		if m.Level.Rate != nil {
			measureOpenLoop(&f, m, w)
		}
	}
	if m.Level.IsEmbedding() {
		f.TTFT, f.OutputTokS = results.Latency{}, nil
		if f.RequestS != nil {
			f.InputsS = new(*f.RequestS * countOr(m.Level.Batch, 1))
		}
	}
	return f
}

func countOutcomes(f *results.Figures, requests iter.Seq[results.Request]) {
	f.Requests, f.Failed, f.FailedOutside, f.Failures = new(0), new(0), new(0), map[string]int{}
	for r := range requests {
		if r.Phase == results.InWindow {
			*f.Requests++
		}
		if !r.HasFailed() {
			continue
		}
		if f.FirstError == "" {
			f.FirstError = r.Error
		}
		if r.Phase == results.InWindow {
			*f.Failed++
			f.Failures[r.Outcome]++
		} else {
			*f.FailedOutside++
		}
	}
}

// timed reports whether the request counts towards latencies and lengths.
func timed(r results.Request) bool {
	return r.Phase == results.InWindow && r.Outcome == results.OK && r.FirstUS != nil && r.LastUS != nil
}

func measureLatency(f *results.Figures, requests iter.Seq[results.Request]) {
	var ttft, tpot, e2e []float64
	for r := range requests {
		if !timed(r) {
			continue
		}
		ttft = append(ttft, millis(*r.FirstUS-r.ScheduledUS))
		e2e = append(e2e, millis(*r.LastUS-r.ScheduledUS))
		// A reply in one chunk has no pace: its zero would pass any limit.
		if r.OutputTokens != nil && *r.OutputTokens > 1 && r.Chunks > 1 {
			tpot = append(tpot, millis(*r.LastUS-*r.FirstUS)/float64(*r.OutputTokens-1))
		}
	}
	f.TTFT, f.TPOT, f.E2E = Latency(ttft), Latency(tpot), Latency(e2e)
}

func measureLengths(f *results.Figures, requests iter.Seq[results.Request]) {
	var input, output, cached mean
	short := 0
	for r := range requests {
		if !timed(r) {
			continue
		}
		input.addCount(r.InputTokens)
		output.addCount(r.OutputTokens)
		cached.addCount(r.CachedTokens)
		if r.OutputTokens != nil && r.AskedOutput != nil && *r.OutputTokens < *r.AskedOutput {
			short++
		}
	}
	f.InputTokensMean, f.OutputTokensMean, f.CachedTokensMean = input.value(), output.value(), cached.value()
	if output.n > 0 {
		f.ShortOutputs = &short
	}
}

func measureReadLag(f *results.Figures, requests iter.Seq[results.Request]) {
	var lag, merged mean // over chunks
	for r := range requests {
		if timed(r) && r.ReadLagUS != nil {
			chunks := float64(r.Chunks)
			lag = mean{lag.sum + chunks*millis(*r.ReadLagUS), lag.n + chunks}
			merged = mean{merged.sum + countOr(r.MergedChunks, 0), merged.n + chunks}
		}
	}
	f.ReadLagMS, f.MergedShare = lag.value(), merged.value()
}

// measureThroughput credits each request with the share of its chunks that
// arrived inside the window. One that was cancelled has no count of its own,
// and is taken to be like the level's finished ones.
func measureThroughput(f *results.Figures, requests iter.Seq[results.Request], w window) {
	var chunks, input, countedChunks, output mean
	for r := range requests {
		if r.Outcome != results.OK {
			continue
		}
		chunks.add(float64(r.Chunks))
		input.addCount(r.InputTokens)
		if r.OutputTokens != nil {
			output.addCount(r.OutputTokens)
			countedChunks.add(float64(r.Chunks))
		}
	}
	var served, inputs, outputs float64
	cancelledInside := false
	for r := range requests {
		if r.HasFailed() || r.ChunksInWindow == 0 {
			continue
		}
		inside, whole := float64(r.ChunksInWindow), float64(r.Chunks)
		if r.Outcome == results.Cancelled {
			cancelledInside = true
			whole = max(whole, results.OrZero(chunks.value()))
		}
		served += inside / whole
		inputs += inside / whole * countOr(r.InputTokens, results.OrZero(input.value()))
		if r.OutputTokens != nil {
			outputs += float64(*r.OutputTokens) * inside / float64(r.Chunks)
		} else if countedChunks.sum > 0 {
			outputs += inside * output.sum / countedChunks.sum
		}
	}
	if chunks.n == 0 && cancelledInside {
		return // tokens came, but nothing finished to say how many
	}
	f.RequestS = new(served / w.seconds())
	if input.n > 0 || chunks.n == 0 {
		f.InputTokS = new(inputs / w.seconds())
	}
	if output.n > 0 || chunks.n == 0 {
		f.OutputTokS = new(outputs / w.seconds())
	}
	if countedChunks.sum > 0 {
		f.TokensPerChunk = new(output.sum / countedChunks.sum)
	}
}

func countOr(count *int, otherwise float64) float64 {
	if count == nil {
		return otherwise
	}
	return float64(*count)
}
