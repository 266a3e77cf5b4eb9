package diagnose

import (
	"fmt"
	"math"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// A levelView is what a rule may look at: one level, beside others of its batch size.
// A figure that was not recorded is NaN here, so that every comparison with it is false.
type levelView struct {
	*judge.Level
	// lightest and previous are the level itself where it is the first.
	lightest, previous           *judge.Level
	slots, memoryLimit, kvTokens float64
	// pageMisleads is set where the metrics page was read, and is not of this load alone.
	pageMisleads bool
}

// isRecorded reports whether a value is a figure, and not the NaN that stands for an unrecorded one.
func isRecorded(value float64) bool { return !math.IsNaN(value) }

// A delayChange is a delay in milliseconds at the lightest load, and at the level's own.
type delayChange struct {
	name     string
	from, to float64
}

// delayChangeOf uses the most typical rank that both loads have.
func delayChangeOf(name string, from, to results.Latency) delayChange {
	ranks := []struct {
		name     string
		from, to *float64
	}{
		{"median", from.P50, to.P50},
		{"mean", from.Mean, to.Mean},
		{"p90", from.P90, to.P90},
		{"p95", from.P95, to.P95},
	}
	for _, rank := range ranks {
		if rank.from != nil && rank.to != nil {
			return delayChange{name: rank.name + " " + name, from: *rank.from, to: *rank.to}
		}
	}
	return delayChange{name: name, from: math.NaN(), to: math.NaN()}
}

// roseBy reports whether the delay rose both by the factor and by the milliseconds.
func (d delayChange) roseBy(factor, ms float64) bool { return d.to >= factor*d.from && d.added() >= ms }

func (d delayChange) added() float64  { return d.to - d.from }
func (d delayChange) factor() float64 { return d.to / d.from }

func (v levelView) ttft() delayChange { return delayChangeOf("TTFT", v.lightest.TTFT, v.TTFT) }
func (v levelView) e2e() delayChange  { return delayChangeOf("latency", v.lightest.E2E, v.E2E) }

// gap is the time between tokens, for which TPOT stands in where chunks do not show it.
func (v levelView) gap() delayChange {
	itl := delayChangeOf("inter-token time", v.lightest.ITL, v.ITL)
	if isRecorded(itl.to) && !slo.GapsMislead(v.Figures) {
		return itl
	}
	return delayChangeOf("TPOT", v.lightest.TPOT, v.TPOT)
}

// atBothLoads gives a delay's two ends, such as "50 ms at 1 user" and "4.00 s at 16 users".
func (v levelView) atBothLoads(d delayChange) (from, to string) {
	from = figure.Duration(d.from) + " at " + v.lightest.Name()
	to = figure.Duration(d.to) + " at " + v.Name()
	return from, to
}

func (v levelView) describeRise(d delayChange) string {
	from, to := v.atBothLoads(d)
	return fmt.Sprintf("%s rose from %s to %s", d.name, from, to)
}

// clientHidesCause reports whether the client was so late that the delays say nothing of the server.
func (v levelView) clientHidesCause() bool { return judge.ClientSetsMedians(v.Level.Level) }

func (v levelView) ttftRoseSharply() bool { return v.ttft().roseBy(3, 100) }

// ttftIsLargeShare reports whether much of a request's time passes before its first token.
func (v levelView) ttftIsLargeShare() bool { return v.ttft().to >= 0.4*v.e2e().to }

// startsLate reports whether the load put a wait before the first token that matters to the whole request.
func (v levelView) startsLate() bool {
	waitMatters := v.ttft().added() >= 0.2*v.e2e().to
	return v.ttftRoseSharply() && waitMatters && !v.clientHidesCause()
}

// waitShare is the part of the time that the load added to a request which passed before its first token.
func (v levelView) waitShare() float64 {
	if v.e2e().added() <= 0 {
		return math.NaN()
	}
	return v.ttft().added() / v.e2e().added()
}

// chunksGrew reports whether load put more tokens in a chunk. An API server merges them when it lags its engine.
func (v levelView) chunksGrew() bool {
	return results.OrNaN(v.TokensPerChunk) >= 1.25*results.OrNaN(v.lightest.TokensPerChunk)
}

// levelledOff reports whether many more requests in flight than at the previous level gave little more throughput.
func (v levelView) levelledOff() bool {
	loadFactor := v.InFlight() / v.previous.InFlight()
	throughputFactor := v.Served() / v.previous.Served()
	gainedLittle := throughputFactor < math.Pow(loadFactor, 0.25)
	return loadFactor >= 1.5 && gainedLittle && !v.clientHidesCause()
}

// hasQueue reports whether the engine's queue held a real share of the requests.
func (v levelView) hasQueue() bool {
	inFlight := v.InFlight()
	return inFlight >= 1.5 && results.OrNaN(v.WaitingMean) >= max(0.5, 0.1*inFlight)
}

// engineSaysNoQueue reports whether the engine has both gauges, and they show no queue.
func (v levelView) engineSaysNoQueue() bool {
	return v.RunningMean != nil && v.WaitingMean != nil && !v.hasQueue()
}

// slotsFull believes the gauge over the number in flight, as requests may be held elsewhere.
func (v levelView) slotsFull() bool {
	if v.RunningMax != nil {
		return *v.RunningMax >= v.slots
	}
	return v.outnumbersSlots()
}

func (v levelView) outnumbersSlots() bool { return v.InFlight() >= v.slots+0.5 }

// cacheHasNoRoom reports whether the cache, at its peak, could not take another request.
func (v levelView) cacheHasNoRoom() bool {
	peak := results.OrNaN(v.KVUseMax)
	if peak >= 0.9 {
		return true
	}
	running := results.OrNaN(v.RunningMax) / float64(max(1, len(v.ByReplica))) // the peak is one replica's
	usePerRequest := peak / running
	oneMoreOverflows := running > 0 && peak+usePerRequest > 1
	return peak > 0.5 && oneMoreOverflows && !v.slotsFull()
}
