package collect

import (
	"context"
	"errors"
	"fmt"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

// A session is a live server and its open run.
type session struct {
	*server
	store *results.Store
}

// A fatal error ends the pair. Any other ends only its profile or task.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func isFatal(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.As(err, new(fatal))
}

// measure does all that the run lacks.
func (s *session) measure(ctx context.Context) error {
	var profiles []*profile
	for _, load := range s.pair.Profiles {
		profiles = append(profiles, s.newProfile(load))
	}
	var failures, misfits []error
	for _, p := range profiles {
		err := p.measure(ctx)
		if unfit, ok := errors.AsType[misfit](err); ok {
			misfits = append(misfits, fmt.Errorf("%s does not fit: %w", p.Name, unfit))
			if len(misfits) == len(profiles) && len(s.pair.Tasks) == 0 {
				return badinput.Mark(errors.Join(misfits...))
			}
			s.Progress.Line("Skipping %s: %v", p.Name, s.redact.Keys(unfit.Error()))
			continue
		}
		if failures = append(failures, prefixed(p.Name, err)); isFatal(ctx, err) {
			return errors.Join(failures...)
		}
	}
	for _, task := range s.pair.Tasks {
		err := s.sit(ctx, s.exams[examKey{task, s.pair.Datasets}])
		if failures = append(failures, prefixed(task.Name, err)); isFatal(ctx, err) {
			break
		}
	}
	return errors.Join(failures...)
}

// surviving runs a step and, if the server died in it, runs it once more.
func (s *session) surviving(ctx context.Context, step func() error) error {
	for try := 1; ; try++ {
		err := step()
		if err == nil || isFatal(ctx, err) || !errors.Is(err, errServerDied) && !s.dead(ctx) {
			return err
		}
		if err := s.revive(ctx); err != nil {
			return fatal{err}
		}
		if try == 2 {
			return fmt.Errorf("%w twice here", errServerDied)
		}
	}
}

func (s *session) save() error {
	if err := s.store.Save(); err != nil {
		return fatal{err}
	}
	if err := s.afterSave(); err != nil {
		s.Progress.Line("%v", err) // the next save tries again, and the last one decides
	}
	return nil
}

// close records how the run ended. A run with nothing in it leaves no folder.
func (s *session) close(ctx context.Context, failure error) (dir string, err error) {
	if s.store.Empty() {
		return "", errors.Join(failure, s.store.Discard())
	}
	switch run := &s.store.Run; {
	case failure == nil:
		run.Status = results.Complete
	case ctx.Err() == nil:
		run.Status, run.Error = results.Failed, s.redact.Text(failure.Error())
	}
	if err = s.store.Close(); err == nil {
		err = s.afterSave()
	}
	return s.store.Dir, errors.Join(failure, err)
}
