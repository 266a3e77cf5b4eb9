package load

import (
	"math"
	"time"

	"infercard/internal/slo"
)

// TickLength is how often a level with an Ending is looked at.
const TickLength = 500 * time.Millisecond

const (
	// shortestShare is the part of a usual window before which nothing is decided.
	shortestShare = 1.0 / 6
	// Requests that share a queue are late together, so the evidence is counted over this many spans of time.
	stretches = 5
	// spreads is the half-width of an interval in standard errors. For five stretches, that holds 96% of the time.
	spreads = 3.0
	// unseenLate is how many late requests a proof allows for, as a rare burst may not have come yet.
	unseenLate = 3
	// fewestStretches must have samples, to show a fail.
	fewestStretches = 3
)

// An Ending is the rule that ends a searched level: it goes on until the interval of each limit's late share lies
// on one side of what that limit allows, or until the cap.
type Ending struct {
	// Limits is nil for a level of a set length.
	Limits slo.SLO
	// TPOTForGaps is for a server whose chunks are not known to be its tokens.
	TPOTForGaps bool
	// PassAfter is how long a pass must last. At 0 it only steers, and otherwise it also lasts a usual window.
	PassAfter time.Duration
	// FailAfter is how long a fail must last, where random arrivals could overload the server for a while by chance.
	FailAfter time.Duration
	// Cap ends a level that is still undecided, once it has lasted a usual window.
	Cap time.Duration
	// NeedsProof takes the pass from such a level. Otherwise its figures decide.
	NeedsProof bool
	// WholeFail gives a fail a usual window too, and sees its requests to their end.
	WholeFail bool
}

// A Count is a limit's samples so far, and those of them that are late.
type Count struct{ Seen, Late int }

// A Tally is what a level's window has shown, requests in flight included.
type Tally struct {
	Elapsed, Usual time.Duration
	// History has the counts at each tick: one for each limit, and then each class's requests and their failures.
	History [][]Count
	// Replayed is the share of a trace that has been sent once, and MidRound is true unless a round of it is ending.
	// For other loads they are 1 and false.
	Replayed float64
	MidRound bool
}

// Counted lists the limits that have a late share. One on a mean is left to the level's figures.
func (e Ending) Counted() (limits slo.SLO) {
	for _, limit := range e.Limits {
		if limit.Share() > 0 {
			limits = append(limits, limit)
		}
	}
	return limits
}

// A Decision is zero while the window stays open.
type Decision struct {
	Closes bool
	// Stopped names the limit that broke, for a level whose requests are then cut off.
	Stopped string
	// Undecided is true where the cap closed it.
	Undecided bool
	// Shortened is true of a pass that closes it before a usual window is over.
	Shortened bool
}

// Decide is asked at each tick.
func (e Ending) Decide(t Tally) Decision {
	if float64(t.Elapsed) < shortestShare*float64(t.Usual) {
		return Decision{}
	}
	isWhole := t.Elapsed >= t.Usual
	isWithin, broken := true, ""
	limits := e.Counted()
	classes := e.Limits.Classes()
	for i := range len(limits) + len(classes) {
		allowed, name := slo.MaxFailedShare, slo.Errors
		if i < len(limits) {
			allowed, name = 1-limits[i].Share(), limits[i:i+1].String()
		}
		low, high, hasSamples := lateShare(t.History, i)
		if e.NeedsProof && low < high && high > 0 {
			high += unseenLate / float64(t.History[len(t.History)-1][i].Seen)
		}
		isAbsentClass := i >= len(limits) && len(classes) > 1     // a rare one may yet come
		if low*t.Replayed > allowed && t.Elapsed >= e.FailAfter { // the rest of a trace might yet be on time
			broken = name
		}
		isWithin = isWithin && high <= allowed && (hasSamples || isWhole && !isAbsentClass)
	}
	switch {
	case broken != "" && !e.WholeFail:
		return Decision{Closes: true, Stopped: broken}
	case t.MidRound:
		return Decision{}
	case broken != "":
		return Decision{Closes: isWhole}
	case isWithin:
		closes := e.PassAfter == 0 || isWhole && t.Elapsed >= e.PassAfter
		return Decision{Closes: closes, Shortened: closes && !isWhole}
	case isWhole && t.Elapsed >= max(e.Cap, e.PassAfter):
		return Decision{Closes: true, Undecided: e.NeedsProof}
	}
	return Decision{}
}

// lateShare gives the interval of one count's late share, from how that varies between stretches.
func lateShare(history [][]Count, index int) (low, high float64, hasSamples bool) {
	all := history[len(history)-1][index]
	if all.Seen == 0 {
		return 0, 0, false
	}
	share := float64(all.Late) / float64(all.Seen)
	var before Count
	var squares, filled float64
	for stretch := 1; stretch <= stretches; stretch++ {
		upTo := history[max(0, stretch*len(history)/stretches-1)][index]
		surprise := float64(upTo.Late-before.Late) - share*float64(upTo.Seen-before.Seen)
		squares += surprise * surprise
		if upTo.Seen > before.Seen {
			filled++
		}
		before = upTo
	}
	if filled < fewestStretches {
		return 0, math.Ceil(share), true
	}
	ifIndependent := float64(all.Late) * (1 - share)
	margin := spreads * math.Sqrt(max(squares*filled/(filled-1), ifIndependent)) / float64(all.Seen)
	return share - margin, share + margin, true
}
