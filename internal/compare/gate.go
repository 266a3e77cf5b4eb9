package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"infercard/internal/figure"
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

// A Gate says whether run B is worse than run A.
type Gate struct {
	Outcome   string      `json:"outcome"`
	Tolerance float64     `json:"tolerance"`
	Checks    []GateCheck `json:"checks"`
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
}

// MarshalJSON writes every key.
func (c GateCheck) MarshalJSON() ([]byte, error) { return results.MarshalRow(c), nil }

// NewGate holds B to every profile and task of A. tolerance is a share.
func NewGate(a, b judge.Judged, tolerance float64) Gate {
	g := Gate{Tolerance: tolerance, Outcome: GatePass}
	for _, ofA := range a.Profiles {
		for _, series := range ofA.Series {
			g.checkSeries(ofA, series, seriesLike(b, series))
		}
	}
	for _, score := range a.HeadlineScores() {
		g.checkScore(score, b.HeadlineScores())
	}
	if b.Run.Status != results.Complete || len(g.Checks) == 0 {
		g.miss("the run", "a complete measurement")
	}
	for _, outcome := range []string{GateMissing, GateWorse} {
		if slices.ContainsFunc(g.Checks, func(c GateCheck) bool { return c.Outcome == outcome }) {
			g.Outcome = outcome
		}
	}
	return g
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
	check.Outcome = GatePass
	if worseBy > max(g.Tolerance, results.OrZero(check.Noise)) {
		check.Outcome = GateWorse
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
	heaviest, withinSLO := sharedLevels(a, b)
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

type sharedLevel struct{ a, b judge.Level }

// sharedLevels returns the heaviest load that neither run stopped, and the heaviest of those that A passes, if any.
func sharedLevels(a, b judge.Series) (heaviest, withinSLO *sharedLevel) {
	for _, ofA := range a.Levels {
		i := slices.IndexFunc(b.Levels, func(ofB judge.Level) bool { return haveSameLoad(ofA, ofB) })
		if i < 0 || ofA.Stopped != "" || b.Levels[i].Stopped != "" {
			continue
		}
		shared := &sharedLevel{a: ofA, b: b.Levels[i]}
		// A search repeats only its passes, and a figure without repeats has no known noise.
		if heaviest != nil && min(ofA.Repeats, shared.b.Repeats) < min(heaviest.a.Repeats, heaviest.b.Repeats) {
			continue
		}
		heaviest = shared
		if ofA.Verdict == judge.Pass {
			withinSLO = shared
		}
	}
	if withinSLO == nil {
		withinSLO = heaviest
	}
	return heaviest, withinSLO
}

func (g *Gate) checkFigure(profile string, at sharedLevel, inA, inB results.Column) {
	name := inA.Label + " at " + at.a.Name()
	check := GateCheck{Subject: profile, Figure: name, unit: inA.Unit}
	check.A = inA.Number(&at.a.Figures)
	check.B = inB.Number(&at.b.Figures)
	switch {
	case results.OrZero(check.A) == 0: // A sets no bar
		return
	case check.B == nil:
		g.miss(profile, name)
		return
	}
	check.Noise = noiseOf(at.a.OverRepeats(inA), at.b.OverRepeats(inB))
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
		check.Noise = noiseOf(atA.OverRepeats(throughput), atB.OverRepeats(throughput))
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
	g.add(check, 1 - most / *check.A)
}

// noiseOf is the ratio, less 1, that chance exceeds once in a hundred times. It pools both sides' repeats.
func noiseOf(a, b []float64) *float64 {
	freedom := len(a) + len(b) - 2
	const fewestDegrees = 2 // with one, chance would explain anything
	if freedom < fewestDegrees || min(len(a), len(b)) == 0 || slices.Min(slices.Concat(a, b)) <= 0 {
		return nil
	}
	deviation := math.Sqrt((squaredLogDeviations(a) + squaredLogDeviations(b)) / float64(freedom))
	standardError := deviation * math.Sqrt(1/float64(len(a))+1/float64(len(b)))
	return results.Finite(math.Expm1(stats.StudentQuantile(0.99, freedom) * standardError))
}

func squaredLogDeviations(values []float64) (total float64) {
	mean := 0.0
	for _, value := range values {
		mean += math.Log(value) / float64(len(values))
	}
	for _, value := range values {
		deviation := math.Log(value) - mean
		total += deviation * deviation
	}
	return total
}

func (g *Gate) checkScore(a judge.Score, inB []judge.Score) {
	i := slices.IndexFunc(inB, func(b judge.Score) bool {
		askedAlike := b.TaskProtocol == a.TaskProtocol && maps.Equal(a.Asking(), b.Asking())
		return b.Task == a.Task && b.Metric == a.Metric && askedAlike && !b.IsIncomplete
	})
	if i < 0 {
		g.miss(a.Label(), a.Metric)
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

// Answer gives the outcome in a sentence.
func (g Gate) Answer() string {
	tolerance := figure.Trimmed(100*g.Tolerance, 2) + "%"
	var named []string
	for _, check := range g.Checks {
		if check.Outcome == g.Outcome {
			named = append(named, check.Subject+": "+check.Figure)
		}
	}
	switch g.Outcome {
	case GateWorse:
		return fmt.Sprintf("B is worse by more than %s and the noise, in %s.", tolerance, figure.Join("; ", named...))
	case GateMissing:
		return "B cannot be judged, for want of " + figure.Join("; ", named...) + "."
	}
	return fmt.Sprintf("B passes: nothing is worse by more than both %s and the noise.", tolerance)
}

// Table lists the checks.
func (g Gate) Table() figure.Table {
	names := figure.Headings(results.TypeString, "Of", "Figure")
	figures := figure.Headings(results.TypeFloat, "A", "B", "Change", "Noise")
	t := figure.Table{Columns: slices.Concat(names, figures, figure.Headings(results.TypeString, "Outcome"))}
	for _, c := range g.Checks {
		change := figure.Dash
		if c.Change != nil {
			change = fmt.Sprintf("%+.1f%%", 100**c.Change)
		}
		a, b := figure.OrDash(c.unit, c.A), figure.OrDash(c.unit, c.B)
		row := figure.RowOf(c.Subject, c.Figure, a, b, change, figure.OrDash("share", c.Noise), c.Outcome)
		if c.Noise == nil && c.Outcome != GateMissing {
			row.Marks = t.Mark("The noise is not known, so the tolerance alone decides. Measure with --repeats 3.")
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
