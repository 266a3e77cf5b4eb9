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
	// Retry counts the earlier tries to remove a doubt from this load, and this one if it is such a try.
	Retry int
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
		measured := p.Measured(batch)
		choice, more := retryOf(measured)
		if !more {
			choice, more = picker.Next(measured)
		}
		if !more {
			continue
		}
		load := results.Load{Kind: kind, Amount: choice.Load, Batch: batch}
		next := Target{Load: load, Repeat: 1, FullWindow: choice.FullWindow, Retry: choice.retry}
		next.Whole = choice.Whole || p.HasSetLength()
		for _, level := range p.covered(batch) {
			if level.Load().Amount == choice.Load {
				next.Repeat++
				next.Retry = max(next.Retry, results.OrZero(level.Retry))
			}
		}
		return next, true
	}
	return Target{}, false
}

// mostRetries is how often a level is measured again to remove a doubt.
const mostRetries = 2

// retryOf picks the lightest load that lost its pass to a doubt which another measurement may remove.
// It leaves alone what an earlier release measured, as finished work stays finished.
func retryOf(measured []Measured) (Choice, bool) {
	for _, m := range measured {
		tries := results.OrZero(m.level.Retry)
		switch {
		case m.Verdict == judge.Fail:
			return Choice{}, false
		case m.Retry == judge.NoRetry || m.level.MethodVersion != summary.MethodVersion:
		case !m.level.IsWhole():
			return Choice{Load: m.Load, Whole: true}, true
		case tries < mostRetries:
			return Choice{Load: m.Load, Whole: true, retry: tries + 1}, true
		}
	}
	return Choice{}, false
}

// Retries counts the measurements of a target's load that lost their pass to a doubt of each kind.
func (p Profile) Retries(t Target) map[judge.Retry]int {
	tried := map[int]judge.Retry{}
	for _, level := range p.covered(t.Batch) {
		if try := results.OrZero(level.Retry); level.Load() == t.Load && level.IsWhole() && try < t.Retry {
			_, retry := judge.NewLevel([]results.Level{level}, p.Limits(), judge.Price{}).VoidedBy()
			tried[try] = max(tried[try], retry)
		}
	}
	counts := map[judge.Retry]int{}
	for _, retry := range tried {
		counts[retry]++
	}
	return counts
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
				return whyNoVerdict(level)
			}
		}
	}
	return ""
}

func whyNoVerdict(level judge.Level) string {
	if code, _ := level.VoidedBy(); code != "" {
		return "at " + level.Name() + ", " + code + ": " + judge.WarningText(code)
	}
	if slo.Bunched(level.Figures) {
		return "replies arrived all at once; turn off the proxy's buffering, or measure the server directly"
	}
	return "a level lacks a figure of the SLO; try a longer duration"
}
