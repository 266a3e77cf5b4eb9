package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

const (
	// The busiest replica must hold this many more requests than the idlest, or there was nothing to spread,
	leastGap = 1.8
	// and run this many times as many.
	leastRatio = 1.5
	// leastSurprise is the log-likelihood ratio of 3.5 standard deviations.
	leastSurprise = 6
	// readingsPerSecond is how often the gauges are read.
	readingsPerSecond = 2
)

func runningOn(r results.Replica) float64 { return results.OrNaN(r.RunningMean) }
func waitingOn(r results.Replica) float64 { return results.OrNaN(r.WaitingMean) }
func heldBy(r results.Replica) float64    { return runningOn(r) + waitingOn(r) }

// extremes needs at least one replica.
func (v levelView) extremes() (busiest, idlest results.Replica) {
	byRequests := func(a, b results.Replica) int { return cmp.Compare(heldBy(a), heldBy(b)) }
	return slices.MaxFunc(v.ByReplica, byRequests), slices.MinFunc(v.ByReplica, byRequests)
}

// unevenReplicas goes by running requests. Under a fair router queues may drift far apart, but those stay level.
func unevenReplicas(v levelView) string {
	if len(v.ByReplica) == 0 {
		return ""
	}
	busiest, idlest := v.extremes()
	matters := heldBy(busiest)-heldBy(idlest) >= leastGap && runningOn(busiest) >= leastRatio*runningOn(idlest)
	if !matters || !v.isBeyondChance(busiest) && !v.isBeyondChance(idlest) {
		return ""
	}
	const sentence = "At %s the %d replicas were loaded unevenly: %s, while %s."
	return fmt.Sprintf(sentence, v.Name(), len(v.ByReplica), describeReplica(busiest), describeReplica(idlest))
}

func describeReplica(r results.Replica) string {
	running, waiting := figure.OneDecimal(runningOn(r)), figure.OneDecimal(waitingOn(r))
	text := fmt.Sprintf("replica %d had %s running and %s waiting", r.Number, running, waiting)
	if r.Share != nil {
		text += " (" + figure.Format("share", *r.Share) + " of the tokens)"
	}
	return text
}

// isBeyondChance reports whether a router that picks at random would hardly give a replica its part of the work.
func (v levelView) isBeyondChance(r results.Replica) bool {
	var running float64
	for _, each := range v.ByReplica {
		running += runningOn(each)
	}
	readings := readingsPerSecond * (results.OrNaN(v.WindowEndUS) - results.OrNaN(v.WindowStartUS)) / 1e6
	picksSeen := min(v.routersPicks(), running*readings)

	got, fair := runningOn(r)/running, 1/float64(len(v.ByReplica))
	divergence := divergenceTerm(got, fair) + divergenceTerm(1-got, 1-fair)
	return picksSeen*divergence >= leastSurprise
}

func divergenceTerm(got, fair float64) float64 {
	if got <= 0 {
		return 0
	}
	return got * math.Log(got/fair)
}

// routersPicks counts a conversation once, since it is meant to stay on one replica, unless that made requests wait.
func (v levelView) routersPicks() float64 {
	if v.Finished != nil && !v.queueIsOneSided() {
		return float64(*v.Finished + results.OrZero(v.Cut) + results.OrZero(v.Abandoned))
	}
	return results.OrZero(results.Finite(v.InFlight())) + results.OrNaN(v.Requests)
}

func (v levelView) queueIsOneSided() bool {
	busiest, idlest := v.extremes()
	return waitingOn(busiest) >= 0.5 && waitingOn(idlest) <= waitingOn(busiest)/4
}

// queuesBesideIdleReplica holds where the queue is the router's doing, so that more slots are not the remedy.
func (v levelView) queuesBesideIdleReplica() bool {
	return unevenReplicas(v) != "" && v.queueIsOneSided()
}

// unevenMayBreak blames the spread for waits that it caused, and for the slow tokens of the largest batch.
func unevenMayBreak(v levelView, column string) bool {
	madeWait := v.queuesBesideIdleReplica() && includesWaiting(v, column)
	return madeWait || slowerTokens(v) != "" && includesWriting(v, column)
}

func unevenRemedy(levelView, Advice) string {
	return "Have the router pick the least busy replica, and check its weights, what it keeps sessions by, " +
		"and that no replica is slower than the rest."
}
