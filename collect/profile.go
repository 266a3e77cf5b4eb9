package collect

import (
	"context"
	"time"

	"infercard/collect/internal/resume"
	"infercard/collect/internal/search"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// A profileRunner measures the levels that one profile lacks.
type profileRunner struct {
	profile plan.Profile
	seed    int
	// trial is nil but for a tuner's.
	trial    *search.Trial
	server   *server
	run      *openRun
	progress Progress

	// prepare sets these. loneRequestTime is that of one request on the idle server.
	classes         []class
	loneRequestTime time.Duration
	guess           search.Guess
}

func newProfileRunner(profile plan.Profile, j job, s *server, run *openRun, progress Progress) *profileRunner {
	return &profileRunner{profile: profile, seed: j.Pair.Seed, trial: j.Trial, server: s, run: run, progress: progress}
}

func (p *profileRunner) search() search.Profile {
	return search.Profile{Profile: p.profile, Stored: p.run.store.Levels, Trial: p.trial, Guess: p.guess}
}

func (p *profileRunner) isDone() bool {
	return resume.IsMeasured(p.profile, p.run.store.Stored, p.trial)
}

// noteInRun records the profile in the run, as complete or unfinished.
func (p *profileRunner) noteInRun() {
	note := p.profile.Note()
	if p.isDone() {
		note.Status = results.Complete
		note.Reason = p.search().WhyEndedEarly()
	}
	p.run.store.Run.SetProfile(note)
}

// noteError records why the profile was skipped or failed.
func (p *profileRunner) noteError(status string, err error) {
	note := p.profile.Note()
	note.Status = status
	note.Reason = p.run.redactor.Text(err.Error())
	p.run.store.Run.SetProfile(note)
}

func (p *profileRunner) measure(ctx context.Context) error {
	if p.isDone() {
		p.progress.Line("%s: already measured %s", p.profile.Name, measuredWhen(p.profile, p.run.store.Levels))
		return nil
	}
	if remark := unusedSetting(p.profile); remark != "" {
		p.progress.Line("%s: %s", p.profile.Name, remark)
	}
	err := p.measureLevels(ctx)
	switch {
	case err == nil:
		p.noteInRun()
		return p.run.save()
	case isTooLong(err):
		p.noteError(results.Skipped, err)
	case !isFatal(ctx, err):
		p.noteError(results.Failed, err)
	}
	return err
}

// unusedSetting says so where the profile has a setting that its start ignores.
func unusedSetting(profile plan.Profile) string {
	setsTime := profile.Duration != nil || profile.Warmup != nil
	switch {
	case profile.Duration != nil && !profile.HasSetLength():
		return "a trace has no duration; window takes a slice of it"
	case profile.Start == results.Burst && setsTime:
		return "a burst has no warm-up or duration; requests sets its size"
	case profile.Start == results.Steady && profile.Requests > 0:
		return "a steady start has no set number of requests; duration sets its length"
	}
	return ""
}

func (p *profileRunner) measureLevels(ctx context.Context) error {
	if err := p.server.retryIfDied(ctx, func() error { return p.prepare(ctx) }); err != nil {
		return err
	}
	if p.profile.Calibrates {
		return p.calibrate(ctx)
	}
	p.guess = p.search().GuessFrom(p.run.store.Stored)
	for {
		next, more := p.search().Next()
		if !more {
			return nil
		}
		if err := p.server.retryIfDied(ctx, func() error { return p.measureLevel(ctx, next) }); err != nil {
			return err
		}
	}
}

func (p *profileRunner) prepare(ctx context.Context) (err error) {
	p.classes, err = p.server.classesOf(ctx, p.profile)
	if err != nil {
		return err
	}
	p.loneRequestTime, err = p.server.timeSlowest(ctx, p.classes)
	return err
}
