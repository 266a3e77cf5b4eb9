package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

type scoreFlags struct {
	project
	task, datasets, verdicts string
	asJSON                   bool
}

func (a app) scoreCommand() *cobra.Command {
	var f scoreFlags
	command := &cobra.Command{
		Use:   "score [--task TASK] FILE|RUN",
		Short: "Grade recorded replies, or regrade a stored run",
		Long: "Grade a file of {id, response} records, each whole, with no stop strings.\n" +
			"Given a run, grade its stored replies again and update its scores. Neither needs a server.",
		Example: "  infercard score --task gsm8k replies.jsonl --verdicts verdicts.jsonl\n  infercard score qwen3-8b-fp8-h100",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			grade := a.regradeRun
			if info, err := os.Stat(args[0]); err == nil && !info.IsDir() {
				grade = a.gradeFile
			}
			scores, err := grade(command.Context(), f, args[0])
			if err != nil {
				return err
			}
			a.progress.Clear()
			c := card.New(results.Stored{Scores: scores}, card.Terms{})
			if f.asJSON {
				return a.printJSON(c.Scores)
			}
			return terminal.Scores(a.stdout, c)
		},
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.task, "task", "", "the `TASK`: a built-in name, or a .toml file. For a run, the default is all of its tasks")
	flags.StringVar(&f.datasets, "datasets", "", "read datasets from this `DIR` instead of downloading them")
	flags.StringVar(&f.verdicts, "verdicts", "", "write the headline metric's {id, correct} lines to this `FILE`")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	return command
}

func (a app) gradeFile(ctx context.Context, f scoreFlags, path string) ([]results.Score, error) {
	if f.task == "" {
		return nil, badinput.Errorf("say which task %s answers, with --task", path)
	}
	if out, err := os.Stat(f.verdicts); err == nil {
		if in, _ := os.Stat(path); os.SameFile(in, out) {
			return nil, badinput.Errorf("--verdicts would overwrite the replies in %s; name another file", path)
		}
	}
	task, err := evals.Load(f.task, ".")
	if err != nil {
		return nil, err
	}
	exam, err := task.PrepareToGrade(ctx, a.datasetSource(f.datasets))
	if err != nil {
		return nil, err
	}
	graded, scores, err := exam.GradeFile(path)
	if err != nil {
		return nil, err
	}
	var lines bytes.Buffer
	seen := map[string]bool{}
	for _, reply := range graded {
		seen[reply.Sample.ID] = true
		_ = json.NewEncoder(&lines).Encode(struct { // an id came from JSON or CSV
			ID      any  `json:"id"`
			Correct bool `json:"correct"`
		}{reply.ID, *reply.Sample.Correct})
	}
	if len(seen) < len(graded) {
		a.progress.Line("%d replies are to only %d questions. Each counts, so the standard error is too small.", len(graded), len(seen))
	}
	if f.verdicts != "" {
		err = badinput.Mark(os.WriteFile(f.verdicts, lines.Bytes(), 0o644))
	}
	return scores, err
}

func (a app) regradeRun(ctx context.Context, f scoreFlags, name string) (scores []results.Score, err error) {
	stored, err := f.readRun(name)
	if err != nil {
		return nil, badinput.Errorf("no file %s, and %w", name, err)
	}
	if f.verdicts != "" {
		return nil, badinput.Errorf("--verdicts goes with a file; a run's verdicts are in its %s", results.SamplesFile)
	}
	findTask, err := f.taskFinder(f.task)
	if err != nil {
		return nil, err
	}
	store, err := results.Open(stored.Dir)
	if err != nil {
		return nil, err
	}
	regraded, err := evals.RegradeRun(ctx, store, findTask, a.datasetSource(f.datasets), a.progress.Line)
	if err == nil && regraded == 0 {
		err = badinput.Errorf("%s has no replies to regrade", stored.Dir)
	}
	return store.Scores, errors.Join(err, store.Close())
}
