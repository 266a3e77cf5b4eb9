package collect

import (
	"slices"

	"infercard/collect/internal/load"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
)

// A target is a level that is to be measured.
type target struct {
	// amount is the users, the requests a second, or a trace's speed.
	amount float64
	// batch is 0 but for embeddings.
	batch int
	// repeat is 1 for the first measurement of this load.
	repeat int
	// whole keeps the level from ending early, and fullWindow from doing so as a pass.
	whole, fullWindow bool
}

// A search works out what a profile still lacks from the levels that are stored. It needs no server.
type search struct {
	profile plan.Profile
	stored  []results.Level
	// trial is nil but for a tuner's.
	trial *load.Trial
}

// next climbs a ladder for each batch size in turn. It returns false when the profile is done.
func (s search) next() (target, bool) {
	picker := load.Search{
		Ladder: load.Ladder{
			Given:  s.profile.Given(),
			Search: s.profile.Search,
			Rates:  s.profile.IsOpen(),
			People: s.profile.IsPaused(),
		},
		Limits:  s.profile.Limits(),
		Quick:   s.isQuick(),
		Repeats: s.profile.Repeats,
		Trial:   s.trial,
	}
	for _, batch := range s.profile.Batches() {
		choice, more := picker.Next(s.measured(batch))
		if !more {
			continue
		}
		next := target{amount: choice.Load, batch: batch, repeat: 1, fullWindow: choice.FullWindow}
		next.whole = choice.Whole || s.profile.HasSetLength()
		for _, level := range s.covered(batch) {
			if level.Load().Amount == choice.Load {
				next.repeat++
			}
		}
		return next, true
	}
	return target{}, false
}

func (s search) isQuick() bool {
	picksItsOwn := s.profile.Search && len(s.profile.Given()) == 0
	return picksItsOwn && (s.trial != nil || !s.profile.Thorough && !s.profile.HasSetLength())
}

// covered returns the stored levels that have the profile's protocol and window.
func (s search) covered(batch int) (levels []results.Level) {
	note := s.profile.Note()
	for _, level := range s.stored {
		sameMethod := note.Covers(level) && summary.KnowsMethod(level.MethodVersion)
		if sameMethod && level.Load().Batch == batch {
			levels = append(levels, level)
		}
	}
	return levels
}

// reusable leaves out the levels that ended early, unless the search is quick.
func (s search) reusable(batch int) []results.Level {
	return slices.DeleteFunc(s.covered(batch), func(l results.Level) bool { return !l.IsWhole() && !s.isQuick() })
}

func (s search) measured(batch int) []load.Measured {
	return load.MeasuredOf(s.reusable(batch), s.profile.Limits())
}

// gapsMislead reports whether a level has shown that this server's chunks are not its tokens.
func (s search) gapsMislead(batch int) bool {
	return slices.ContainsFunc(s.covered(batch), func(l results.Level) bool { return slo.GapsMislead(l.Figures) })
}

// whyEndedEarly is empty unless a level with no verdict cut the search short.
func (s search) whyEndedEarly() string {
	if !s.profile.Search {
		return ""
	}
	for _, batch := range s.profile.Batches() {
		for _, repeats := range summary.ByLoad(s.reusable(batch)) {
			figures := summary.Merge(repeats).Figures
			verdict, _ := s.profile.Limits().Judge(figures)
			wasPassedOver := slo.ErrorsUndecided(figures) || figures.Stopped != "" && !slo.RateLimited(figures)
			if verdict == slo.Unknown && !wasPassedOver {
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
