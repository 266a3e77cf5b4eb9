package collect

import (
	"cmp"
	"context"
	"fmt"

	"infercard/collect/internal/search"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// shortestContext is the least that a calibration can do with.
const shortestContext = 256

// calibrate measures the levels that a calibration lacks, each sized by those before it.
func (p *profileRunner) calibrate(ctx context.Context) error {
	stated := cmp.Or(p.server.identity.MaxLen, p.server.pair.Server.MaxLen)
	c := search.Calibration{Profile: p.profile, Context: cmp.Or(stated, search.WholeContext)}
	for c.Context >= shortestContext {
		c.Stored = p.run.store.Stored
		next, more := c.Next()
		if !more {
			note := p.profile.Note()
			note.Status = results.Complete
			p.run.store.Run.SetProfile(note)
			return nil
		}
		err := p.server.retryIfDied(ctx, func() error { return p.measureCalibrationLevel(ctx, next, stated == 0) })
		switch {
		case isTooLong(err):
			c.Context /= 2
		case err != nil:
			return err
		}
	}
	return tooLongError{fmt.Errorf("it needs a context of %d tokens; raise max_len", shortestContext)}
}

// measureCalibrationLevel tries one request first, where only that can show whether the length fits.
func (p *profileRunner) measureCalibrationLevel(ctx context.Context, profile plan.Profile, mayNotFit bool) (err error) {
	part := *p
	part.profile = profile
	users := profile.Users[0]
	if mayNotFit && users == 1 {
		err = part.prepare(ctx)
	} else {
		part.classes, err = p.server.classesOf(ctx, profile)
	}
	if err != nil {
		return err
	}
	target := search.Target{Load: results.Load{Kind: results.UsersLoad, Amount: float64(users)}, Repeat: 1}
	for _, level := range p.run.store.Levels {
		if profile.Note().Covers(level) && level.Load() == target.Load {
			target.Repeat++
		}
	}
	if err := part.measureLevel(ctx, target); err != nil {
		return err
	}
	level := p.run.store.Levels[len(p.run.store.Levels)-1]
	if results.OrZero(level.OutputTokS) == 0 && users == 1 {
		return fmt.Errorf("one user got no reply (%s)", level.FirstError)
	}
	return nil
}
