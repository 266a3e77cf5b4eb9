package evals

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"infercard/internal/badinput"
	"infercard/internal/dataset"
	"infercard/internal/hub"
	"infercard/internal/task"
)

// Source is where datasets come from.
type Source struct {
	Hub hub.Hub
	// Dir, if set, holds local copies, and nothing is downloaded.
	Dir      string
	Progress hub.Progress
	// Note tells of rows that are left out.
	Note dataset.Note
}

// Rows returns those of a built-in task's dataset.
func (s Source) Rows(ctx context.Context, name string) ([]dataset.Row, error) {
	t, err := task.Load(name, "")
	if err != nil {
		return nil, err
	}
	rows, _, err := s.questions(ctx, newBuilder(t))
	return rows, err
}

// questions returns the rows of all the task's parts, and where they came from.
func (s Source) questions(ctx context.Context, t builder) (all []dataset.Row, origin string, err error) {
	if generate := generators[t.Dataset.Generate]; generate != nil {
		return generate(), "generated", nil
	}
	for _, part := range t.Dataset.Files() {
		var rows []dataset.Row
		rows, origin, err = s.read(ctx, t, part.Split, t.columns())
		if err == nil && part.Answers.File != "" {
			err = s.joinAnswers(ctx, t, part.Answers, rows)
		}
		if err != nil {
			return nil, "", err
		}
		for _, row := range rows {
			for column, value := range part.Columns {
				row.Fields[column] = value
			}
		}
		all = append(all, rows...)
	}
	return all, origin, nil
}

func (s Source) joinAnswers(ctx context.Context, t builder, split task.Split, questions []dataset.Row) error {
	answers, _, err := s.read(ctx, t, split, []string{t.Dataset.ID, t.answerColumn()})
	if err != nil {
		return err
	}
	byID := map[string]dataset.Row{}
	for _, answer := range answers {
		id, err := filled(answer, t.Dataset.ID)
		if err != nil {
			return err
		}
		byID[id] = answer
	}
	for _, question := range questions {
		id, err := filled(question, t.Dataset.ID)
		if err != nil {
			return err
		}
		answer, found := byID[id]
		if !found {
			return badinput.Errorf("%s: has no answer in %s; add one with the id %q", question.Place, split.File, id)
		}
		maps.Copy(question.Fields, answer.Fields)
	}
	return nil
}

// read returns a split's rows, and where they came from in words that are fit to publish.
func (s Source) read(ctx context.Context, t builder, file task.Split, columns []string) ([]dataset.Row, string, error) {
	path, origin, err := s.locate(ctx, t, file)
	if err != nil {
		return nil, "", err
	}
	rows, err := dataset.ReadAll(path, columns, s.Note)
	return rows, origin, err
}

func (s Source) locate(ctx context.Context, t builder, split task.Split) (path, origin string, err error) {
	if t.Dataset.Repo == "" {
		return dataset.Resolve(t.Dir, split.File), filepath.Base(split.File), nil
	}
	if s.Dir != "" {
		path, err = s.localCopy(t, split)
		return path, "a local copy of " + t.Dataset.Repo, err
	}
	path, err = s.download(ctx, t, split)
	return path, t.Dataset.Repo + "@" + t.Dataset.Revision, err
}

func (s Source) download(ctx context.Context, t builder, split task.Split) (string, error) {
	path, err := s.Hub.Download(ctx, t.HubFile(split), s.Progress)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("task %s: %w (--datasets DIR reads local copies)", t.Name, err)
	}
	if errors.Is(err, hub.ErrOffline) {
		err = badinput.Mark(err)
	}
	return path, err
}

func (s Source) localCopy(t builder, split task.Split) (string, error) {
	taskDir := filepath.Join(s.Dir, t.Name)
	candidates := []string{filepath.Join(taskDir, split.File), filepath.Join(taskDir, filepath.Base(split.File))}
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
	const noCopy = "task %s: no file %s; put a copy there, or drop --datasets to download it"
	return "", badinput.Errorf(noCopy, t.Name, wanted)
}
