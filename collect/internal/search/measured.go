package search

import (
	"math"
	"slices"
	"time"

	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// Measured is a load, and the verdict on all of its evidence.
type Measured struct {
	judge.Outcome
	Repeats int
	// Windows is how long it was measured whole. Took is how long it took to show a fail that was not always there.
	Windows, Took float64
	// StrayErrors is set when one or two errors alone keep it from passing.
	StrayErrors bool
	// FailedRepeats counts those that fail when judged alone.
	FailedRepeats int
	// Retry is the way to remove the doubt that took away its pass, if there is one.
	Retry judge.Retry

	// level is the repeats, merged.
	level results.Level
	// order is the place of its first measurement among all.
	order int
}

// MeasuredOf judges a profile's levels of one batch size, and returns them lightest first.
func MeasuredOf(levels []results.Level, limits slo.SLO, windowAt func(float64) time.Duration) (measured []Measured) {
	for _, repeats := range summary.ByLoad(levels) {
		judged := judge.NewLevel(repeats, limits, judge.Price{})
		level, verdict := judged.Level, judged.Verdict
		butForErrors := level
		butForErrors.Figures = slo.WithoutFailures(level.Figures)
		isUndecided := slo.ErrorsUndecided(level.Figures)
		if isUndecided { // the card gives it no verdict, and the search goes on past it
			verdict = Verdict(butForErrors, limits)
		}
		if tested := limitsTested(level, limits); verdict == judge.Unknown && len(tested) < len(limits) {
			verdict = Verdict(level, tested) // likewise, as a heavier load has more requests of a rare class
		}
		hasStrayErrors := slo.FewErrorsAreOverShare(level.Figures) && !isUndecided
		wasStoppedByOtherSLO := level.Stopped != "" && verdict == judge.Unknown && !slo.RateLimited(level.Figures)
		if wasStoppedByOtherSLO {
			continue
		}
		m := Measured{
			Outcome:     judge.Outcome{Load: level.Load().Amount, Verdict: verdict},
			Repeats:     len(repeats),
			StrayErrors: hasStrayErrors && Verdict(butForErrors, limits) != judge.Fail,
			level:       level,
			order:       slices.IndexFunc(levels, func(l results.Level) bool { return l.Load() == level.Load() }),
		}
		for _, repeat := range repeats {
			if Verdict(repeat, limits) == judge.Fail {
				m.FailedRepeats++
			}
		}
		_, m.Retry = judged.VoidedBy()
		window := windowAt(m.Load)
		m.Took = windowsOf(repeats, window)
		if level.IsWhole() {
			m.Windows = m.Took
		}
		if len(repeats) > 1 && !m.isSplit() {
			m.Took = windowsOf(repeats[:1], window)
		}
		measured = append(measured, m)
	}
	return measured
}

// limitsTested leaves out those of a mix's classes that sent nothing in the window, unless none did.
func limitsTested(level results.Level, limits slo.SLO) (tested slo.SLO) {
	for _, class := range level.Classes {
		if results.OrZero(class.Requests)+results.OrZero(class.Failed) > 0 {
			tested = append(tested, limits.Of(class.Name).In(class.Name)...)
		}
	}
	if tested == nil {
		return limits
	}
	return tested
}

// windowsOf counts each level as one, where the window is 0.
func windowsOf(repeats []results.Level, window time.Duration) (windows float64) {
	for _, l := range repeats {
		if window == 0 || l.WindowEndUS == nil {
			windows++
			continue
		}
		const rounding = 1e-6
		windows += rounding + float64(*l.WindowEndUS-*l.WindowStartUS)/float64(window.Microseconds())
	}
	return windows
}

// boundsTheSearch is true of a fail, and of a load that never settled, which a lighter one may.
func (m Measured) boundsTheSearch() bool {
	neverSettled := m.Retry == judge.LongerWindow && m.level.MethodVersion == summary.MethodVersion
	return m.Verdict == judge.Fail || m.isUndecided() || neverSettled
}

func (m Measured) isUndecided() bool {
	return m.Verdict == judge.Unknown && results.OrZero(m.level.Undecided)
}

func find(measured []Measured, load float64) *Measured {
	i := slices.IndexFunc(measured, func(m Measured) bool { return m.Load == load })
	if i < 0 {
		return nil
	}
	return &measured[i]
}

// CapacityOf is the highest pass and the first fail so far.
func CapacityOf(measured []Measured) judge.Capacity {
	points := make([]judge.Outcome, len(measured))
	for i, m := range measured {
		points[i] = m.Outcome
	}
	return judge.CapacityOf(points)
}

// requestTimeAt guesses how long a request will take at a load, from the nearest one that tells. It is 0 if none does.
//
// Users who are started too close together stay so, and wait longer than they need. So a heavier load is taken to
// queue, as far as it could and still pass.
func requestTimeAt(load float64, measured []Measured, limits slo.SLO, alone time.Duration) time.Duration {
	var nearest *Measured
	for i, m := range measured {
		// The time of an open loop that fell behind is that of its backlog, and a stopped level's is cut short.
		tells := m.level.E2E.P50 != nil && !slo.FellBehind(m.level.Figures) && m.level.Stopped == ""
		if tells && (nearest == nil || math.Abs(m.Load-load) < math.Abs(nearest.Load-load)) {
			nearest = &measured[i]
		}
	}
	if nearest == nil {
		return 0
	}
	ms := *nearest.level.E2E.P50
	for _, class := range nearest.level.Classes { // a mix settles with its slowest
		ms = max(ms, results.OrZero(class.E2E.P50))
	}
	wait := slices.IndexFunc(limits, func(l slo.Limit) bool { return l.Delay() == "ttft" })
	switch {
	case load <= nearest.Load/2:
		aloneMS := min(ms, 1000*alone.Seconds())
		ms = aloneMS + (ms-aloneMS)*load/nearest.Load
	case wait >= 0 && nearest.level.LoadKind().SetsInFlight:
		room := limits[wait].Millis() - figureOf(nearest.level, limits[wait])
		ms += max(0, min(room, ms*(load/nearest.Load-1)))
	}
	return time.Duration(ms * float64(time.Millisecond))
}

func (m Measured) isSplit() bool { return m.FailedRepeats > 0 && m.FailedRepeats < m.Repeats }

// Verdict is the judge's, on one measurement.
func Verdict(level results.Level, limits slo.SLO) string {
	return judge.NewLevel([]results.Level{level}, limits, judge.Price{}).Verdict
}
