package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/compare"
	"infercard/internal/results"
	"infercard/internal/task"
	"infercard/internal/terminal"
)

// questionFlags say whose questions show and compare list.
type questionFlags struct{ task, datasets string }

func (f *questionFlags) addQuestionFlags(command *cobra.Command) {
	command.Flags().StringVar(&f.task, "task", "", "list the questions of this `TASK` alone: a name, or a .toml file")
	command.Flags().StringVar(&f.datasets, "datasets", "", "read datasets from this `DIR` instead of downloading them")
}

// A lister lists stored questions.
type lister struct {
	evals.Reviewer
	// only is the name of the one task to list, or empty.
	only string
}

func (a app) newLister(p project, f questionFlags) (l lister, err error) {
	l.Source = a.datasetSource(p.datasetsDir(f.datasets))
	l.only = f.task
	if task.IsFile(f.task) {
		t, err := task.Load(f.task, ".")
		if err != nil {
			return l, err
		}
		l.only = t.Name
		l.Find = func(string) *task.Task { return t }
		return l, nil
	}
	from, err := p.optionalPlan()
	if err != nil {
		return l, err
	}
	l.Find = from.Task
	return l, nil
}

// sidesOf returns each task of a run that has a verdict on its questions.
func (l lister) sidesOf(p project, name, letter string) (sides []evals.Side, err error) {
	stored, err := p.readRun(name)
	if err != nil {
		return nil, err
	}
	run, err := results.Peek(stored.Dir)
	if err != nil {
		return nil, err
	}
	var graded []string
	for _, score := range run.Scores {
		if !score.Headline || score.Score == nil || len(run.Answers[score.Task]) == 0 {
			continue
		}
		graded = append(graded, score.Task)
		if l.only == "" || l.only == score.Task {
			t := task.Stored{Headline: score, Answers: run.Answers[score.Task]}
			sides = append(sides, evals.Side{Letter: letter, Stored: t})
		}
	}
	switch {
	case len(graded) == 0:
		return nil, badinput.Errorf("%s has no graded questions; measure some with collect --task", run.Run.RunID)
	case len(sides) == 0:
		return nil, badinput.Errorf("%s has no task %s; %s", run.Run.RunID, l.only, badinput.Suggest(l.only, graded))
	}
	return sides, nil
}

func (a app) showWrong(ctx context.Context, f showFlags, name string) error {
	l, err := a.newLister(f.project, f.questionFlags)
	if err != nil {
		return err
	}
	sides, err := l.sidesOf(f.project, name, "")
	if err != nil {
		return err
	}
	var list []task.Reviewed
	for _, side := range sides {
		var wrong []int
		for position, share := range side.Headline.Shares() {
			if share != nil && *share < 1 {
				wrong = append(wrong, position)
			}
		}
		list = append(list, l.Review(ctx, wrong, side)...)
	}
	return a.printQuestions("not right", list, f.wantsJSON())
}

func (a app) compareQuestions(ctx context.Context, f compareFlags, nameA, nameB string) error {
	if f.questions != "lost" && f.questions != "gained" {
		return badinput.Errorf("--questions is %q; give lost or gained", f.questions)
	}
	if f.wantsMarkdown() {
		return badinput.Errorf("--format is %q; with --questions, give text or json", f.format)
	}
	l, err := a.newLister(f.project, f.questionFlags)
	if err != nil {
		return err
	}
	sidesA, errA := l.sidesOf(f.project, nameA, "A")
	sidesB, errB := l.sidesOf(f.project, nameB, "B")
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	var list []task.Reviewed
	shared := 0
	for _, ofA := range sidesA {
		i := slices.IndexFunc(sidesB, func(ofB evals.Side) bool {
			return ofB.Headline.Task == ofA.Headline.Task && ofB.Headline.TaskProtocol == ofA.Headline.TaskProtocol
		})
		if i < 0 {
			a.progress.Line("%s is left out, as B lacks it, or was asked or graded in another way", ofA.Headline.Task)
			continue
		}
		shared++
		changed, gained := compare.ChangedQuestions(ofA.Headline, sidesB[i].Headline)
		if f.questions == "gained" {
			changed = gained
		}
		list = append(list, l.Review(ctx, changed, ofA, sidesB[i])...)
	}
	if shared == 0 {
		return badinput.Errorf("the runs have no task in common; measure both by one plan")
	}
	return a.printQuestions(f.questions+" by B", list, f.wantsJSON())
}

func (a app) printQuestions(what string, list []task.Reviewed, asJSON bool) error {
	a.progress.Clear()
	if asJSON {
		return a.printJSON(append([]task.Reviewed{}, list...))
	}
	return terminal.Questions(a.stdout, fmt.Sprintf("Questions %s: %d", what, len(list)), list)
}
