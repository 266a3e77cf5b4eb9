package collect

import (
	"context"
	"errors"
	"fmt"

	"infercard/internal/badinput"
)

// measurePair does all that the run lacks: the profiles, and then the tasks.
func measurePair(ctx context.Context, j job, s *server, run *openRun, progress Progress) error {
	// Every profile is noted before any is measured, so that a card shows what is still to come.
	var runners []*profileRunner
	for _, profile := range j.pair.Profiles {
		runner := newProfileRunner(profile, j.pair.Seed, s, run, progress)
		runner.noteInRun()
		runners = append(runners, runner)
	}

	var failures, tooLong []error
	for _, runner := range runners {
		name := runner.profile.Name
		err := runner.measure(ctx)
		if isTooLong(err) {
			tooLong = append(tooLong, fmt.Errorf("%s does not fit: %w", name, err))
			nothingFits := len(tooLong) == len(runners) && len(j.questionSets) == 0
			if nothingFits {
				return badinput.Mark(errors.Join(tooLong...))
			}
			progress.Line("Skipping %s: %v", name, s.redactor.Keys(err.Error()))
			continue
		}
		failures = append(failures, prefixed(name, err))
		if isFatal(ctx, err) {
			return errors.Join(failures...)
		}
	}

	tasks := taskRunner{pair: j.pair, server: s, run: run, progress: progress}
	for _, set := range j.questionSets {
		err := tasks.measure(ctx, set)
		failures = append(failures, prefixed(set.Task.Name, err))
		if isFatal(ctx, err) {
			break
		}
	}
	return errors.Join(failures...)
}
