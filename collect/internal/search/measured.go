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

// Measured is a load that has been measured, and its verdict.
type Measured struct {
	judge.Outcome
	Repeats int
	// NearLimit is set when noise could flip the verdict.
	NearLimit bool
	// StrayErrors is set when one or two errors alone keep it from passing.
	StrayErrors bool
	// Stalled is set when it fails only by one or two very slow requests.
	Stalled bool
	// Split is set when its repeats, each judged alone, disagree.
	Split bool
	// Retry is the way to remove the doubt that took away its pass, if there is one.
	Retry judge.Retry

	// level is the repeats, merged.
	level results.Level
	// attempts also counts the measurements that ended early, and are in no repeat.
	attempts int
}

// MeasuredOf judges a profile's levels of one batch size. It returns them lightest first.
func MeasuredOf(levels []results.Level, limits slo.SLO) (measured []Measured) {
	attempts := map[results.Load]int{}
	for _, level := range levels {
		attempts[level.Load()]++
	}
	for _, repeats := range summary.ByLoad(levels) {
		judged := judge.NewLevel(repeats, limits, judge.Price{})
		level, verdict := judged.Level, judged.Verdict
		butForErrors := level
		butForErrors.Failed = nil
		isUndecided := slo.ErrorsUndecided(level.Figures)
		if isUndecided { // the card gives it no verdict, and the search goes on past it
			verdict = Verdict(butForErrors, limits)
		}
		hasStrayErrors := slo.FewErrorsAreOverShare(level.Figures) && !isUndecided
		wasStoppedByOtherSLO := level.Stopped != "" && verdict == judge.Unknown && !slo.RateLimited(level.Figures)
		if wasStoppedByOtherSLO {
			continue
		}
		_, retry := judged.VoidedBy()
		measured = append(measured, Measured{
			Retry:       retry,
			Outcome:     judge.Outcome{Load: level.Load().Amount, Verdict: verdict},
			Repeats:     len(repeats),
			NearLimit:   isNearLimit(level.Figures, limits),
			StrayErrors: hasStrayErrors && Verdict(butForErrors, limits) != judge.Fail,
			Stalled:     hangsOnAStall(judged, limits),
			Split:       verdictsDiffer(repeats, limits),
			level:       level,
			attempts:    attempts[level.Load()],
		})
	}
	return measured
}

// mayHaveBeenBunched is true of a fail that was stopped, or was narrow and had a warm-up shorter than its requests.
func (m Measured) mayHaveBeenBunched() bool {
	warmupMS := float64(results.OrZero(m.level.WindowStartUS)) / 1000
	return m.level.Stopped != "" || m.NearLimit && warmupMS < 0.9*results.OrZero(m.level.E2E.P50)
}

// RequestTimeAt guesses how long a request will take at a load, from the nearest one that tells. It is 0 if none does.
func RequestTimeAt(load float64, measured []Measured) time.Duration {
	ms := 0.0
	nearest := math.Inf(1)
	for _, m := range measured {
		// The time of an open loop that fell behind is that of its backlog, and a stopped level's is cut short.
		tells := m.level.E2E.P50 != nil && !slo.FellBehind(m.level.Figures) && m.level.Stopped == ""
		if distance := math.Abs(m.Load - load); tells && distance < nearest {
			nearest = distance
			ms = *m.level.E2E.P50
		}
	}
	// A stopped level shows the most that the server can do, and so by Little's law how long users will wait.
	for _, m := range measured {
		rate := results.OrZero(m.level.RequestS)
		if m.level.Stopped != "" && m.level.LoadKind().SetsInFlight && m.Load >= load && rate > 0 {
			ms = min(max(ms, 1000*load/rate), longestStride*ms)
			break
		}
	}
	return time.Duration(ms * float64(time.Millisecond))
}

func verdictsDiffer(repeats []results.Level, limits slo.SLO) bool {
	first := Verdict(repeats[0], limits)
	return slices.ContainsFunc(repeats, func(l results.Level) bool { return Verdict(l, limits) != first })
}

// Verdict is the judge's, on one measurement.
func Verdict(level results.Level, limits slo.SLO) string {
	return judge.NewLevel([]results.Level{level}, limits, judge.Price{}).Verdict
}
