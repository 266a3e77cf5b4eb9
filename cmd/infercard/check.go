package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"infercard/collect"
	"infercard/internal/check"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

type checkFlags struct {
	project
	datasets         string
	download, asJSON bool
}

const checkHelp = `Recompute each summary from the raw rows, and regrade stored replies where the dataset is at hand.
It exits with 1 for an edited figure, a missing or damaged file, an unfinished or simulated run, or a leaked key.`

func (a app) checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:     "check [RUN...]",
		Short:   "Recompute stored runs, and say whether they are fit to publish",
		Long:    checkHelp,
		Example: "  infercard check\n  infercard check --download qwen3-8b-fp8-h100",
		RunE:    func(command *cobra.Command, args []string) error { return a.check(command.Context(), f, args) },
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.datasets, "datasets", "", "regrade with the datasets in this `DIR`, and not those in the cache")
	flags.BoolVar(&f.download, "download", false, "download a dataset that is not in the cache")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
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
	reports := []check.Report{} // JSON shows none as [], not null
	failed := 0
	for _, dir := range dirs {
		report := check.Run(ctx, dir, graders, redactor)
		reports = append(reports, report)
		if len(report.Problems) > 0 {
			failed++
		}
		a.progress.Clear()
		if !f.asJSON {
			a.printReport(report)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if f.asJSON {
		err = a.printJSON(reports)
	}
	if len(dirs) == 0 {
		a.progress.Line("There are no runs in %s.", f.resultsDir(p))
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d runs failed the check", failed, len(dirs))
	}
	return err
}

func (a app) printReport(r check.Report) {
	const passed = "%s: ok (%d levels and %d scores recomputed, %d replies regraded)\n"
	text := fmt.Sprintf(passed, r.Dir, r.Levels, r.Scores, r.Regraded)
	if len(r.Problems) > 0 {
		text = r.Dir + ": FAILED\n"
	}
	for _, problem := range r.Problems {
		text += "  " + problem + "\n"
	}
	for _, unverified := range r.Unverified {
		text += "  not verified: " + unverified + "\n"
	}
	fmt.Fprint(a.stdout, terminal.CleanLines(text))
}
