package compare

import (
	"math"
	"slices"
	"strconv"

	"infercard/internal/drift"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/stats"
)

var (
	outputRatio  = results.ColumnNamed[results.Figures]("output_ratio")
	outputTokens = results.ColumnNamed[results.Figures]("output_tokens_mean")
	inputTokens  = results.ColumnNamed[results.Figures]("input_tokens_mean")
)

// WorkLacking names what level b lacks of the work of level a, or is empty. Their loads may differ.
func WorkLacking(a, b judge.Level) string {
	if judge.SpeculatedOnRandomWords(b.Level) && !judge.SpeculatedOnRandomWords(a.Level) {
		return "real text to speculate on, as in the profile " + results.Natural
	}
	for _, at := range (sharedLevel{a: a, b: b}).byClass() {
		if lack := classWorkLacking(at.a, at.b); lack != "" {
			return lack + at.ofClass
		}
	}
	return ""
}

// byClass pairs the classes of one mix. Any other level is its own only class.
func (at sharedLevel) byClass() (classes []sharedLevel) {
	if !at.a.IsMix() || len(at.a.Classes) != len(at.b.Classes) {
		return []sharedLevel{at}
	}
	for i, ofA := range at.a.Classes {
		classes = append(classes, sharedLevel{a: ofA.Level, b: at.b.Classes[i].Level, ofClass: " of " + ofA.Name})
	}
	return classes
}

func classWorkLacking(a, b judge.Level) string {
	// The share of what was asked for does not depend on which lengths were drawn.
	length, upTo := outputRatio, judge.AlikeLengths
	if a.OutputRatio == nil || b.OutputRatio == nil {
		length, upTo = outputTokens, alikeWhenDrawn(a.Output, a, b)
	}
	if a.OutputTokensError != nil && b.OutputTokensError != nil { // replies end by themselves
		const errors = 2.5
		chance := errors * math.Hypot(*a.OutputTokensError, *b.OutputTokensError)
		length, upTo = outputTokens, judge.AlikeLengths+chance/results.OrNaN(a.OutputTokensMean)
	}
	switch {
	case slo.OffLength(b.Level) && !slo.OffLength(a.Level), !areAlike(a, b, length, upTo):
		return "replies of the same length"
	case !areAlike(a, b, inputTokens, alikeWhenDrawn(a.Input, a, b)):
		return "prompts of the same length"
	case a.Requests != nil && results.OrZero(b.LeftOutShare) > results.OrZero(a.LeftOutShare):
		return "the requests that did not fit"
	}
	return ""
}

// alikeWhenDrawn allows for the chance in a mean of lengths that vary.
func alikeWhenDrawn(lengths string, a, b judge.Level) float64 {
	if _, err := strconv.Atoi(lengths); err == nil {
		return judge.AlikeLengths
	}
	fewest := min(results.OrZero(a.Requests)/max(1, a.Repeats), results.OrZero(b.Requests)/max(1, b.Repeats))
	return judge.AlikeLengths + 3/math.Sqrt(float64(max(1, fewest)))
}

// areAlike holds each of b's repeats to a's figure. What a counted and b did not is not shown to be alike.
func areAlike(a, b judge.Level, column results.Column, upTo float64) bool {
	ofA := results.OrZero(column.Number(&a.Figures))
	if ofA == 0 {
		return true
	}
	ofB := b.OverRepeats(column)
	return len(ofB) > 0 && slices.Min(ofB) >= ofA/upTo && slices.Max(ofB) <= ofA*upTo
}

// levelsInCommon lists every load that both series have.
func levelsInCommon(a, b judge.Series) (shared []sharedLevel) {
	for _, ofA := range a.Levels {
		if i := slices.IndexFunc(b.Levels, func(ofB judge.Level) bool { return haveSameLoad(ofA, ofB) }); i >= 0 {
			shared = append(shared, sharedLevel{a: ofA, b: b.Levels[i]})
		}
	}
	return shared
}

// workLacking passes over stopped levels, in which only the shortest replies had time to end.
func workLacking(a, b judge.Series) string {
	for _, at := range levelsInCommon(a, b) {
		if lack := WorkLacking(at.a, at.b); lack != "" && at.a.Stopped == "" && at.b.Stopped == "" {
			return lack + " at " + at.a.Name()
		}
	}
	return ""
}

// checkFailures looks at every load, within the SLO or not. The tolerance is not for lost requests.
func (g *Gate) checkFailures(profile string, a, b judge.Series) {
	for _, level := range levelsInCommon(a, b) {
		for _, at := range level.byClass() {
			g.checkFailuresAt(profile, "Failed requests"+at.ofClass+" at "+level.a.Name(), at)
		}
	}
}

func (g *Gate) checkFailuresAt(profile, name string, at sharedLevel) {
	if at.a.Failed != nil && at.b.Failed == nil {
		g.miss(profile, name)
	}
	if !slo.LostTooMany(at.b.Figures) {
		return
	}
	ofA, sentByA := failedShare(at.a)
	ofB, sentByB := failedShare(at.b)
	chance := stats.Normal95 * math.Sqrt(ofA*(1-ofA)*(1/sentByA+1/sentByB))
	g.addFinding(GateCheck{Subject: profile, Figure: name, A: &ofA, B: &ofB, unit: "share"}, ofB > ofA+chance)
}

func failedShare(l judge.Level) (share, requests float64) {
	failed, sent := slo.FailedOf(l.Figures)
	requests = float64(max(1, sent))
	return float64(failed) / requests, requests
}

// addFinding adds a check that no tolerance bears on.
func (g *Gate) addFinding(check GateCheck, isWorse bool) {
	check.isExact = true
	check.Outcome = GatePass
	if isWorse {
		check.Outcome = GateWorse
	}
	g.Checks = append(g.Checks, check)
}

// checkVerdicts wants figures of B that can be trusted at each load that A holds, and at the one compared.
func (g *Gate) checkVerdicts(profile string, a, b judge.Series, compared *sharedLevel) {
	for _, level := range b.Levels {
		isHeldByA := level.Load().Amount <= a.Capacity.Max
		isCompared := compared != nil && haveSameLoad(level, compared.b) && !compared.a.IsVoid()
		if isHeldByA && level.Verdict == judge.Unknown || (isHeldByA || isCompared) && level.IsVoid() {
			g.miss(profile, "a verdict beyond doubt at "+level.Name())
		}
	}
}

// lacksQuestions reports whether a graded any question that b did not.
func lacksQuestions(a, b judge.Score) bool {
	if results.OrZero(b.N) < results.OrZero(a.N) {
		return true
	}
	hasVerdicts := a.Verdicts != "" && b.Verdicts != ""
	return hasVerdicts && len(pairShares(a.Score, b.Score).a) < len(pairShares(a.Score, a.Score).a)
}

// checkContext compares the length that each server claims, and the one in which it finds needles.
func (g *Gate) checkContext(a, b judge.Judged) {
	check := func(name string, ofA, ofB *int) {
		if ofA != nil && ofB != nil && *ofB < *ofA {
			lengths := GateCheck{Subject: "context", Figure: name, A: new(float64(*ofA)), B: new(float64(*ofB))}
			lengths.isExact = true
			g.add(lengths, 1 - *lengths.B / *lengths.A)
		}
	}
	check("max model length", a.Run.MaxLen, b.Run.MaxLen)
	check("tokens in which needles are found", a.Needles().Holds, b.Needles().Holds)
}

func (g *Gate) checkDrift(a, b judge.Judged) {
	if a.DriftKey() == "" {
		return
	}
	found := drift.Compare(a.Greedy, b.Greedy)
	if b.DriftKey() != a.DriftKey() || found == nil || found.Prompts < len(a.Greedy) {
		g.miss("drift", "every prompt that A answered")
		return
	}
	check := GateCheck{Subject: "drift", Figure: "disagreement with A", unit: "share"}
	check.A = &found.FloorA.Disagreement.Value
	check.B = &found.Distance.Disagreement.Value
	g.addFinding(check, found.Differs || found.OtherTemplate)
}
