package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"infercard/collect"
	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

type collectFlags struct {
	project
	selection                          plan.Selection
	fresh, dryRun, smoke, list, asJSON bool
	since                              time.Time
	// settings are the flags that set a key of the plan.
	settings *pflag.FlagSet
}

func (a app) collectCommand() *cobra.Command {
	f := collectFlags{settings: settingFlags()}
	command := &cobra.Command{
		Use:   "collect",
		Short: "Measure a plan's pairs, or one running server",
		Long:  "Measure a plan's pairs, or one running server. Run again, it measures only what is missing.",
		Example: `  infercard collect --url http://localhost:8000
  infercard collect --url http://localhost:8000 --profile rag-4096-256 --users 1,8,32 --price 2.50
  infercard collect --url http://localhost:8000 --task gsm8k --limit 100
  infercard collect --url http://localhost:8000 --profile conversation
  infercard collect --dry-run
  infercard collect --hardware h100`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.collect(command.Context(), f) },
	}
	f.addFlags(command)
	flags := command.Flags()
	const hardwareUsage = "which of the plan's hardware this machine is; with --url, a `NAME` for it"
	flags.StringVar(&f.selection.Hardware, "hardware", "", hardwareUsage)
	flags.StringArrayVar(&f.selection.Pairs, "pair", nil, "run only the pair of this `NAME` (repeatable)")
	flags.BoolVar(&f.fresh, "fresh", false, "start new runs, and each API's budget, instead of continuing")
	const sinceUsage = "continue only runs begun since this `TIME`: --fresh for a job that may be started again"
	flags.TimeVar(&f.since, "since", time.Time{}, []string{time.RFC3339}, sinceUsage)
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the pairs, whether they fit, and the hours and cost left")
	flags.BoolVar(&f.smoke, "smoke", false, "start every pair, send one request of each kind, and store nothing")
	flags.BoolVar(&f.list, "list", false, "print the pairs' names, for a scheduler, and start nothing")
	flags.BoolVar(&f.asJSON, "json", false, "print the cards, or the list, as JSON")
	flags.AddFlagSet(f.settings)
	command.InitDefaultHelpFlag()
	command.SetUsageFunc(groupedUsage(collectFlagGroups))
	command.MarkFlagsMutuallyExclusive("url", "pair")
	command.MarkFlagsMutuallyExclusive("fresh", "since")
	command.MarkFlagsMutuallyExclusive("smoke", "dry-run", "list")
	return command
}

func (a app) collect(ctx context.Context, f collectFlags) error {
	p, pairs, err := f.pairs()
	if err != nil {
		return errors.Join(err, f.noteRefusal(p))
	}
	options := a.collectOptions(p, f.resultsDir(p))
	if !f.since.IsZero() {
		options.Since = f.since.UTC().Format(results.TimeLayout)
	}
	if f.list {
		return a.printList(ctx, pairs, options, f.asJSON)
	}
	if f.asJSON && (f.dryRun || f.smoke) {
		return badinput.Errorf("--json prints cards, and --dry-run and --smoke make none; leave it out")
	}
	options.Fresh = f.fresh
	options.Smoke = f.smoke
	if f.dryRun {
		fmt.Fprintln(a.stdout, terminal.CleanLines(collect.DryRun(ctx, pairs, options)))
		return nil
	}
	attempts, err := f.beginAttempts(options.Results, pairs)
	if err != nil {
		return err
	}
	var outcomes []collect.Outcome
	isOneOfSeveral := len(pairs) > 1 || len(pairs[0].Tunings) > 0
	printer := cardPrinter{app: a, project: f.project, asJSON: f.asJSON, cards: []card.Card{}}
	if p.Path != "" {
		printer.asked = p
	}
	err = collect.Run(ctx, pairs, options, func(outcome collect.Outcome) {
		if attempt, isBegun := attempts[outcome.Pair.Name]; isBegun && outcome.Err == nil {
			outcome.Err = attempt.Succeed(outcome.Dir)
		}
		printErr := printer.printRun(outcome.Dir)
		outcome.Err = errors.Join(outcome.Err, printErr)
		if f.smoke && outcome.Err == nil {
			a.progress.Clear()
			name := cmp.Or(outcome.Pair.Name, outcome.Pair.URL)
			fmt.Fprintln(a.stdout, terminal.Clean(name+": ok"))
		}
		if outcome.Err != nil && isOneOfSeveral {
			a.progress.Line("%s failed: %v", outcome.Pair.Name, outcome.Err)
		}
		outcomes = append(outcomes, outcome)
	})
	if err != nil {
		return err
	}
	return errors.Join(printer.printEnd(outcomes), overallError(outcomes, isOneOfSeveral))
}

func (a app) collectOptions(p *plan.Plan, resultsDir string) collect.Options {
	return collect.Options{
		Results:  resultsDir,
		PlanPath: p.Path,
		Tool:     "infercard " + toolVersion(),
		Cache:    a.cache(),
		Getenv:   a.getenv,
		Progress: a.progress,
	}
}

// foresee tells of what collect would refuse here, and goes on: a job's machine may have what this one lacks.
func (a app) foresee(ctx context.Context, pairs []plan.Pair, options collect.Options) []collect.Forecast {
	forecasts, mistakes := collect.Foresee(ctx, pairs, options)
	for _, mistake := range mistakes {
		a.progress.Line("To mend before measuring: %v", mistake)
	}
	return forecasts
}

// A listedPair is a pair as another scheduler needs to know it.
type listedPair struct {
	Pair        string   `json:"pair"`
	Model       string   `json:"model"`
	Precision   string   `json:"precision"`
	Hardware    string   `json:"hardware"`
	GPU         string   `json:"gpu"`
	GPUs        int      `json:"gpus"`
	Attached    bool     `json:"attached"`
	Finished    bool     `json:"finished"`
	FinishedFor string   `json:"finished_for"`
	Assumes     []string `json:"assumes"`
}

//nolint:unparam // json.Marshaler has this signature
func (l listedPair) MarshalJSON() ([]byte, error) { return results.MarshalRow(l), nil }

func (a app) printList(ctx context.Context, pairs []plan.Pair, options collect.Options, asJSON bool) error {
	if !asJSON {
		for _, pair := range pairs {
			if pair.HasWork() {
				fmt.Fprintln(a.stdout, terminal.Clean(pair.Name))
			}
		}
		return nil
	}
	list := []listedPair{}
	for _, f := range a.foresee(ctx, pairs, options) {
		list = append(list, listedPair{
			Pair:        f.Pair.Name,
			Model:       f.Pair.Server.Repo,
			Precision:   f.Pair.Server.Precision,
			Hardware:    f.Pair.Hardware.Name,
			GPU:         f.Pair.Hardware.GPU,
			GPUs:        f.Pair.Hardware.GPUs,
			Attached:    !f.Pair.Server.Launched,
			Finished:    f.Finished,
			FinishedFor: f.FinishedFor,
			Assumes:     f.Assumes,
		})
	}
	return a.printJSON(list)
}

// A cardPrinter prints each run as it ends or, as JSON, all of them at the end.
type cardPrinter struct {
	app
	project project
	asJSON  bool
	cards   []card.Card
	// asked is the plan with its flags, or nil without a file. A run that gained nothing keeps its earlier terms.
	asked *plan.Plan
}

func (p *cardPrinter) printRun(dir string) error {
	if dir == "" {
		return nil
	}
	stored, err := results.Read(dir)
	if err != nil {
		return err
	}
	c := cardUnder(cmp.Or(p.asked, &plan.Plan{}), stored).WithMachine()
	p.cards = append(p.cards, c)
	p.progress.Clear()
	if !p.asJSON {
		err = terminal.Card(p.stdout, c)
	}
	p.progress.Line("Stored in %s", dir)
	p.noteOtherTerms(stored, c)
	return err
}

// noteOtherTerms is for a run measured by flags that differ from the plan: its card answers what the flags asked.
func (p *cardPrinter) noteOtherTerms(stored results.Stored, asMeasured card.Card) {
	onSite, err := p.project.cardOf(stored)
	if err != nil { // --url needs no plan
		return
	}
	if differences := onSite.TermsUnlike(asMeasured); len(differences) > 0 {
		p.progress.Line("The site, show and compare go by the plan: %s", strings.Join(differences, "; "))
	}
}

// printEnd ranks the runs. Beside JSON, the rankings go with the progress.
func (p *cardPrinter) printEnd(outcomes []collect.Outcome) (err error) {
	p.progress.Clear()
	out := p.stdout
	if p.asJSON {
		err = p.printJSON(p.cards)
		out = p.stderr
	}
	err = errors.Join(err, terminal.Rankings(out, p.cards))
	for _, outcome := range outcomes {
		if outcome.Tuned != nil {
			err = errors.Join(err, terminal.Tuned(out, tunedCard(*outcome.Tuned)))
		}
	}
	return err
}

func tunedCard(t collect.Tuned) card.Tuned {
	nameOf := func(candidate int) string {
		if candidate < 0 {
			return card.DefaultsName
		}
		return strings.TrimPrefix(t.Candidates[candidate].Name, t.Defaults.Name+"+")
	}
	profile := t.Defaults.Profiles[0]
	tuned := card.Tuned{
		Pair:    t.Defaults.Name,
		Goal:    t.Goal,
		Profile: profile.Name,
		Kind:    profile.LoadKind(),
		Winner:  nameOf(t.Winner),
		Gain:    t.Gain,
		Command: t.Command,
	}
	for _, row := range t.Ranking {
		tuned.Rows = append(tuned.Rows, card.TunedRow{
			Setting:    nameOf(row.Candidate),
			Load:       row.Load,
			Throughput: row.Throughput,
			Cost:       row.Cost,
			Remark:     row.Remark,
		})
	}
	return tuned
}

// overallError is a lone pair's own error, or a failure that names the pairs that failed.
func overallError(outcomes []collect.Outcome, areSeveral bool) error {
	if !areSeveral && len(outcomes) > 0 {
		return outcomes[0].Err
	}
	var failed []string
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			failed = append(failed, outcome.Pair.Name)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d of %d pairs failed: %s", len(failed), len(outcomes), strings.Join(failed, ", "))
	}
	return nil
}
