package collect

import (
	"context"
	"errors"
	"fmt"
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
	plan.Load
	note   results.ProfileNote
	ladder load.Ladder
	// probed is the time of one request alone.
	probed time.Duration
}

// newProfile notes the profile in the run at once, so that a card shows what is still to come.
func (s *session) newProfile(l plan.Load) *profile {
	p := &profile{session: s, Load: l, note: l.Note(), ladder: ladderOf(l)}
	if _, more := p.ladder.Next(p.known()); !more {
		p.conclude()
	}
	s.store.Run.SetProfile(p.note)
	return p
}

func ladderOf(l plan.Load) load.Ladder {
	ladder := load.Ladder{Search: l.Search}
	for _, users := range slices.Sorted(slices.Values(l.Users)) {
		ladder.Given = append(ladder.Given, float64(users))
	}
	return ladder
}

// levels returns the stored levels that can be reused, as repeats of each load.
func (p *profile) levels() [][]results.Level {
	return summary.ByLoad(slices.DeleteFunc(slices.Clone(p.store.Levels), func(l results.Level) bool {
		return !p.note.Covers(l) || l.MethodVersion != summary.MethodVersion
	}))
}

func (p *profile) known() (known []load.Known) {
	for _, repeats := range p.levels() {
		level := summary.Merge(repeats)
		verdict, _ := p.Limits().Judge(level.Figures)
		point := slo.Point{Load: float64(*level.Users), Verdict: verdict}
		known = append(known, load.Known{Point: point, Repeats: len(repeats), Close: p.Limits().Close(level.Figures)})
	}
	return known
}

func (p *profile) conclude() {
	p.note.Status = results.Complete
	if p.Search && slices.ContainsFunc(p.known(), func(k load.Known) bool { return k.Verdict == slo.Unknown }) {
		p.note.Reason = "the search stopped at a level that lacks a figure of the SLO; try a longer duration"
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
		next, more := p.ladder.Next(p.known())
		if !more {
			return nil
		}
		if err := p.surviving(ctx, func() error { return p.measureLevel(ctx, next) }); err != nil {
			return err
		}
	}
}

func (p *profile) prepare(ctx context.Context) (err error) {
	if context := p.store.Run.MaxLen; context != nil && p.Input+p.Output > *context {
		return misfit{fmt.Errorf("it needs %d tokens and the server's context holds %d; raise max_len, or shorten the profile", p.Input+p.Output, *context)}
	}
	if _, calibrated := p.vocabularies[p.Endpoint]; !calibrated {
		vocabulary, err := p.calibrate(ctx, p.Endpoint)
		if err != nil {
			return p.explain(err)
		}
		p.vocabularies[p.Endpoint] = vocabulary
	}
	if shortest := p.vocabularies[p.Endpoint].Template; shortest > p.Input {
		p.Progress.Line("%s: the chat template makes the shortest prompt %d tokens, so that is what is sent", p.Name, shortest)
	}
	p.probed, err = p.tryProfile(ctx, p.prompts())
	return err
}

func (p *profile) prompts() workload.Prompts {
	return workload.Prompts{Profile: p.Profile, Vocabulary: p.vocabularies[p.Endpoint], Seed: p.pair.Seed, Salt: workload.NewSalt()}
}

// spread is the end-to-end time of the nearest measured level, or else of the probe.
func (p *profile) spread(users float64) time.Duration {
	spread, nearest := p.probed, math.Inf(1)
	for _, repeats := range p.levels() {
		level := summary.Merge(repeats)
		if distance := math.Abs(float64(*level.Users) - users); distance < nearest && level.E2E.P50 != nil {
			spread, nearest = time.Duration(*level.E2E.P50*float64(time.Millisecond)), distance
		}
	}
	return spread
}
