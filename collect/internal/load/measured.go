package load

import (
	"slices"

	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// Measured is a load that has been measured, and its verdict.
type Measured struct {
	slo.Point
	Repeats int
	// NearLimit is set when noise could flip the verdict.
	NearLimit bool
	// StrayErrors is set when one or two errors alone keep it from passing.
	StrayErrors bool
	// Stalled is set when it fails only by one or two very slow requests.
	Stalled bool
	// Split is set when its repeats, each judged alone, disagree.
	Split bool

	// level is the repeats, merged.
	level results.Level
}

// MeasuredOf judges a profile's levels of one batch size. It returns them lightest first.
func MeasuredOf(levels []results.Level, limits slo.SLO) (measured []Measured) {
	for _, repeats := range summary.ByLoad(levels) {
		level := summary.Merge(repeats)
		verdict, _ := limits.Judge(level.Figures)
		if slo.ErrorsUndecided(level.Figures) { // the card gives it no verdict, and the search goes on past it
			verdict = limits.VerdictButForErrors(level.Figures)
		}
		wasStoppedByOtherSLO := level.Stopped != "" && verdict == slo.Unknown && !slo.RateLimited(level.Figures)
		if wasStoppedByOtherSLO {
			continue
		}
		measured = append(measured, Measured{
			Point:       slo.Point{Load: summary.LoadOf(level).Amount(), Verdict: verdict},
			Repeats:     len(repeats),
			NearLimit:   limits.NearLimit(level.Figures),
			StrayErrors: limits.HangsOnStrayErrors(level.Figures),
			Stalled:     limits.HangsOnAStall(level.Figures),
			Split:       verdictsDiffer(repeats, limits),
			level:       level,
		})
	}
	return measured
}

func verdictsDiffer(repeats []results.Level, limits slo.SLO) bool {
	first, _ := limits.Judge(repeats[0].Figures)
	return slices.ContainsFunc(repeats, func(l results.Level) bool {
		verdict, _ := limits.Judge(l.Figures)
		return verdict != first
	})
}
