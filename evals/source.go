package evals

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/hub"
)

// Source is where datasets come from.
type Source struct {
	Hub hub.Hub
	// Dir, if set, holds local copies, and nothing is downloaded.
	Dir      string
	Progress hub.Progress
}

// read returns a split's rows, and where they came from in words that are fit to publish.
func (s Source) read(ctx context.Context, t *Task, split Split, columns []string) (rows []dataset.Row, origin string, err error) {
	var path string
	switch {
	case t.Dataset.Repo == "":
		path, origin = resolve(t.dir, split.File), filepath.Base(split.File)
	case s.Dir != "":
		path, err = s.localCopy(t, split)
		origin = "a local copy of " + t.Dataset.Repo
	default:
		path, err = s.Hub.Download(ctx, t.hubFile(split), s.Progress)
		origin = t.Dataset.Repo + "@" + t.Dataset.Revision
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("task %s: %w (--datasets DIR reads local copies)", t.Name, err)
		}
		if errors.Is(err, hub.ErrOffline) {
			err = badinput.Mark(err)
		}
	}
	if err == nil {
		rows, err = dataset.ReadAll(path, columns)
	}
	return rows, origin, err
}

func (s Source) localCopy(t *Task, split Split) (string, error) {
	candidates := []string{filepath.Join(s.Dir, t.Name, split.File), filepath.Join(s.Dir, t.Name, filepath.Base(split.File))}
	wanted := candidates[0]
	if split.Local != "" {
		wanted = filepath.Join(s.Dir, split.Local) + ".jsonl (or .parquet, or .csv)"
		for _, ending := range []string{".jsonl", ".parquet", ".csv"} {
			candidates = append(candidates, filepath.Join(s.Dir, split.Local)+ending)
		}
	}
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", badinput.Errorf("task %s: no file %s; put a copy there, or drop --datasets to download it", t.Name, wanted)
}
