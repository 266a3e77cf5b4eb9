package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"infercard/collect"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/slurm"
	"infercard/internal/terminal"
)

type submitFlags struct {
	project
	selection             plan.Selection
	credit                string
	fresh, dryRun, noWait bool
}

const submitHelp = "" +
	"Run each of the plan's pairs as a Slurm job, and report how it ends. Run again, it sends only what is\n" +
	"neither finished nor queued. Ctrl-C stops the watching, and not the jobs."

func (a app) submitCommand() *cobra.Command {
	f := submitFlags{selection: plan.Selection{Anywhere: true}}
	command := &cobra.Command{
		Use:     "submit",
		Short:   "Run the plan's pairs as Slurm jobs",
		Long:    submitHelp,
		Example: "  infercard submit --dry-run\n  infercard submit --hardware h100 --fresh",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.submit(command.Context(), f) },
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.selection.Hardware, "hardware", "", "submit only the pairs of the hardware of this `NAME`")
	flags.StringArrayVar(&f.selection.Pairs, "pair", nil, "submit only the pair of this `NAME` (repeatable)")
	flags.StringVar(&f.credit, "credit", "", creditUsage)
	flags.BoolVar(&f.fresh, "fresh", false, "start a new run of each pair that is not queued, finished or not")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the scripts, and submit nothing")
	flags.BoolVar(&f.noWait, "no-wait", false, "do not wait for the jobs to end")
	return command
}

func (a app) submit(ctx context.Context, f submitFlags) error {
	settings := plan.Flags{}
	if f.credit != "" {
		settings["credit"] = f.credit
	}
	p, err := f.readPlan(settings)
	if err != nil {
		return err
	}
	// All the mistakes are reported together.
	pairs, selectErr := p.Select(f.selection)
	site, siteErr := a.slurmSite(ctx, p.Path, f.resultsDir(p))
	if f.fresh {
		site.Since = time.Now().UTC().Format(results.TimeLayout)
	}
	jobs, jobsErr := a.slurmJobs(site, pairs)
	if err := errors.Join(selectErr, siteErr, jobsErr); err != nil {
		return err
	}
	report := func(format string, args ...any) {
		fmt.Fprintln(a.stdout, terminal.CleanLines(fmt.Sprintf(format, args...)))
	}
	if f.dryRun {
		for _, job := range jobs {
			report("%s", job.Script)
		}
		return nil
	}
	launched := slices.DeleteFunc(pairs, func(pair plan.Pair) bool { return !pair.Server.Launched })
	options := a.collectOptions(p, site.Results)
	campaign := slurm.Campaign{
		Cluster:  slurm.Cluster{Dir: filepath.Dir(site.Plan)},
		Jobs:     jobs,
		Finished: func() map[string]string { return a.finishedPairs(ctx, launched, options) },
		Progress: a.progress.Line,
		Report:   report,
	}
	if f.fresh {
		campaign.Order = func(pair string) error { return results.OrderRun(site.Results, pair, site.Since) }
	}
	return campaign.Run(ctx, !f.noWait)
}

// finishedPairs says what each is finished for. The old runs of a pair that is owed a new one do not count.
func (a app) finishedPairs(ctx context.Context, pairs []plan.Pair, options collect.Options) map[string]string {
	since := func(pair plan.Pair) string { return results.OrderedSince(options.Results, pair.Name) }
	standings := map[string]string{}
	for _, group := range results.GroupBy(pairs, since) {
		options.Since = since(group[0])
		for _, forecast := range a.foresee(ctx, group, options) {
			if forecast.Finished {
				standings[forecast.Pair.Name] = forecast.Standing()
			}
		}
	}
	return standings
}

func (a app) slurmSite(ctx context.Context, planPath, resultsDir string) (slurm.Site, error) {
	program, programErr := os.Executable()
	planPath, planErr := filepath.Abs(planPath)
	resultsDir, resultsErr := filepath.Abs(resultsDir)
	cluster := slurm.Cluster{Dir: filepath.Dir(planPath)}
	site := slurm.Site{
		Program: program,
		Plan:    planPath,
		Results: resultsDir,
		Nodes:   cluster.Nodes(ctx),
		Getenv:  a.getenv,
	}
	return site, errors.Join(programErr, planErr, resultsErr)
}

// slurmJobs writes a job for each pair that has work to do, and launches its own server.
func (a app) slurmJobs(site slurm.Site, pairs []plan.Pair) ([]slurm.Job, error) {
	var jobs []slurm.Job
	var mistakes []error
	for _, pair := range pairs {
		if !pair.HasWork() {
			continue
		}
		if !pair.Server.Launched {
			const note = "%s attaches to a running server and needs no job; measure it with collect --pair"
			a.progress.Line(note, pair.Name)
			continue
		}
		pairsSite := site
		pairsSite.Since = cmp.Or(site.Since, results.OrderedSince(site.Results, pair.Name))
		job, err := slurm.NewJob(pairsSite, pair)
		if err != nil {
			mistakes = append(mistakes, err)
			continue
		}
		jobs = append(jobs, job)
	}
	return jobs, errors.Join(mistakes...)
}
