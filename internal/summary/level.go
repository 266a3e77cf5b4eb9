package summary

import (
	"cmp"
	"iter"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// window is a level's measured span, in microseconds from its time zero.
type window struct{ start, end int }

func (w window) micros() int { return w.end - w.start }

func (w window) seconds() float64 { return float64(w.micros()) / 1e6 }

// windowOf returns a level's window, if it has one of some length.
func windowOf(level results.Level) (w window, ok bool) {
	if level.WindowStartUS == nil || level.WindowEndUS == nil {
		return window{}, false
	}
	w = window{start: *level.WindowStartUS, end: *level.WindowEndUS}
	return w, w.end > w.start
}

// Level computes a level's figures from its window bounds and raw rows.
func Level(m results.Measurement) results.Figures {
	m.Telemetry = withWholeServer(m.Telemetry)
	f := results.Figures{ITL: gapLatency(m.Gaps)}
	countOutcomes(&f, m.Requests.All)
	f.Stopped = whyStopped(m)
	measureLatency(&f, withWaitsSoFar(m.Requests.All))
	measureLengths(&f, m.Requests.All)
	measureReadLag(&f, m.Requests.All)
	if w, ok := windowOf(m.Level); ok {
		measureWindow(&f, m, w)
	}
	if m.Level.MethodVersion != 1 { // a level is always recomputed as it was first computed
		addSinceVersion1(&f, m)
	}
	if m.Level.MethodVersion > 2 {
		addSinceVersion2(&f, m)
	}
	measureReplay(&f, m)
	if m.Level.IsEmbedding() {
		f.TTFT = results.Latency{}
		f.OutputTokS = nil
		if f.RequestS != nil {
			f.InputsS = new(*f.RequestS * countOr(m.Level.Batch, 1))
		}
	}
	if m.Level.IsMix() {
		measureClasses(&f, m)
	}
	return f
}

// whyStopped also goes by the rows, so that a level which lost requests of its window never reads as whole.
func whyStopped(m results.Measurement) string {
	for r := range m.Requests.All {
		if wasCutByAStop(r) {
			return cmp.Or(m.Level.Stopped, "unknown")
		}
	}
	return m.Level.Stopped
}

func wasCutByAStop(r results.Request) bool {
	return r.Phase == results.InWindow && r.Outcome == results.Cancelled
}

// withWaitsSoFar counts a request that a stop cut off as if it had been served at that moment.
// Leaving it out would drop just the slowest.
func withWaitsSoFar(requests iter.Seq[results.Request]) iter.Seq[results.Request] {
	return func(yield func(results.Request) bool) {
		for r := range requests {
			if wasCutByAStop(r) {
				r.Outcome = results.OK
				r.LastUS = new(r.EndUS)
				r.FirstUS = cmp.Or(r.FirstUS, r.LastUS)
				r.OutputTokens = nil
			}
			if !yield(r) {
				return
			}
		}
	}
}

// addSinceVersion1 adds the figures, and the rules, that method version 1 did not have.
func addSinceVersion1(f *results.Figures, m results.Measurement) {
	measureDelivery(f, m.Requests.All)
	measureAskedLengths(f, m)
	w, _ := windowOf(m.Level)
	countRateLimited(f, m.Requests.All, w)
	f.CleanRepeats = new(0)
	if *f.Failed+results.OrZero(f.FailedFromWarmup) == 0 {
		f.CleanRepeats = new(1)
	}
	if slo.Bunched(*f) {
		f.ITL = results.Latency{}
	}
	// Counted by their shares, the short replies of a short window weigh more than their work.
	if f.OutputTokS != nil && f.OutputTokensMean != nil {
		f.RequestS = new(*f.OutputTokS / *f.OutputTokensMean)
	}
}

// addSinceVersion2 does the same for method version 2.
func addSinceVersion2(f *results.Figures, m results.Measurement) {
	if !m.Level.IsEmbedding() {
		measureAccount(f, m.Requests.All)
	}
	if w, ok := windowOf(m.Level); ok && f.LatencyClimb == nil && isMeantToBeSteady(m.Level, *f) {
		f.LatencyClimb = climbOfFew(m.Requests.All, w)
	}
	if w, ok := windowOf(m.Level); ok && m.Level.Arrivals == results.Timed {
		measureBacklog(f, m.Requests.All, w)
	}
	// Some servers leave out a count of 0.
	if f.CachedTokensMean != nil {
		var cached mean
		for r := range m.Requests.All {
			if timed(r) {
				cached.add(countOr(r.CachedTokens, 0))
			}
		}
		f.CachedTokensMean = cached.value()
	}
}

func isMeantToBeSteady(l results.Level, f results.Figures) bool {
	return l.Start != results.Burst && l.Arrivals != results.Timed && f.Stopped == ""
}

func countRateLimited(f *results.Figures, requests iter.Seq[results.Request], w window) {
	f.RateLimited = new(0)
	for r := range requests {
		countsAgainstLevel := r.Phase == results.InWindow || failedIntoWindow(r, w)
		if r.RateLimited != nil && countsAgainstLevel {
			*f.RateLimited++
		}
	}
}

// measureWindow adds the figures that need the window's bounds.
func measureWindow(f *results.Figures, m results.Measurement, w window) {
	f.FailedFromWarmup = new(failedFromWarmup(m.Requests.All, w))
	measureThroughput(f, m.Requests.All, w)
	measureTelemetry(f, m, w)
	measureSpeculation(f, m, w)
	f.InFlightMean = new(inFlight(m.Requests.All, w))
	if isMeantToBeSteady(m.Level, *f) {
		f.LatencyClimb = latencyClimb(m.Requests.All, w)
	}
	if isMeantToBeSteady(m.Level, *f) && !f.MetricsMislead() {
		f.KVUseClimb = kvUseClimb(seriesOf(m.Telemetry, "kv_use"), w)
	}
	if m.Level.LoadKind() == results.RateLoad {
		measureOpenLoop(f, m, w)
	}
	if m.Level.LoadKind().UsesCache {
		measureReuse(f, m, w)
	}
}

// failedFromWarmup counts the warm-up's requests that failed after the window opened.
func failedFromWarmup(requests iter.Seq[results.Request], w window) (failed int) {
	for r := range requests {
		if failedIntoWindow(r, w) {
			failed++
		}
	}
	return failed
}

func failedIntoWindow(r results.Request, w window) bool {
	return r.Phase == results.WarmUp && r.HasFailed() && r.EndUS > w.start
}

// inFlight is the mean number of requests that were due and had not ended.
func inFlight(requests iter.Seq[results.Request], w window) float64 {
	busyUS := 0
	for r := range requests {
		from := max(r.ScheduledUS, w.start)
		to := min(r.EndUS, w.end)
		busyUS += max(0, to-from)
	}
	return float64(busyUS) / float64(max(1, w.micros()))
}

func countOutcomes(f *results.Figures, requests iter.Seq[results.Request]) {
	f.Requests = new(0)
	f.Failed = new(0)
	f.FailedOutside = new(0)
	f.Failures = map[string]int{}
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
	hasTimes := r.FirstUS != nil && r.LastUS != nil
	return r.Phase == results.InWindow && r.Outcome == results.OK && hasTimes
}

func measureLatency(f *results.Figures, requests iter.Seq[results.Request]) {
	var ttft, tpot, e2e []float64
	for r := range requests {
		if !timed(r) {
			continue
		}
		ttft = append(ttft, millis(*r.FirstUS-r.ScheduledUS))
		e2e = append(e2e, millis(*r.LastUS-r.ScheduledUS))
		if ms, known := TimePerToken(r); known {
			tpot = append(tpot, ms)
		}
	}
	f.TTFT = Latency(ttft)
	f.TPOT = Latency(tpot)
	f.E2E = Latency(e2e)
}

func measureLengths(f *results.Figures, requests iter.Seq[results.Request]) {
	var input, output, cached, written mean
	short := 0
	for r := range requests {
		if !timed(r) {
			continue
		}
		input.addCount(r.InputTokens)
		output.addCount(r.OutputTokens)
		cached.addCount(r.CachedTokens)
		written.add(countOr(r.CacheWriteTokens, 0))
		if r.OutputTokens != nil && r.AskedOutput != nil && *r.OutputTokens < *r.AskedOutput {
			short++
		}
	}
	f.InputTokensMean = input.value()
	f.OutputTokensMean = output.value()
	f.CachedTokensMean = cached.value()
	if written.sum > 0 {
		f.CacheWriteTokensMean = written.value()
	}
	if output.n > 0 {
		f.ShortOutputs = &short
	}
}

func measureReadLag(f *results.Figures, requests iter.Seq[results.Request]) {
	var lagMS, merged mean // over chunks, not requests
	for r := range requests {
		if !timed(r) || r.ReadLagUS == nil {
			continue
		}
		chunks := float64(r.Chunks)
		lagMS.addMany(chunks*millis(*r.ReadLagUS), chunks)
		merged.addMany(countOr(r.MergedChunks, 0), chunks)
	}
	f.ReadLagMS = lagMS.value()
	f.MergedShare = merged.value()
}

func countOr(count *int, otherwise float64) float64 {
	if count == nil {
		return otherwise
	}
	return float64(*count)
}
