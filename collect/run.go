package collect

import (
	"context"
	"errors"
	"slices"

	"infercard/collect/internal/resume"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// An openRun is a run's folder while it is being written.
type openRun struct {
	store    *results.Store
	hook     hook
	redactor redact.Redactor
	progress Progress
}

// save rebuilds the Parquet files from what is stored so far.
func (r *openRun) save() error {
	if err := r.store.Save(); err != nil {
		return fatalError{err}
	}
	if err := r.afterSave(); err != nil {
		r.progress.Line("%v", err) // the next save tries again, and the last one decides
	}
	return nil
}

func (r *openRun) afterSave() error {
	return r.hook.run(r.store.Dir, r.store.Run.RunID, r.redactor)
}

// rows counts what has been measured.
func (r *openRun) rows() int { return len(r.store.Levels) + len(r.store.Samples) }

// keepTermsOf leaves a finished run that gained nothing as it was, since a post or a pull request may rest on it.
// That holds for the terms that the plan gives, as those apply on reading.
func (r *openRun) keepTermsOf(before results.Run, s *server) {
	if before.Status != results.Complete {
		return
	}
	run := &r.store.Run
	run.PricePerHour = before.PricePerHour
	run.TokenPrice = before.TokenPrice
	run.PriceDate = before.PriceDate
	if s.pair.Hardware.Spot != nil {
		run.Spot = before.Spot
	}
	if s.pair.SLO != nil {
		run.SLO = before.SLO
	}
	for _, earlier := range before.Profiles {
		givesSLO := func(p plan.Profile) bool { return p.Name == earlier.Name && p.SLO != nil }
		for i, note := range run.Profiles {
			isSame := note.Name == earlier.Name && note.Protocol == earlier.Protocol
			if isSame && slices.ContainsFunc(s.pair.Profiles, givesSLO) {
				run.Profiles[i].SLO = earlier.SLO
			}
		}
	}
	if s.launcher != nil {
		onAnyPort := s.redactor.Command(launchArgv(s.launcher.pair.Server, resume.AnyPort))
		if resume.IsCommand(before, onAnyPort) {
			run.LaunchCommand = before.LaunchCommand
		}
	}
}

// close records how the run ended. A run with nothing in it leaves no folder.
func (r *openRun) close(ctx context.Context, failure error) (dir string, err error) {
	if r.store.Empty() {
		return "", errors.Join(failure, r.store.Discard())
	}
	interrupted := ctx.Err() != nil
	if failure == nil {
		r.store.Run.Status = results.Complete
	} else if !interrupted {
		r.store.Run.Status = results.Failed
		r.store.Run.Error = failure.Error()
	}
	err = r.store.Close()
	if err == nil {
		err = r.afterSave()
	}
	return r.store.Dir, errors.Join(failure, err)
}
