package card

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/slo"
)

func kvCacheFull(s scene) string {
	var peak string
	if s.KVUseMax != nil {
		peak = "the KV cache peaked at " + Format("share", *s.KVUseMax)
	}
	switch preemptions := first(s.Preemptions); {
	case preemptions > 0: // a counter misses nothing, where the gauge may miss the peak
		times := fixed(math.Ceil(preemptions), 0) + " times"
		if preemptions <= 1 {
			times = "once"
		}
		return fmt.Sprintf("At %s %s.", s.load(), Join(" and ", peak, "requests were preempted "+times+" for want of cache"))
	case s.waits() && s.cacheHasNoRoom():
		return fmt.Sprintf("At %s %s, and on average %s requests waited for room in it.", s.load(), peak, about(*s.WaitingMean))
	case s.KVUseMax == nil && s.Preemptions == nil && s.inFlight() > s.memoryLimit && (s.slots > s.memoryLimit || !known(s.slots)) &&
		(s.startsLate() || s.plateau() && s.ttft().atLeast(3, 100)):
		return fmt.Sprintf("The KV cache holds about %s such requests, %s were in flight, and %s.", about(s.memoryLimit), about(s.inFlight()), s.says(s.ttft()))
	}
	return ""
}

// frontendBound needs both gauges, and the client's own times to agree with them.
func frontendBound(s scene) string {
	inFlight, inEngine := s.inFlight(), first(s.RunningMean)+first(s.WaitingMean)
	missing := inFlight-inEngine >= max(2, inFlight/2)
	seenAtPeak := first(s.RunningMax)+first(s.WaitingMax) >= 0.75*inFlight
	// Readings come twice a second, and can miss short requests altogether.
	slow := s.e2e().to >= 1000 || s.e2e().atLeast(2, 50)
	held := s.ttft().to >= 0.4*s.e2e().to
	if s.IsEmbedding() { // one that ends within a step of the engine is never counted as running
		held = results.OrZero(s.RunningMax) > 0 && results.OrZero(s.GPUUtilMean) < 0.8
	}
	if !missing || seenAtPeak || !slow || !held || clientSetsMedians(s.Level.Level) {
		return ""
	}
	return fmt.Sprintf("At %s, %s requests were in flight but the engine had only %s running and %s waiting, so the rest were held in front of it.",
		s.load(), about(inFlight), about(*s.RunningMean), about(*s.WaitingMean))
}

func queueing(s scene) string {
	switch {
	case kvCacheFull(s) != "" && (!s.slotsFull() || s.RunningMax == nil): // they wait for cache, and more slots would not help
	case s.waits() && s.RunningMax != nil:
		return fmt.Sprintf("At %s the engine ran at most %s requests at once, while on average %s waited in its queue.",
			s.load(), about(*s.RunningMax), about(*s.WaitingMean))
	case s.waits():
		return fmt.Sprintf("At %s, on average %s of the %s requests in flight waited in the server's queue.", s.load(), about(*s.WaitingMean), about(s.inFlight()))
	case s.RunningMean != nil && s.WaitingMean != nil: // the engine says that none waited
	case s.slotsFull() && s.inFlight() >= s.slots+0.5:
		return fmt.Sprintf("At %s, %s requests were in flight for the engine's %s slots, so the rest waited.", s.load(), about(s.inFlight()), about(s.slots))
	case s.startsLate() && s.ttft().to >= 0.4*s.e2e().to && s.plateau() && prefillBound(s) == "" && s.ttft().to/s.ttft().from > 2*s.gap().to/s.gap().from:
		return fmt.Sprintf("Throughput levelled off at %s and %s, far more than the time between tokens, so requests waited to start, in the engine or in front of it.",
			perSecond(s.served()), s.says(s.ttft()))
	}
	return ""
}

// prefillBound is a late start that no slot, cache or front end explains, on a server that was busy with prompts.
func prefillBound(s scene) string {
	// The share of each second that prompts would take, each read as fast as at the lightest load.
	reading := s.served() * s.ttft().from / 1000
	long := s.inputTokens() >= max(512, 2*s.outputTokens())
	admitted := s.RunningMean != nil && s.WaitingMean != nil && !s.waits()
	pinned := !known(s.slots) && s.waits() && first(s.RunningMean) >= 0.95*first(s.RunningMax)
	explained := s.slotsFull() && !admitted || pinned || kvCacheFull(s) != "" || frontendBound(s) != ""
	if s.startsLate() && reading >= 0.4 && (long || admitted && first(s.RunningMean) >= 0.75*s.inFlight()) && !explained {
		return fmt.Sprintf("Requests waited for other prompts to be read: %s, while the server read %s prompt tokens a second.",
			s.says(s.ttft()), fixed(s.served()*s.inputTokens(), 0))
	}
	return ""
}

func decodeBound(s scene) string {
	overLimit := slices.ContainsFunc(s.Broken, func(name string) bool { return strings.HasPrefix(name, "itl_") || strings.HasPrefix(name, "tpot_") })
	if gap := s.gap(); (gap.atLeast(3, 10) || overLimit && gap.atLeast(2, 5)) && !clientSetsMedians(s.Level.Level) {
		return "Each token took longer as the batch grew: " + s.says(gap) + "."
	}
	return ""
}

func saturated(s scene) string {
	switch {
	case s.Rate != nil && s.fellBehind():
		text := fmt.Sprintf("Offered %s, the server completed %s", s.load(), perSecond(s.served()))
		if growth := results.OrZero(s.BacklogGrowth); growth > 0 {
			text += ", and the backlog grew by " + about(growth) + " requests"
		}
		return text + "."
	case s.Rate == nil && s.plateau() && s.e2e().atLeast(2, 20):
		return fmt.Sprintf("The server completed %s at %s and only %s at %s.", perSecond(s.previous.served()), s.previous.load(), perSecond(s.served()), s.load())
	}
	return ""
}

func (s scene) fellBehind() bool {
	generating := s.e2e().to - s.ttft().to
	if s.BacklogGrowth != nil {
		// After too short a warm-up, even a server with no limit is still filling.
		filling := first(s.WindowStartUS)/1000 < 0.8*generating && !s.e2e().atLeast(1.5, 0) && results.OrZero(s.LatencyClimb) < climbing && !s.waits()
		trails := slo.FellBehind(s.Figures) || s.served() < 0.8*first(s.ArrivalS) && (s.e2e().atLeast(2, 0) || s.Failures[results.Dropped] > 0 && s.waits())
		return trails && !filling
	}
	// Other tools time a run to its last reply, and draw a random number of arrivals.
	expected, slack := first(s.ArrivalS, s.Rate), 0.2
	if n := first(s.Requests); n > 0 {
		expected, slack = n/(n/expected+results.OrZero(finite(generating))/1000), max(slack, 3/math.Sqrt(n))
	}
	return s.served() < (1-slack)*expected && !s.failing()
}

func (l Level) failing() bool { return slices.Contains(l.Broken, slo.Errors) }

// underDriven judges the heaviest level of a profile that has no other finding.
func underDriven(s scene) string {
	var gpu string
	if s.GPUUtilMean != nil {
		gpu = ", and the GPU was busy " + Format("share", *s.GPUUtilMean) + " of the time"
	}
	switch e2e := s.e2e(); {
	case s.failing() || !known(e2e.to) || s.waits() || slo.FellBehind(s.Figures):
	case s.inFlight() < 1.5:
		return fmt.Sprintf("At the heaviest load, %s, the mean number of requests in flight was %s, so the server had nothing to overlap%s.", s.load(), trimmed(s.inFlight(), 2), gpu)
	case s.inFlight() >= 1.5*s.lightest.inFlight() && e2e.to <= 1.25*e2e.from:
		return fmt.Sprintf("The load never slowed the server: %s was %s at %s and %s at %s%s.", e2e.name, duration(e2e.from), s.lightest.load(), duration(e2e.to), s.load(), gpu)
	case first(s.GPUUtilMean) < 0.5 && first(s.WaitingMean) < 0.5 && e2e.to <= 1.5*e2e.from:
		return fmt.Sprintf("At the heaviest load, %s, no queue formed%s.", s.load(), gpu)
	}
	return ""
}
