package compare

import (
	"slices"

	"infercard/internal/judge"
	"infercard/internal/results"
)

// creepTolerances is how many tolerances small losses may add up to. With one, a lucky start would stay in the way.
const creepTolerances = 2

// A Baseline is what the next run of a series is held to. It follows from the runs alone, so nothing is stored.
type Baseline struct {
	// Last is the newest run that passed, and before the one that it was held to, or else itself.
	Last, before judge.Judged
	// start is the first run, or the newest that was accepted or much better.
	start     judge.Judged
	tolerance float64
}

// NewBaseline takes a series' first run, or the newest that was accepted.
func NewBaseline(first judge.Judged, tolerance float64) Baseline {
	return Baseline{Last: first, before: first, start: first, tolerance: tolerance}
}

// Gate holds a run to the last that passed and, more loosely, to the start.
func (b *Baseline) Gate(run judge.Judged) Gate {
	g := NewGate(b.Last, run, b.tolerance)
	if g.Outcome == GateWorse {
		b.discountLuck(&g, run)
	}
	if g.Outcome == GatePass {
		b.addCreep(&g, run)
	}
	if g.Outcome != GatePass && run.Run.Accepted != "" && run.Run.Status == results.Complete {
		g.Outcome = GatePass
		g.Accepted = run.Run.Accepted
	}
	return g
}

// discountLuck lets a figure pass against the run before the last, unless the last was shown to be better than that.
func (b *Baseline) discountLuck(g *Gate, run judge.Judged) {
	ofLast := NewGate(b.before, b.Last, b.tolerance).Checks
	for _, again := range NewGate(b.before, run, b.tolerance).Checks {
		isSame := func(c GateCheck) bool { return c.Subject == again.Subject && c.Figure == again.Figure }
		mayBeLuck := slices.ContainsFunc(ofLast, func(c GateCheck) bool { return isSame(c) && !c.isGain })
		i := slices.IndexFunc(g.Checks, func(c GateCheck) bool { return isSame(c) && c.Outcome == GateWorse })
		if i >= 0 && mayBeLuck && again.Outcome == GatePass && !again.isExact {
			g.Checks[i] = again.against(b.before)
		}
	}
	g.decide()
}

func (b *Baseline) addCreep(g *Gate, run judge.Judged) {
	for _, check := range b.sinceStart(run) {
		if check.Outcome == GateWorse {
			g.Checks = append(g.Checks, check.against(b.start))
		}
	}
	g.decide()
}

func (b *Baseline) sinceStart(run judge.Judged) []GateCheck {
	return NewGate(b.start, run, creepTolerances*b.tolerance).Checks
}

// against says that the check's A is another run than the gate's.
func (c GateCheck) against(run judge.Judged) GateCheck {
	c.Figure += ", against " + run.Run.RunID
	return c
}

// Add takes the series' next run. One that does not pass changes nothing.
func (b *Baseline) Add(run judge.Judged) {
	switch {
	case run.Run.Accepted != "":
		*b = NewBaseline(run, b.tolerance)
	case b.Gate(run).Outcome == GatePass:
		b.before, b.Last = b.Last, run
		if slices.ContainsFunc(b.sinceStart(run), func(c GateCheck) bool { return c.isGain }) {
			b.start = run
		}
	}
}
