package card

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"infercard/internal/results"
	"infercard/internal/slo"
)

// A scene is what a rule may look at: one level, among those of its batch size.
// A figure that was not recorded is NaN here, so that every comparison with it is false.
type scene struct {
	Level
	// lightest and previous are the level itself where it is the first.
	lightest, previous Level
	slots, memoryLimit float64
}

func known(value float64) bool { return !math.IsNaN(value) }

// first is the first of the figures that was recorded, or NaN.
func first[T int | float64](figures ...*T) float64 {
	if figure := cmp.Or(figures...); figure != nil {
		return float64(*figure)
	}
	return math.NaN()
}

// meanLength prefers the server's count to a fixed length that was asked for.
func meanLength(measured *float64, asked string) float64 {
	if n, err := strconv.Atoi(asked); err == nil && measured == nil {
		return float64(n)
	}
	return first(measured)
}

func (l Level) inputTokens() float64  { return meanLength(l.InputTokensMean, l.Input) }
func (l Level) outputTokens() float64 { return meanLength(l.OutputTokensMean, l.Output) }

// served is requests a second.
func (l Level) served() float64 {
	return first(l.RequestS, finite(first(l.OutputTokS)/l.outputTokens()))
}

// inFlight is as recorded, or else by Little's law, or else the users.
func (l Level) inFlight() float64 {
	return first(l.InFlightMean, finite(l.served()*first(l.E2E.Mean, l.E2E.P50)/1000), finite(first(l.Users)))
}

// load names the level in a sentence.
func (l Level) load() string {
	text := users(results.OrZero(l.Users))
	if l.Rate != nil {
		text = perSecond(*l.Rate)
	}
	if l.Batch != nil {
		text += " and batch " + count(*l.Batch)
	}
	return text
}

// A rise is a delay at the lightest load and at this one, by the most typical rank that both have.
type rise struct {
	name     string
	from, to float64
}

func riseOf(name string, from, to results.Latency) rise {
	for _, rank := range []struct {
		name     string
		from, to *float64
	}{{"median", from.P50, to.P50}, {"mean", from.Mean, to.Mean}, {"p90", from.P90, to.P90}, {"p95", from.P95, to.P95}} {
		if rank.from != nil && rank.to != nil {
			return rise{rank.name + " " + name, *rank.from, *rank.to}
		}
	}
	return rise{name, math.NaN(), math.NaN()}
}

func (r rise) atLeast(times, ms float64) bool { return r.to >= times*r.from && r.to-r.from >= ms }

func (s scene) ttft() rise { return riseOf("TTFT", s.lightest.TTFT, s.TTFT) }
func (s scene) e2e() rise  { return riseOf("latency", s.lightest.E2E, s.E2E) }

func (s scene) gap() rise {
	if gap := riseOf("inter-token time", s.lightest.ITL, s.ITL); known(gap.to) && !slo.Packed(s.Figures) {
		return gap
	}
	return riseOf("TPOT", s.lightest.TPOT, s.TPOT)
}

func (s scene) says(r rise) string {
	return fmt.Sprintf("%s rose from %s at %s to %s at %s", r.name, duration(r.from), s.lightest.load(), duration(r.to), s.load())
}

// startsLate reports whether the load put a wait before the first token that matters to the whole request.
func (s scene) startsLate() bool {
	ttft := s.ttft()
	return ttft.atLeast(3, 100) && ttft.to-ttft.from >= 0.2*s.e2e().to && !clientSetsMedians(s.Level.Level)
}

// plateau reports whether half as many requests again in flight bought under a quarter of that in throughput.
func (s scene) plateau() bool {
	more := s.inFlight() / s.previous.inFlight()
	return more >= 1.5 && s.served()/s.previous.served() < math.Pow(more, 0.25) && !clientSetsMedians(s.Level.Level)
}

// waits reports whether the engine's queue held a real share of the requests.
func (s scene) waits() bool {
	return s.inFlight() >= 1.5 && first(s.WaitingMean) >= max(0.5, 0.1*s.inFlight())
}

// slotsFull believes the gauge over the number in flight, as requests may be held elsewhere.
func (s scene) slotsFull() bool {
	if s.RunningMax != nil {
		return *s.RunningMax >= s.slots
	}
	return s.inFlight() >= s.slots+0.5
}

// cacheHasNoRoom reports whether the cache, at its peak, could not take another request.
func (s scene) cacheHasNoRoom() bool {
	peak := first(s.KVUseMax)
	return peak >= 0.9 || !s.slotsFull() && peak > 0.5 && peak+peak/first(s.RunningMax) > 1 && results.OrZero(s.RunningMax) > 0
}

func perSecond(rate float64) string { return Format("req/s", rate) + " req/s" }

func about(value float64) string { return trimmed(value, 1) }
