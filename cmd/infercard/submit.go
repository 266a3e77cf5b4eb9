package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"infercard/collect"
	"infercard/internal/plan"
	"infercard/internal/slurm"
	"infercard/internal/terminal"
)

type submitFlags struct {
	project
	selection      plan.Selection
	dryRun, noWait bool
}

func (a app) submitCommand() *cobra.Command {
	f := submitFlags{selection: plan.Selection{Anywhere: true}}
	command := &cobra.Command{
		Use:   "submit",
		Short: "Run the plan's pairs as Slurm jobs",
		Long: "Run each of the plan's pairs as a Slurm job, and report how it ends. Run again, it sends only what is\n" +
			"neither finished nor queued. Ctrl-C stops the watching, and not the jobs.",
		Example: "  infercard submit --dry-run\n  infercard submit --hardware h100",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.submit(command.Context(), f) },
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.selection.Hardware, "hardware", "", "submit only the pairs of the hardware of this `NAME`")
	flags.StringArrayVar(&f.selection.Pairs, "pair", nil, "submit only the pair of this `NAME` (repeatable)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the scripts, and submit nothing")
	flags.BoolVar(&f.noWait, "no-wait", false, "do not wait for the jobs to end")
	return command
}

func (a app) submit(ctx context.Context, f submitFlags) error {
	p, err := f.readPlan(nil)
	if err != nil {
		return err
	}
	pairs, err := p.Select(f.selection)
	program, err1 := os.Executable()
	planPath, err2 := filepath.Abs(p.Path)
	folder, err3 := filepath.Abs(f.resultsDir(p))
	mistakes := []error{err, err1, err2, err3}
	report := func(format string, args ...any) {
		fmt.Fprintln(a.stdout, terminal.CleanLines(fmt.Sprintf(format, args...)))
	}
	campaign := slurm.Campaign{
		Cluster: slurm.Cluster{Dir: filepath.Dir(planPath)}, Progress: a.progress.Line, Report: report,
		Finished: func() map[string]bool { return collect.Finished(folder, pairs) },
	}
	for _, pair := range pairs {
		if !pair.HasWork() {
			continue
		}
		if !pair.Server.Launched {
			a.progress.Line("%s attaches to a running server and needs no job; measure it with collect --pair", pair.Name)
			continue
		}
		job, err := slurm.NewJob(slurm.Site{Program: program, Plan: planPath, Results: folder}, pair)
		campaign.Jobs, mistakes = append(campaign.Jobs, job), append(mistakes, err)
	}
	if err := errors.Join(mistakes...); err != nil {
		return err
	}
	if !f.dryRun {
		return campaign.Run(ctx, !f.noWait)
	}
	for _, job := range campaign.Jobs {
		report("%s", job.Script)
	}
	return nil
}
