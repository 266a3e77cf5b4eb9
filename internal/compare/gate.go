package compare

import (
	"math"
	"slices"
	"strings"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/stats"
)

// The outcomes of a gate, and of each of its checks.
const (
	GatePass    = "pass"
	GateWorse   = "worse"
	GateMissing = "missing"
)

// mostExcused is the largest loss that noise can excuse. Runs that cannot tell a larger one show nothing.
const mostExcused = 0.5

// A Gate says whether run B is worse than run A.
type Gate struct {
	Outcome   string      `json:"outcome"`
	Tolerance float64     `json:"tolerance"`
	Checks    []GateCheck `json:"checks"`
	// Accepted is the reason for which someone let B pass, whatever its checks say.
	Accepted string `json:"accepted,omitempty"`
}

// A GateCheck is one figure of both runs.
type GateCheck struct {
	Subject string   `json:"subject"`
	Figure  string   `json:"figure"`
	A       *float64 `json:"a"`
	B       *float64 `json:"b"`
	// Change is B over A, less 1. Noise is the most that chance explains, or nil without repeats.
	Change  *float64 `json:"change"`
	Noise   *float64 `json:"noise"`
	Outcome string   `json:"outcome"`
	unit    string
	// isExact is set where repeats would not tell the noise.
	isExact bool
	// isGain is set where B is better by more than both the tolerance and the noise.
	isGain bool
}

// MarshalJSON writes every key.
func (c GateCheck) MarshalJSON() ([]byte, error) { return results.MarshalRow(c), nil }

// NewGate holds B to every profile and task of A. tolerance is a share.
func NewGate(a, b judge.Judged, tolerance float64) Gate {
	g := Gate{Tolerance: tolerance}
	for _, ofA := range a.Rated() {
		for _, series := range ofA.Series {
			g.checkSeries(ofA, series, seriesLike(b, series))
		}
	}
	for _, score := range a.HeadlineScores() {
		g.checkScore(score, b.HeadlineScores())
	}
	g.checkContext(a, b)
	g.checkDrift(a, b)
	if b.Run.Status != results.Complete || len(g.Checks) == 0 {
		g.miss("the run", "a complete measurement")
		g.Outcome = GateMissing
		return g
	}
	g.decide()
	return g
}

// decide takes the gravest outcome of any check.
func (g *Gate) decide() {
	g.Outcome = GatePass
	for _, outcome := range []string{GateMissing, GateWorse} {
		if slices.ContainsFunc(g.Checks, func(c GateCheck) bool { return c.Outcome == outcome }) {
			g.Outcome = outcome
		}
	}
}

// seriesLike is nil where the run has no levels of that workload.
func seriesLike(run judge.Judged, like judge.Series) *judge.Series {
	level := like.Levels[0]
	for _, other := range run.Profiles {
		for _, series := range other.Series {
			sameRequests := series.LeftOut() == like.LeftOut()
			if other.Protocol == level.Protocol && haveSameBatch(like.Batch(), series.Batch()) && sameRequests {
				return &series
			}
		}
	}
	return nil
}

func haveSameLoad(a, b judge.Level) bool { return a.Load().Amount == b.Load().Amount }

func (g *Gate) miss(subject, figure string) {
	g.Checks = append(g.Checks, GateCheck{Subject: subject, Figure: figure, Outcome: GateMissing})
}

// add takes how much worse B is, as a share of A. It is negative where B is better.
func (g *Gate) add(check GateCheck, worseBy float64) {
	if change := results.Ratio(check.B, check.A, 1); change != nil {
		check.Change = new(*change - 1)
	}
	allowed := max(g.Tolerance, results.OrZero(check.Noise))
	check.isGain = -worseBy > allowed
	switch {
	case worseBy > allowed:
		check.Outcome = GateWorse
	case worseBy > max(g.Tolerance, mostExcused):
		check.Figure += " with less noise"
		check.Outcome = GateMissing
	default:
		check.Outcome = GatePass
	}
	g.Checks = append(g.Checks, check)
}

// checkSeries looks at few figures, since each is one more chance of a false alarm.
func (g *Gate) checkSeries(p judge.Profile, a judge.Series, inB *judge.Series) {
	if inB == nil || p.Limits == nil {
		g.miss(p.Name, "the same workload")
		return
	}
	b := inB.Under(p.Limits)
	g.checkFailures(p.Name, a, b)
	if lack := workLacking(a, b); lack != "" { // B's figures then say nothing of A's work
		g.miss(p.Name, lack)
		return
	}
	heaviest, withinSLO := sharedLevels(a, b)
	g.checkVerdicts(p.Name, a, b, withinSLO)
	if heaviest == nil {
		g.miss(p.Name, "a load in common")
	} else {
		throughput := judge.ThroughputColumn(p.Protocol)
		g.checkFigure(p.Name, *heaviest, throughput, throughput)
		for _, limit := range p.Limits {
			g.checkFigure(p.Name, *withinSLO, limit.Column(withinSLO.a.Figures), limit.Column(withinSLO.b.Figures))
		}
	}
	g.checkCapacity(p, a, b)
}

type sharedLevel struct {
	a, b judge.Level
	// ofClass follows a figure's name, where the levels are those of one class of a mix.
	ofClass string
}

// sharedLevels returns the heaviest load that neither run stopped, and the heaviest of those that A passes, if any.
func sharedLevels(a, b judge.Series) (heaviest, withinSLO *sharedLevel) {
	for _, shared := range levelsInCommon(a, b) {
		if shared.a.Stopped != "" || shared.b.Stopped != "" {
			continue
		}
		// A search repeats only its passes, and a figure without repeats has no known noise.
		if heaviest != nil && min(shared.a.Repeats, shared.b.Repeats) < min(heaviest.a.Repeats, heaviest.b.Repeats) {
			continue
		}
		heaviest = &shared
		if shared.a.Verdict == judge.Pass {
			withinSLO = &shared
		}
	}
	if withinSLO == nil {
		withinSLO = heaviest
	}
	return heaviest, withinSLO
}

// checkFigure takes the mean of the repeats, as their median would hide a bad one.
func (g *Gate) checkFigure(profile string, at sharedLevel, inA, inB results.Column) {
	name := inA.Label + " at " + at.a.Name()
	check := GateCheck{Subject: profile, Figure: name, unit: inA.Unit}
	ofA, ofB := at.a.OverRepeats(inA), at.b.OverRepeats(inB)
	check.A = meanOf(ofA)
	check.B = meanOf(ofB)
	switch {
	case results.OrZero(check.A) == 0: // A sets no bar
		return
	case check.B == nil:
		g.miss(profile, name)
		return
	}
	check.Noise = noiseOf(ofA, len(ofB))
	worseBy := *check.B / *check.A - 1
	if inA.Better == "higher" {
		worseBy = -worseBy
		if check.Noise != nil { // the same ratio is a smaller fall than it is a rise
			check.Noise = new(1 - 1/(1+*check.Noise))
		}
	}
	g.add(check, worseBy)
}

// checkCapacity takes B at the most that it could hold: just under the lightest load that it fails beyond doubt.
func (g *Gate) checkCapacity(p judge.Profile, a, b judge.Series) {
	name := strings.ToLower(p.LoadKind().Capacity)
	atA := a.AtCapacity()
	switch {
	case atA == nil:
		return
	case !b.Capacity.Known:
		g.miss(p.Name, name)
		return
	}
	check := GateCheck{Subject: p.Name, Figure: name, A: new(a.Capacity.Max), B: new(b.Capacity.Max)}
	if atB := b.AtCapacity(); atB != nil {
		throughput := judge.ThroughputColumn(p.Protocol)
		check.Noise = noiseOf(atA.OverRepeats(throughput), atB.Repeats)
	}
	firstFail := b.Capacity.FirstFail
	if firstFail == 0 && *check.B < *check.A*(1-g.Tolerance) {
		g.miss(p.Name, name+", as B was not measured that far")
		return
	}
	most := math.Inf(1)
	if firstFail > 0 {
		most = firstFail
	}
	if p.LoadKind().Whole {
		most--
	}
	// With a list of loads, a fail at A's own capacity is all that can be seen of any fall.
	failsWhereAPassed := slices.ContainsFunc(b.Levels, func(l judge.Level) bool {
		return haveSameLoad(l, *atA) && slo.FailsAnySLO(l.Figures)
	})
	if failsWhereAPassed {
		most = *check.B
	}
	worseBy := 1 - most / *check.A
	if worseBy < 0 { // a gain counts only as far as B was seen to hold it
		worseBy = min(0, 1 - *check.B / *check.A)
	}
	g.add(check, worseBy)
}

func meanOf(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	return new(stats.Mean(values))
}

// noiseOf is the ratio, less 1, that chance seldom exceeds: Student's t at 1%, were B to scatter just as A does.
// B's own scatter is left out, since a server that has become erratic would be excused by it.
func noiseOf(a []float64, repeatsOfB int) *float64 {
	if len(a) < 2 || slices.Min(a) <= 0 {
		return nil
	}
	var logs []float64
	for _, value := range a {
		logs = append(logs, math.Log(value))
	}
	freedom := len(a) - 1
	standardError := *stats.StandardError(logs) * math.Sqrt(1+float64(len(a))/float64(repeatsOfB))
	return results.Finite(math.Expm1(stats.StudentQuantile(0.99, 2*freedom) * standardError))
}

func (g *Gate) checkScore(a judge.Score, inB []judge.Score) {
	i := slices.IndexFunc(inB, func(b judge.Score) bool { return askingOf(b) == askingOf(a) && !b.IsIncomplete })
	if i < 0 {
		g.miss(a.Label(), a.Metric)
		return
	}
	if lacksQuestions(a, inB[i]) {
		g.miss(a.Label(), "every question that A answered")
		return
	}
	pair := compareScores(a, inB[i])
	check := GateCheck{Subject: a.Label(), Figure: a.Metric, A: &pair.A, B: &pair.B, unit: "share"}
	if pair.A == 0 {
		g.add(check, 0)
		return
	}
	worseBy := 1 - pair.B/pair.A
	check.Noise = new(pair.noise / pair.A)
	if pair.N != nil && pair.Verdict != realDifference { // the exact test outranks that approximation
		check.Noise = new(max(*check.Noise, worseBy))
	}
	g.add(check, worseBy)
}
