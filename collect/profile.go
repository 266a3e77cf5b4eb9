package collect

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"infercard/collect/internal/load"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/slo"
	"infercard/internal/summary"
	"infercard/internal/workload"
)

// A profile is one of a session's loads, while it is measured.
type profile struct {
	*session
	plan.Profile
	note    results.ProfileNote
	ladder  load.Ladder
	prompts workload.Prompts
	// probed is the time of one request alone.
	probed time.Duration
}

// newProfile notes the profile in the run at once, so that a card shows what is still to come.
func (s *session) newProfile(l plan.Profile) *profile {
	p := &profile{session: s, Profile: l, note: l.Note()}
	p.ladder = load.Ladder{Given: l.Given(), Search: l.Search, Rates: l.Arrivals != results.Closed}
	if _, _, more := p.next(); !more {
		p.conclude()
	}
	s.store.Run.SetProfile(p.note)
	return p
}

// next climbs a ladder for each batch size in turn.
func (p *profile) next() (batch int, amount float64, more bool) {
	for _, batch = range p.Batches() {
		if amount, more = p.ladder.Next(p.known(batch)); more {
			break
		}
	}
	return batch, amount, more
}

// levels returns the stored levels that can be reused, as repeats of each load.
func (p *profile) levels(batch int) [][]results.Level {
	return summary.ByLoad(slices.DeleteFunc(slices.Clone(p.store.Levels), func(l results.Level) bool {
		return !p.note.Covers(l) || l.MethodVersion != summary.MethodVersion || summary.LoadOf(l).Batch != batch
	}))
}

func (p *profile) known(batch int) (known []load.Known) {
	for _, repeats := range p.levels(batch) {
		level := summary.Merge(repeats)
		verdict, _ := p.Limits().Judge(level.Figures)
		point := slo.Point{Load: summary.LoadOf(level).Amount(), Verdict: verdict}
		known = append(known, load.Known{Point: point, Repeats: len(repeats), Close: p.Limits().NearLimit(level.Figures)})
	}
	return known
}

func (p *profile) conclude() {
	p.note.Status = results.Complete
	for _, batch := range p.Batches() {
		if p.Search && slices.ContainsFunc(p.known(batch), func(k load.Known) bool { return k.Verdict == slo.Unknown }) {
			p.note.Reason = "a level lacks a figure of the SLO; try a longer duration"
		}
	}
}

func (p *profile) measure(ctx context.Context) error {
	if p.note.Status == results.Complete {
		p.Progress.Line("%s: already measured", p.Name)
		return nil
	}
	if p.Start == results.Burst && (p.Duration != nil || p.Warmup != nil) {
		p.Progress.Line("%s: a burst has no warm-up or duration; requests sets its size", p.Name)
	} else if p.Start == results.Steady && p.Requests > 0 {
		p.Progress.Line("%s: a steady start has no set number of requests; duration sets its length", p.Name)
	}
	err := p.climb(ctx)
	switch {
	case err == nil:
		p.conclude()
	case errors.As(err, new(misfit)):
		p.note.Status, p.note.Reason = results.Skipped, p.redact.Text(err.Error())
	case !isFatal(ctx, err):
		p.note.Status, p.note.Reason = results.Failed, p.redact.Text(err.Error())
	}
	p.store.Run.SetProfile(p.note)
	if err != nil {
		return err
	}
	return p.save()
}

func (p *profile) climb(ctx context.Context) error {
	if err := p.surviving(ctx, func() error { return p.prepare(ctx) }); err != nil {
		return err
	}
	for {
		batch, amount, more := p.next()
		if !more {
			return nil
		}
		if err := p.surviving(ctx, func() error { return p.measureLevel(ctx, batch, amount) }); err != nil {
			return err
		}
	}
}

func (p *profile) prepare(ctx context.Context) (err error) {
	if p.prompts, err = p.promptsFor(ctx, p.Profile); err == nil {
		p.probed, err = p.tryProfile(ctx, p.prompts)
	}
	return err
}

// spread is the end-to-end time of the nearest measured level, or else of the probe.
// The time of an open loop that fell behind is that of its backlog, and tells nothing.
func (p *profile) spread(batch int, amount float64) time.Duration {
	spread, nearest := p.probed, math.Inf(1)
	for _, repeats := range p.levels(batch) {
		level := summary.Merge(repeats)
		if distance := math.Abs(summary.LoadOf(level).Amount() - amount); distance < nearest && level.E2E.P50 != nil && !slo.FellBehind(level.Figures) {
			spread, nearest = time.Duration(*level.E2E.P50*float64(time.Millisecond)), distance
		}
	}
	return spread
}
