package search

import (
	"slices"

	"infercard/internal/judge"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// A Target is a level that is to be measured.
type Target struct {
	results.Load
	// Repeat is 1 for the first measurement of this load.
	Repeat int
	// Whole keeps the level from ending early, and FullWindow from doing so as a pass.
	Whole, FullWindow bool
}

// A Profile is a planned profile, with the levels of the run that it goes into.
type Profile struct {
	plan.Profile
	Stored []results.Level
	// Trial is nil but for a tuner's.
	Trial *Trial
}

// Next climbs a ladder for each batch size in turn. It returns false when the profile is done.
func (p Profile) Next() (Target, bool) {
	kind := p.LoadKind()
	picker := Search{
		Ladder:  Ladder{Given: p.Given(), Search: p.Search, Kind: kind},
		Limits:  p.Limits(),
		Quick:   p.IsQuick(),
		Repeats: p.Repeats,
		Trial:   p.Trial,
	}
	for _, batch := range p.Batches() {
		choice, more := picker.Next(p.Measured(batch))
		if !more {
			continue
		}
		load := results.Load{Kind: kind, Amount: choice.Load, Batch: batch}
		next := Target{Load: load, Repeat: 1, FullWindow: choice.FullWindow}
		next.Whole = choice.Whole || p.HasSetLength()
		for _, level := range p.covered(batch) {
			if level.Load().Amount == choice.Load {
				next.Repeat++
			}
		}
		return next, true
	}
	return Target{}, false
}

// IsQuick reports whether levels are aimed, and may end early.
func (p Profile) IsQuick() bool {
	picksItsOwn := p.Search && len(p.Given()) == 0
	return picksItsOwn && (p.Trial != nil || !p.Thorough && !p.HasSetLength())
}

// covered returns the stored levels that have the profile's protocol and window.
func (p Profile) covered(batch int) (levels []results.Level) {
	note := p.Note()
	for _, level := range p.Stored {
		if note.Covers(level) && level.Load().Batch == batch {
			levels = append(levels, level)
		}
	}
	return levels
}

// reusable leaves out the levels that ended early, unless the search is quick.
func (p Profile) reusable(batch int) []results.Level {
	return slices.DeleteFunc(p.covered(batch), func(l results.Level) bool { return !l.IsWhole() && !p.IsQuick() })
}

// Measured judges the loads that count, lightest first.
func (p Profile) Measured(batch int) []Measured {
	return MeasuredOf(p.reusable(batch), p.Limits())
}

// GapsMayMislead is false once levels have shown that this server's chunks are its tokens.
func (p Profile) GapsMayMislead(batch int) bool {
	levels := p.covered(batch)
	misleads := func(l results.Level) bool { return slo.GapsMislead(l.Figures) }
	return len(levels) == 0 || slices.ContainsFunc(levels, misleads)
}

// WhyEndedEarly is empty unless a level with no verdict cut the search short.
func (p Profile) WhyEndedEarly() string {
	if !p.Search {
		return ""
	}
	for _, batch := range p.Batches() {
		for _, repeats := range summary.ByLoad(p.reusable(batch)) {
			level := judge.NewLevel(repeats, p.Limits(), judge.Price{})
			figures := level.Figures
			wasPassedOver := slo.ErrorsUndecided(figures) || figures.Stopped != "" && !slo.RateLimited(figures)
			if level.Verdict == judge.Unknown && !wasPassedOver {
				return whyNoVerdict(figures)
			}
		}
	}
	return ""
}

func whyNoVerdict(f results.Figures) string {
	switch {
	case slo.RateLimited(f):
		return "the server's rate limit refused requests; raise it, or measure loads below it"
	case slo.Bunched(f):
		return "replies arrived all at once; turn off the proxy's buffering, or measure the server directly"
	}
	return "a level lacks a figure of the SLO; try a longer duration"
}
