package judge

import (
	"fmt"
	"math"
	"slices"

	"infercard/internal/figure"
	"infercard/internal/results"
)

// Verdicts on whether two measurements of one setup agree within their noise.
const (
	Agrees    = "agrees"
	Disagrees = "disagrees"
	NotKnown  = "not known"
)

const (
	// alikeLoads is the ratio up to which two levels are compared, as two searches seldom take the very same loads.
	alikeLoads = 1.1
	// widestAgreement is the largest ratio that noise can excuse. Runs that cannot tell a larger one show nothing.
	widestAgreement = 1.1
)

// An Agreement says whether a second measurement bears out a first.
type Agreement struct {
	// Verdict is Agrees, Disagrees or NotKnown.
	Verdict string
	// Figures are what it rests on, the second's first: "3,000 against 6,000 tok/s at 64 users".
	Figures string
}

// AgreementOf holds a second measurement to a first, by the ranges that also decide a tie.
// A difference counts at any load. An agreement counts only at the load that the first's figures come from.
func AgreementOf(first, second Entry, view View, kind results.LoadKind) Agreement {
	ofFirst := first.Standing(view)
	ofSecond := second.Standing(view)
	shown := max(0, ofFirst.At)
	at, like := nearestAlike(first, second, first.Levels[shown].Load, kind)

	found := Agreement{Verdict: NotKnown}
	found.Figures = figure.Join(", ", second.inBrief(ofSecond, kind), "no load to compare at")
	if at >= 0 {
		found = agreementAt(first.Levels[at], like, kind)
	}
	const holds = "holds %s against %s within the site's SLO"
	capacities := fmt.Sprintf(holds, ofSecond.WithSign(kind), ofFirst.WithSign(kind))
	switch {
	case !first.Complete || !second.Complete:
		found.Verdict = NotKnown
		found.Figures += ", and a run is unfinished"
	case found.Verdict == Disagrees:
	case first.holdsMore(ofFirst, ofSecond), second.holdsMore(ofSecond, ofFirst):
		return Agreement{Verdict: Disagrees, Figures: capacities}
	case mayHoldFarMore(ofFirst, ofSecond, kind), mayHoldFarMore(ofSecond, ofFirst, kind):
		return Agreement{Verdict: NotKnown, Figures: capacities}
	case found.Verdict == Agrees && at != shown:
		found.Verdict = NotKnown
		found.Figures += ", which is not the row's load"
	}
	return found
}

func (e Entry) inBrief(s Standing, kind results.LoadKind) string {
	if s.TokS == 0 {
		return ""
	}
	return figure.Brief(s.TokS) + " tok/s at " + loadName(e.Levels[s.At], kind)
}

func loadName(p Point, kind results.LoadKind) string {
	return figure.Load(results.Load{Kind: kind, Amount: p.Load})
}

// holdsMore reports whether the entry's capacity lies above all that the other's leaves open.
func (e Entry) holdsMore(s, other Standing) bool {
	if s.At < 0 || other.FirstFail == 0 {
		return false
	}
	scatter := e.Levels[s.At].scatterWhenRepeated()
	areApart := s.Max*(1-scatter) > other.FirstFail*(1+scatter)
	return areApart && s.Max > other.FirstFail*mostNoise(e.Levels[s.At])
}

// mayHoldFarMore reports whether one passed a load at which the other failed, by a margin that was not measured.
func mayHoldFarMore(s, other Standing, kind results.LoadKind) bool {
	return other.FirstFail > 0 && s.Max >= other.FirstFail && !other.IsExact(kind.Step)
}

// pace is the figure that tells of the server. Where requests come at their own rate, throughput only repeats that.
func (p Point) pace(kind results.LoadKind) (value float64, unit string) {
	switch {
	case p.Void || p.Lossy || p.Unranked != "":
		return 0, ""
	case kind.SetsInFlight:
		return p.TokS, "tok/s"
	}
	return p.Speed, "tok/s/user"
}

// nearestAlike finds the first's level nearest to a load, among those that the second has one like. It may give -1.
func nearestAlike(first, second Entry, load float64, kind results.LoadKind) (at int, like Point) {
	at = -1
	leastDistance, leastGap := math.Inf(1), math.Inf(1)
	for i, a := range first.Levels {
		for _, b := range second.Levels {
			ofA, _ := a.pace(kind)
			ofB, _ := b.pace(kind)
			distance, gap := ratioOf(a.Load, load), ratioOf(a.Load, b.Load)
			isNearer := distance < leastDistance || distance == leastDistance && gap < leastGap
			if ofA > 0 && ofB > 0 && gap <= alikeLoads && isNearer {
				at, like = i, b
				leastDistance, leastGap = distance, gap
			}
		}
	}
	return at, like
}

func ratioOf(a, b float64) float64 { return max(a, b) / min(a, b) }

// agreementAt compares two levels of alike loads.
func agreementAt(a, b Point, kind results.LoadKind) Agreement {
	ofA, unit := a.pace(kind)
	ofB, _ := b.pace(kind)
	textA, textB := figure.Brief(ofA), figure.Brief(ofB)
	found := Agreement{Verdict: Agrees}
	found.Figures = fmt.Sprintf("%s against %s %s at %s", textB, textA, unit, loadName(a, kind))
	if a.Load != b.Load {
		const atBoth = "%s %s at %s, against %s at %s"
		found.Figures = fmt.Sprintf(atBoth, textB, unit, loadName(b, kind), textA, loadName(a, kind))
	}
	leastA, mostA := a.reach()
	leastB, mostB := b.reach()
	loadGap := ratioOf(a.Load, b.Load)
	areApart := ofA*leastA > ofB*mostB*loadGap || ofB*leastB > ofA*mostA*loadGap
	switch ratio := ratioOf(ofA, ofB); {
	case areApart && ratio > mostNoise(a, b)*loadGap:
		found.Verdict = Disagrees
	case areApart:
		found.Verdict = NotKnown
		found.Figures += ", and it takes repeats of both to tell that from noise"
	case ratio > widestAgreement:
		found.Verdict = NotKnown
		found.Figures += ", too noisy to tell"
	}
	return found
}

// mostNoise is the ratio that a machine's noise may explain, beyond any that the levels' own repeats show.
func mostNoise(levels ...Point) float64 {
	if slices.ContainsFunc(levels, func(p Point) bool { return p.Spread == nil }) {
		return widestAgreement
	}
	return 1
}

// reach gives how many times its figures a level may give when measured again: by its scatter, or its repeats if wider.
func (p Point) reach() (least, most float64) {
	least, most = 1-p.scatterWhenRepeated(), 1+p.scatterWhenRepeated()
	if p.Spread != nil && p.TokS > 0 {
		return min(least, p.Spread[0]/p.TokS), max(most, p.Spread[1]/p.TokS)
	}
	return least, most
}

// scatterWhenRepeated is wider for a level of a handful of requests, each of which moves its figures far.
func (p Point) scatterWhenRepeated() float64 {
	if p.Requests == 0 || p.Requests >= EnoughForPercentiles {
		return p.Scatter
	}
	return max(p.Scatter, 1/float64(p.Requests))
}
