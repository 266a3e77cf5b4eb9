package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"infercard/collect"
	"infercard/internal/badinput"
	"infercard/internal/check"
	"infercard/internal/results"
	"infercard/internal/review"
	"infercard/internal/terminal"
)

type checkFlags struct {
	project
	formatFlags
	datasets, against string
	download          bool
}

const checkHelp = `Recompute each summary from the raw rows, and regrade stored replies where the dataset is at hand.
It exits with 1 for an edited figure, a missing or damaged file, an unfinished or simulated run, or a leaked key.
With --against, check only what is new or changed, and sum up what that would do to the leaderboards.`

const checkExamples = `  infercard check
  infercard check --download qwen3-8b-fp8-h100
  infercard check --against ../main/content/results --format markdown`

func (a app) checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:     "check [RUN...]",
		Short:   "Recompute stored runs, and say whether they are fit to publish",
		Long:    checkHelp,
		Example: checkExamples,
		RunE: func(command *cobra.Command, args []string) error {
			// An empty value is as from a variable that is not set.
			if f.against == "" && (command.Flags().Changed("against") || f.wantsMarkdown()) {
				return badinput.Errorf("give --against DIR: the results that the change is to join")
			}
			return a.check(command.Context(), f, args)
		},
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.datasets, "datasets", "", "regrade with the datasets in this `DIR`, and not those in the cache")
	flags.BoolVar(&f.download, "download", false, "download a dataset that is not in the cache")
	flags.StringVar(&f.against, "against", "", "the results that the runs are to join, or their checkout, as a `DIR`")
	f.addFormatFlags(command)
	return command
}

func (a app) check(ctx context.Context, f checkFlags, names []string) error {
	p, err := f.optionalPlan()
	if err != nil {
		return err
	}
	if f.results != "" {
		if err := needFolder("results", f.results); err != nil {
			return err
		}
	}
	dirs, err := results.Named(f.resultsDir(p), names)
	if err != nil {
		return err
	}
	source := a.datasetSource(f.datasetsDir(f.datasets))
	if !f.download {
		source.Hub.Offline = true
	}
	graders := check.Graders{Find: p.Task, Regrade: source.Regrade}
	redactor := collect.PlanRedactor(p.Pairs, a.getenv)
	checkRun := func(dir string) check.Report {
		defer a.progress.Clear()
		return check.Run(ctx, dir, graders, redactor)
	}
	if f.against != "" {
		change := review.Change{Proposed: sideOf(p, dirs), OnlyAdds: len(names) > 0, Check: checkRun}
		return a.checkAgainst(ctx, f, p, change)
	}
	reports := []check.Report{} // JSON shows none as [], not null
	for _, dir := range dirs {
		report := checkRun(dir)
		reports = append(reports, report)
		if !f.wantsJSON() {
			a.printReport(report)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if f.wantsJSON() {
		err = a.printJSON(reports)
	}
	if len(dirs) == 0 {
		a.progress.Line("There are no runs in %s.", f.resultsDir(p))
	}
	return cmp.Or(checkOutcome(reports), err)
}

func checkOutcome(reports []check.Report) error {
	if failed := check.CountFailed(reports); failed > 0 {
		return fmt.Errorf("%d of %d runs failed the check", failed, len(reports))
	}
	return nil
}

func (a app) printReport(r check.Report) {
	text := fmt.Sprintf("%s: ok (%s)\n", r.Dir, r.Counts())
	switch {
	case r.Failed():
		text = r.Dir + ": FAILED\n"
	case len(r.Unverified) > 0:
		text = fmt.Sprintf("%s: NOT FULLY VERIFIED (%s)\n", r.Dir, r.Counts())
	}
	for _, problem := range r.Problems {
		text += "  " + problem + "\n"
	}
	for _, unverified := range r.Unverified {
		text += "  not verified: " + unverified + "\n"
	}
	fmt.Fprint(a.stdout, terminal.CleanLines(text))
}
