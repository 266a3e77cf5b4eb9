package collect

import (
	"context"
	"errors"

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
