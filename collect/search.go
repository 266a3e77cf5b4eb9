package collect

import (
	"math"
	"slices"
	"time"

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
}

// A search works out what a profile still lacks from the levels that are stored. It needs no server.
type search struct {
	profile plan.Profile
	stored  []results.Level
}

// next climbs a ladder for each batch size in turn. It returns false when the profile is done.
func (s search) next() (target, bool) {
	ladder := load.Ladder{
		Given:  s.profile.Given(),
		Search: s.profile.Search,
		Rates:  s.profile.IsOpen(),
		People: s.profile.IsPaused(),
	}
	for _, batch := range s.profile.Batches() {
		measured := s.measured(batch)
		amount, more := ladder.Next(measured)
		if !more {
			continue
		}
		next := target{amount: amount, batch: batch, repeat: 1}
		for _, m := range measured {
			if m.Load == amount {
				next.repeat += m.Repeats
			}
		}
		return next, true
	}
	return target{}, false
}

// reusable returns the stored levels that were measured as the profile now asks, as repeats of each load.
func (s search) reusable(batch int) [][]results.Level {
	note := s.profile.Note()
	var levels []results.Level
	for _, level := range s.stored {
		sameMethod := note.Covers(level) && summary.KnowsMethod(level.MethodVersion)
		if sameMethod && summary.LoadOf(level).Batch == batch {
			levels = append(levels, level)
		}
	}
	return summary.ByLoad(levels)
}

func (s search) measured(batch int) (measured []load.Measured) {
	limits := s.profile.Limits()
	for _, repeats := range s.reusable(batch) {
		level := summary.Merge(repeats)
		verdict, _ := limits.Judge(level.Figures)
		if slo.ErrorsUndecided(level.Figures) { // the card gives it no verdict, and the search goes on past it
			verdict = limits.VerdictButForErrors(level.Figures)
		}
		measured = append(measured, load.Measured{
			Point:       slo.Point{Load: summary.LoadOf(level).Amount(), Verdict: verdict},
			Repeats:     len(repeats),
			NearLimit:   limits.NearLimit(level.Figures),
			StrayErrors: limits.HangsOnStrayErrors(level.Figures),
			Stalled:     limits.HangsOnAStall(level.Figures),
			Split:       verdictsDiffer(repeats, limits),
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

// whyEndedEarly is empty unless a level with no verdict cut the search short.
func (s search) whyEndedEarly() string {
	if !s.profile.Search {
		return ""
	}
	for _, batch := range s.profile.Batches() {
		for _, repeats := range s.reusable(batch) {
			figures := summary.Merge(repeats).Figures
			verdict, _ := s.profile.Limits().Judge(figures)
			if verdict == slo.Unknown && !slo.ErrorsUndecided(figures) {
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

// requestTimeNear is the median end-to-end time of the level whose load is nearest to the target's.
func (s search) requestTimeNear(t target) (requestTime time.Duration, known bool) {
	nearest := math.Inf(1)
	for _, repeats := range s.reusable(t.batch) {
		level := summary.Merge(repeats)
		// The time of an open loop that fell behind is that of its backlog, and tells nothing.
		if level.E2E.P50 == nil || slo.FellBehind(level.Figures) {
			continue
		}
		distance := math.Abs(summary.LoadOf(level).Amount() - t.amount)
		if distance < nearest {
			nearest = distance
			requestTime = time.Duration(*level.E2E.P50 * float64(time.Millisecond))
			known = true
		}
	}
	return requestTime, known
}
