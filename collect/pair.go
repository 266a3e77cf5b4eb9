package collect

import (
	"context"
	"errors"
	"fmt"

	"infercard/collect/internal/resume"
	"infercard/internal/badinput"
)

// measurePair does all that the run lacks: the profiles, and then the tasks.
func measurePair(ctx context.Context, j job, earlier resume.History, s *server, run *openRun, progress Progress) error {
	run.store.Redactor = run.redactor

	// Every profile is noted before any is measured, so that a card shows what is still to come.
	var runners []*profileRunner
	for _, profile := range j.Pair.Profiles {
		other, isMeasured := earlier.MeasuredIn(profile)
		if isMeasured {
			when := measuredWhen(profile, other.Levels)
			progress.Line("%s: already measured in %s, %s", profile.Name, other.Run.RunID, when)
			continue
		}
		runner := newProfileRunner(profile, j, s, run, progress)
		if runner.isDone() && resume.WouldDisplace(profile, run.store.Stored) {
			progress.Line("%s: already measured, and the card keeps the fuller measurement", profile.Name)
			continue
		}
		// A finished profile stays finished while a trial adds to it.
		if runner.isDone() || !resume.OnlyAddsLevels(profile, run.store.Stored) {
			runner.noteInRun()
		}
		runners = append(runners, runner)
	}

	var failures, tooLong []error
	for _, runner := range runners {
		name := runner.profile.Name
		err := runner.measure(ctx)
		if isTooLong(err) {
			tooLong = append(tooLong, fmt.Errorf("%s does not fit: %w", name, err))
			nothingFits := len(tooLong) == len(j.Pair.Profiles) && len(j.QuestionSets) == 0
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

	tasks := taskRunner{pair: j.Pair, earlier: earlier, server: s, run: run, progress: progress}
	for _, set := range j.QuestionSets {
		err := tasks.measure(ctx, set)
		failures = append(failures, prefixed(set.Task.Name, err))
		if isFatal(ctx, err) {
			break
		}
	}
	return errors.Join(failures...)
}
