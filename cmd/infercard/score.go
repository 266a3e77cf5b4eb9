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
	"infercard/internal/diagnose"
	"infercard/internal/judge"
	"infercard/internal/results"
	"infercard/internal/task"
	"infercard/internal/terminal"
)

type scoreFlags struct {
	project
	task, datasets, verdicts string
	samples                  int
	asJSON                   bool
}

const scoreExamples = `  infercard score --task gsm8k replies.jsonl --verdicts verdicts.jsonl
  infercard score qwen3-8b-fp8-h100`

func (a app) scoreCommand() *cobra.Command {
	var f scoreFlags
	command := &cobra.Command{
		Use:   "score [--task TASK] FILE|RUN",
		Short: "Grade recorded replies, or regrade a stored run",
		Long: "Grade a file of {id, response, tool_calls} records, each whole, with no stop strings.\n" +
			"Given a run, grade its stored replies again and update its scores. Neither needs a server.",
		Example: scoreExamples,
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return a.score(command.Context(), f, args[0]) },
	}
	f.addFlags(command)
	flags := command.Flags()
	const taskUsage = "the `TASK`: a built-in name, or a .toml file. For a run, the default is all of its tasks"
	flags.StringVar(&f.task, "task", "", taskUsage)
	flags.StringVar(&f.datasets, "datasets", "", "read datasets from this `DIR` instead of downloading them")
	flags.StringVar(&f.verdicts, "verdicts", "", "write the headline metric's {id, correct} lines to this `FILE`")
	flags.IntVar(&f.samples, "samples", 1, "the `NUMBER` of replies that the file has to each question")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	return command
}

func (a app) score(ctx context.Context, f scoreFlags, fileOrRun string) error {
	grade := a.regradeRun
	if info, err := os.Stat(fileOrRun); err == nil && !info.IsDir() {
		grade = a.gradeFile
	}
	scores, err := grade(ctx, f, fileOrRun)
	if err != nil {
		return err
	}
	a.progress.Clear()
	c := card.Of(results.Stored{Scores: scores}, judge.Terms{}, diagnose.Engine{})
	if f.asJSON {
		return a.printJSON(c.Scores)
	}
	return terminal.Scores(a.stdout, c)
}

// A verdict is one line of the file that --verdicts names.
type verdict struct {
	ID      any  `json:"id"`
	Correct bool `json:"correct"`
}

func (a app) gradeFile(ctx context.Context, f scoreFlags, path string) ([]results.Score, error) {
	if f.task == "" {
		return nil, badinput.Errorf("say which task %s answers, with --task", path)
	}
	if isSameFile(path, f.verdicts) {
		return nil, badinput.Errorf("--verdicts would overwrite the replies in %s; name another file", path)
	}
	t, err := task.Load(f.task, ".")
	if err != nil {
		return nil, err
	}
	exam, err := a.datasetSource(f.datasetsDir(f.datasets)).PrepareToGrade(ctx, t)
	if err != nil {
		return nil, err
	}
	graded, scores, err := exam.GradeFile(path, f.samples)
	if err != nil {
		return nil, err
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	questions := map[string]bool{}
	for _, reply := range graded {
		questions[reply.Sample.ID] = true
		line := verdict{ID: reply.ID, Correct: *reply.Sample.Correct}
		_ = encoder.Encode(line) // the id was read from JSON or CSV, so it can be encoded
	}
	if len(questions) < len(graded) && f.samples <= 1 {
		const warning = "%d replies are to only %d questions. Each counts, so the standard error is too small. " +
			"--samples groups them."
		a.progress.Line(warning, len(graded), len(questions))
	}
	if f.verdicts != "" {
		err = badinput.Mark(os.WriteFile(f.verdicts, lines.Bytes(), 0o644))
	}
	return scores, err
}

func (a app) regradeRun(ctx context.Context, f scoreFlags, name string) ([]results.Score, error) {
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
	store.Redactor = a.secrets
	regraded, err := evals.RegradeRun(ctx, store, findTask, a.datasetSource(f.datasetsDir(f.datasets)), a.progress.Line)
	if err == nil && regraded == 0 {
		err = badinput.Errorf("%s has no replies to regrade", stored.Dir)
	}
	closeErr := store.Close()
	return store.Scores, errors.Join(err, closeErr)
}
