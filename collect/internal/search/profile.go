package search

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"infercard/collect/internal/load"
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
	// Ending is zero for a level of a set length.
	Ending load.Ending
	// Retry counts the earlier tries to remove a doubt from this load, and this one if it is such a try.
	Retry int
}

// A Profile is a planned profile, with the levels of the run that it goes into.
type Profile struct {
	plan.Profile
	Stored []results.Level
	// Trial is nil but for a tuner's.
	Trial *Trial
	Guess Guess
}

// A Trial is a tuner's search, which starts near its answer.
type Trial struct {
	// Start is the first load, or 0 for the lightest.
	Start float64
	// Screens lets even the last pass have a short window, and gives up on a loser.
	Screens bool
	// ToBeat is the throughput that a screened server must show where it fails at Start. 0 drops it there at once.
	ToBeat float64
}

func (t *Trial) hasLost(measured []Measured) bool {
	if t == nil || !t.Screens {
		return false
	}
	first := find(measured, t.Start)
	if first == nil || first.Verdict == judge.Pass {
		return false
	}
	return t.ToBeat == 0 || results.OrZero(judge.Level{Level: first.level}.Throughput()) <= t.ToBeat
}

func (p Profile) precision() Precision {
	switch {
	case p.Trial != nil && p.Trial.Screens:
		return ofScreening
	case p.Trial != nil:
		return ofRound
	case p.Thorough:
		return Thorough
	case p.HasSetLength():
		return ofSetLength
	case p.Arrivals == results.Poisson:
		return ofRandomRate
	}
	return Usual
}

// longestWindow bounds the wait for enough random arrivals.
const longestWindow = 2 * load.DefaultDuration

// WindowAt is the length that a search counts its evidence in. It is 0 where that is a level of a set length.
// Random arrivals need enough of them to show a tail, which takes longer where they are few.
func (p Profile) WindowAt(amount float64) time.Duration {
	rate := amount * slices.Min(p.Shares()) // the rarest class needs its requests too
	if p.LoadKind() == results.PeopleLoad {
		rate /= p.MeanPause().Seconds() + 1
	}
	switch {
	case p.HasSetLength():
		return 0
	case p.Duration != nil:
		return *p.Duration
	case p.isRandom() && p.Trial == nil:
		enough := time.Duration(min(judge.EnoughRequests/rate, longestWindow.Seconds()) * float64(time.Second))
		return max(load.DefaultDuration, enough)
	}
	return load.DefaultDuration
}

func (p Profile) isRandom() bool {
	return p.Arrivals == results.Poisson || p.Arrivals == results.Paused
}

// ending is the rule for a choice. A search replays even a listed speed until it has shown that it can last.
func (p Profile) ending(choice Choice, batch int) load.Ending {
	isLooped := p.Search && p.LoadKind() == results.SpeedLoad
	if p.HasSetLength() || choice.IsListed && !isLooped {
		return load.Ending{}
	}
	window := float64(p.WindowAt(choice.Load))
	timeOf := func(windows float64) time.Duration { return time.Duration(math.Ceil(windows * window)) }
	return load.Ending{
		Limits:      p.Limits(),
		TPOTForGaps: p.gapsMayMislead(batch),
		PassAfter:   timeOf(choice.PassAfter),
		FailAfter:   timeOf(choice.FailAfter),
		Cap:         timeOf(choice.Cap),
		NeedsProof:  p.isRandom() && p.Trial == nil,
		WholeFail:   choice.IsListed || !p.IsQuick(),
	}
}

// KeepIfFailed makes a whole level of a short one that failed after all, by the requests that were still in flight.
// A later measurement is then pooled with it, and does not replace it.
func (p Profile) KeepIfFailed(level *results.Level) {
	if Verdict(*level, p.Limits()) == judge.Fail {
		level.Shortened = nil
	}
}

// RequestTimeAt guesses how long a request will take, given the time of one on the idle server.
func (p Profile) RequestTimeAt(at results.Load, alone time.Duration) time.Duration {
	return cmp.Or(requestTimeAt(at.Amount, p.Measured(at.Batch), p.Limits(), alone), p.Guess.RequestTime, alone)
}

func (p Profile) picker() Search {
	picker := Search{
		Precision: p.precision(),
		Kind:      p.LoadKind(),
		IsRandom:  p.isRandom(),
		Limits:    p.Limits(),
		Given:     p.Given(),
		Finds:     p.Search,
		Start:     cmp.Or(results.OrZero(p.Trial).Start, p.Guess.Load),
		Repeats:   p.Repeats,
	}
	if picker.Kind.Whole {
		picker.Fewest = float64(p.FewestUsers())
	}
	return picker
}

// Next searches each batch size in turn. It returns false when the profile is done.
func (p Profile) Next() (Target, bool) {
	picker := p.picker()
	for _, batch := range p.Batches() {
		measured := p.Measured(batch)
		choice, more := picker.retryOf(measured)
		if !more && !p.Trial.hasLost(measured) {
			choice, more = picker.Next(measured)
		}
		if !more {
			continue
		}
		next := Target{Repeat: 1, Ending: p.ending(choice, batch), Retry: choice.retry}
		next.Load = results.Load{Kind: picker.Kind, Amount: choice.Load, Batch: batch}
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

// IfAllPass lists the levels of one batch size, from the first, on a server that holds every load.
func (p Profile) IfAllPass(batch int) (targets []Target) {
	picker := p.picker()
	var measured []Measured
	for choice, more := picker.Next(nil); more; choice, more = picker.Next(measured) {
		if find(measured, choice.Load) == nil {
			passed := judge.Outcome{Load: choice.Load, Verdict: judge.Pass}
			measured = append(measured, Measured{Outcome: passed, order: len(measured)})
			slices.SortFunc(measured, func(a, b Measured) int { return cmp.Compare(a.Load, b.Load) })
		}
		m := find(measured, choice.Load)
		m.Repeats++
		if p.HasSetLength() {
			m.Windows++
		} else {
			m.Windows += choice.PassAfter
		}
		at := results.Load{Kind: picker.Kind, Amount: choice.Load, Batch: batch}
		targets = append(targets, Target{Load: at, Repeat: m.Repeats, Ending: p.ending(choice, batch)})
	}
	return targets
}

// mostRetries is how often a level is measured again to remove a doubt.
const mostRetries = 2

// retryOf picks the lightest load that lost its pass to a doubt which another measurement may remove.
// It leaves alone what an earlier release measured, as finished work stays finished.
func (s Search) retryOf(measured []Measured) (Choice, bool) {
	for _, m := range measured {
		tries := results.OrZero(m.level.Retry)
		switch {
		case m.Verdict == judge.Fail:
			return Choice{}, false
		case m.Retry == judge.NoRetry || m.level.MethodVersion != summary.MethodVersion:
		case !m.level.IsWhole():
			return s.again(m, 0), true
		case tries < mostRetries:
			choice := s.again(m, 0)
			choice.retry = tries + 1
			return choice, true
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

// IsQuick reports whether levels may end before their window does.
func (p Profile) IsQuick() bool { return p.Search && p.precision().Steering == 0 }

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
	return slices.DeleteFunc(p.covered(batch), func(l results.Level) bool {
		return !l.IsWhole() && !p.IsQuick()
	})
}

// Measured judges the loads that count, lightest first.
func (p Profile) Measured(batch int) []Measured {
	return MeasuredOf(p.reusable(batch), p.Limits(), p.WindowAt)
}

// gapsMayMislead is false once levels have shown that this server's chunks are its tokens.
func (p Profile) gapsMayMislead(batch int) bool {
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
			wasPassedOver = wasPassedOver || results.OrZero(level.Undecided)
			if level.Verdict != judge.Unknown || wasPassedOver {
				continue
			}
			if Verdict(level.Level, limitsTested(level.Level, p.Limits())) != judge.Pass {
				return whyNoVerdict(level, p.Limits())
			}
		}
	}
	return ""
}

func whyNoVerdict(level judge.Level, limits slo.SLO) string {
	if code, _ := level.VoidedBy(); code != "" {
		return "at " + level.Name() + ", " + code + ": " + judge.WarningText(code)
	}
	if slo.Bunched(level.Figures) {
		return "replies arrived all at once; turn off the proxy's buffering, or measure the server directly"
	}
	lacking := slices.DeleteFunc(slices.Clone(limits), func(l slo.Limit) bool { return l.Value(level.Figures) != nil })
	const lacks = "at %s, no request gave a figure for %s; try a longer duration, or an SLO without that"
	return fmt.Sprintf(lacks, level.Name(), cmp.Or(lacking.String(), "the SLO"))
}
