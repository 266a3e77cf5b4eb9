package diagnose

import (
	"fmt"
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
)

// Each rule in this file gives a level's evidence for one finding as a sentence, or nothing.

func kvCacheFull(v levelView) string {
	var peak string
	if v.KVUseMax != nil {
		peak = "the KV cache peaked at " + figure.Format("share", *v.KVUseMax)
	}
	tooRareForATail := results.OrNaN(v.Preemptions) < 0.005*results.OrNaN(v.Requests)
	switch {
	case results.OrNaN(v.Preemptions) > 0 && !tooRareForATail: // the gauge may miss the peak
		preempted := "requests were preempted " + howOften(*v.Preemptions) + " for want of cache"
		return fmt.Sprintf("At %s %s.", v.Name(), figure.Join(" and ", peak, preempted))
	case v.hasQueue() && v.cacheHasNoRoom():
		const sentence = "At %s %s, and on average %s requests waited for room in it."
		return fmt.Sprintf(sentence, v.Name(), peak, figure.OneDecimal(*v.WaitingMean))
	case v.outgrewUnwatchedCache():
		const sentence = "The KV cache holds about %s such requests, %s were in flight, and %s."
		room, inFlight := figure.OneDecimal(v.memoryLimit), figure.OneDecimal(v.InFlight())
		return fmt.Sprintf(sentence, room, inFlight, v.describeRise(v.ttft()))
	}
	return ""
}

func howOften(times float64) string {
	if times <= 1 {
		return "once"
	}
	return figure.Fixed(math.Ceil(times), 0) + " times"
}

// outgrewUnwatchedCache infers a full cache from its size, on a server that reports nothing of its use.
func (v levelView) outgrewUnwatchedCache() bool {
	if v.KVUseMax != nil || v.Preemptions != nil {
		return false
	}
	overMemoryLimit := v.InFlight() > v.memoryLimit
	cacheFillsBeforeSlots := !isRecorded(v.slots) || v.slots > v.memoryLimit
	stalled := v.levelledOff() && v.ttftRoseSharply()
	waited := v.startsLate() || stalled
	return overMemoryLimit && cacheFillsBeforeSlots && waited
}

func queueing(v levelView) string {
	gaugeShowsSlotsFull := v.RunningMax != nil && v.slotsFull()
	if kvCacheFull(v) != "" && !gaugeShowsSlotsFull {
		return "" // they wait for cache, and more slots would not help
	}
	if v.engineSaysNoQueue() || v.queuesBesideIdleReplica() {
		return ""
	}
	switch {
	case v.hasQueue() && gaugeShowsSlotsFull && len(v.ByReplica) > 0:
		const sentence = "At %s all %s slots of the %d replicas were full, while on average %s requests waited."
		slots, waiting := figure.OneDecimal(v.slots), figure.OneDecimal(*v.WaitingMean)
		return fmt.Sprintf(sentence, v.Name(), slots, len(v.ByReplica), waiting)
	case v.hasQueue() && v.RunningMax != nil:
		const sentence = "At %s the engine ran at most %s requests at once, while on average %s waited in its queue."
		return fmt.Sprintf(sentence, v.Name(), figure.OneDecimal(*v.RunningMax), figure.OneDecimal(*v.WaitingMean))
	case v.hasQueue():
		const sentence = "At %s, on average %s of the %s requests in flight waited in the server's queue."
		return fmt.Sprintf(sentence, v.Name(), figure.OneDecimal(*v.WaitingMean), figure.OneDecimal(v.InFlight()))
	case v.slotsFull() && v.outnumbersSlots():
		const sentence = "At %s, %s requests were in flight for the engine's %s, so the rest waited."
		slots := figure.OneDecimal(v.slots) + " slots"
		if v.slots == 1 {
			slots = "one slot"
		}
		return fmt.Sprintf(sentence, v.Name(), figure.OneDecimal(v.InFlight()), slots)
	case v.delaysShowQueue():
		const conclusion = "so requests waited to start, in the engine or in front of it."
		opening := "The"
		if v.levelledOff() {
			opening = "Throughput levelled off at " + figure.PerSecond(v.Served()) + " and"
		}
		return opening + " " + v.describeRise(v.ttft()) + ", far more than the time between tokens, " + conclusion
	}
	return ""
}

// delaysShowQueue infers a queue from the client's times alone.
func (v levelView) delaysShowQueue() bool {
	stalled := v.ttftIsLargeShare() && v.levelledOff()
	onlyTheWaitGrew := v.waitShare() >= 0.9 && v.Start != results.Burst // a burst waits on any server
	ttftOutgrewGap := v.ttft().factor() > 2*v.gap().factor()
	return v.startsLate() && ttftOutgrewGap && (stalled || onlyTheWaitGrew) && prefillBound(v) == ""
}

// prefillBound is a late start that no slot, cache or front end explains, on a server that was busy with prompts.
func prefillBound(v levelView) string {
	// The share of each second that prompts would take, each read as fast as at the lightest load.
	prefillShare := v.Served() * v.ttft().from / 1000
	longPrompts := v.InputTokens() >= max(512, 2*v.OutputTokens())
	mostWereRunning := v.engineSaysNoQueue() && results.OrNaN(v.RunningMean) >= 0.75*v.InFlight()
	busyWithPrompts := prefillShare >= 0.4 && (longPrompts || mostWereRunning)
	if !v.startsLate() || !busyWithPrompts || v.waitedForOtherThanPrompts() {
		return ""
	}
	promptTokS := v.Served() * v.InputTokens()
	reading := "the server read " + figure.Fixed(promptTokS, 0) + " prompt tokens a second"
	return "Requests waited for other prompts to be read: " + v.describeRise(v.ttft()) + ", while " + reading + "."
}

// waitedForOtherThanPrompts reports whether slots, the cache or the front end explain a late start.
func (v levelView) waitedForOtherThanPrompts() bool {
	outOfSlots := v.slotsFull() && !v.engineSaysNoQueue()
	runningStayedAtPeak := results.OrNaN(v.RunningMean) >= 0.95*results.OrNaN(v.RunningMax)
	outOfUnknownSlots := !isRecorded(v.slots) && v.hasQueue() && runningStayedAtPeak
	return outOfSlots || outOfUnknownSlots || kvCacheFull(v) != "" || frontendBound(v) != ""
}

func decodeBound(v levelView) string {
	gap := v.gap()
	breaksGapLimit := slices.ContainsFunc(v.Broken, isGap)
	roseSharply := gap.roseBy(3, 10)
	roseOverLimit := breaksGapLimit && gap.roseBy(2, 5)
	slowed := roseSharply || roseOverLimit
	if !slowed || v.chunksGrew() || v.clientHidesCause() {
		return ""
	}
	return "Each token took longer as the batch grew: " + v.describeRise(gap) + "."
}

// slowerTokens is decodeBound for a server that began close to its limit.
func slowerTokens(v levelView) string {
	if !v.gap().roseBy(1.1, 0) || v.chunksGrew() || v.clientHidesCause() {
		return ""
	}
	return "Each token took longer as the batch grew: " + v.describeRise(v.gap()) + "."
}

// burstOfPrompts holds where reading the opening prompts one after another would take about as long as the wait.
func burstOfPrompts(v levelView) string {
	opening := results.OrNaN(v.Users)
	inTurnMS := opening / results.OrNaN(v.lightest.Users) * results.OrNaN(v.lightest.TTFT.P99)
	explainsWait := results.OrNaN(v.TTFT.P99) <= 1.5*inTurnMS && opening > results.OrNaN(v.lightest.Users)
	tokens := opening * v.InputTokens()
	if v.Start != results.Burst || !explainsWait || !isRecorded(tokens) || v.clientHidesCause() {
		return ""
	}
	const sentence = "All %s started at once, so the last waited while the server read %s prompt tokens."
	return fmt.Sprintf(sentence, v.Name(), figure.Fixed(tokens, 0))
}

func saturated(v levelView) string {
	offersARate := v.LoadKind() == results.RateLoad
	switch {
	case offersARate && v.fellBehind():
		text := fmt.Sprintf("Offered %s, the server completed %s", v.Name(), figure.PerSecond(v.Served()))
		if growth := results.OrZero(v.BacklogGrowth); growth > 0 {
			text += ", and the backlog grew by " + figure.OneDecimal(growth) + " requests"
		}
		return text + "."
	case !offersARate && v.levelledOff() && v.e2e().roseBy(2, 20):
		before := figure.PerSecond(v.previous.Served()) + " at " + v.previous.Name()
		now := figure.PerSecond(v.Served()) + " at " + v.Name()
		return "The server completed " + before + " and only " + now + "."
	}
	return ""
}

// fellBehind reports whether the server completed fewer requests than an open loop offered.
func (v levelView) fellBehind() bool {
	if v.BacklogGrowth == nil {
		return v.fellBehindInOtherTool()
	}
	if v.stillWarmingUp() {
		return false
	}
	if slo.FellBehind(v.Figures) {
		return true
	}
	servedTooFew := v.Served() < 0.8*results.OrNaN(v.ArrivalS)
	slowed := v.e2e().roseBy(2, 0)
	droppedWhileQueued := v.Failures[results.Dropped] > 0 && v.hasQueue()
	return servedTooFew && (slowed || droppedWhileQueued)
}

// stillWarmingUp reports a backlog that grew only because the warm-up was shorter than a request.
// That happens even on a server with no limit.
func (v levelView) stillWarmingUp() bool {
	warmupMS := results.OrNaN(v.WindowStartUS) / 1000
	warmupTooShort := warmupMS < 0.8*v.generatingMS()
	latencySteady := !v.e2e().roseBy(1.5, 0) && results.OrZero(v.LatencyClimb) < judge.UnsteadyLatencyClimb
	return warmupTooShort && latencySteady && !v.hasQueue()
}

// fellBehindInOtherTool judges a level that has no backlog figure. Other tools time
// a run to its last reply, and draw a random number of arrivals, so it allows for both.
func (v levelView) fellBehindInOtherTool() bool {
	expectedRate := results.OrNaN(v.ArrivalS, v.Rate)
	slack := 0.2
	if requests := results.OrNaN(v.Requests); requests > 0 {
		arrivingS := requests / expectedRate
		lastReplyS := results.OrZero(results.Finite(v.generatingMS())) / 1000
		expectedRate = requests / (arrivingS + lastReplyS)
		slack = max(slack, 3/math.Sqrt(requests))
	}
	return v.Served() < (1-slack)*expectedRate && !v.Failing()
}

// generatingMS is a typical request's time from its first token to its last.
func (v levelView) generatingMS() float64 { return v.e2e().to - v.ttft().to }

// underDriven judges the heaviest level of a profile that has no other finding.
func underDriven(v levelView) string {
	e2e := v.e2e()
	strained := v.Failing() || v.hasQueue() || slo.FellBehind(v.Figures)
	if strained || !isRecorded(e2e.to) {
		return ""
	}
	var gpu string
	if v.GPUUtilMean != nil {
		gpu = ", and the GPU was busy " + figure.Format("share", *v.GPUUtilMean) + " of the time"
	}
	loadGrew := v.InFlight() >= 1.5*v.lightest.InFlight()
	mostlyIdle := results.OrNaN(v.GPUUtilMean) < 0.5 && results.OrNaN(v.WaitingMean) < 0.5
	switch {
	case v.InFlight() < 1.5:
		const sentence = "At the heaviest load, %s, %s, so the server had nothing to overlap%s."
		inFlight := "the mean number of requests in flight was " + figure.Trimmed(v.InFlight(), 2)
		return fmt.Sprintf(sentence, v.Name(), inFlight, gpu)
	case loadGrew && e2e.to <= 1.25*e2e.from:
		from, to := v.atBothLoads(e2e)
		return fmt.Sprintf("The load never slowed the server: %s was %s and %s%s.", e2e.name, from, to, gpu)
	case mostlyIdle && e2e.to <= 1.5*e2e.from:
		return fmt.Sprintf("At the heaviest load, %s, no queue formed%s.", v.Name(), gpu)
	}
	return ""
}
