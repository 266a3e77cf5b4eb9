package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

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
	flags.BoolVar(&f.fresh, "fresh", false, "start new runs instead of continuing")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the pairs with their commands, and the hours and cost left")
	flags.BoolVar(&f.smoke, "smoke", false, "start every pair, send one request of each kind, and store nothing")
	flags.BoolVar(&f.list, "list", false, "print the pairs' names, for a scheduler, and start nothing")
	flags.BoolVar(&f.asJSON, "json", false, "print the cards, or the list, as JSON")
	flags.AddFlagSet(f.settings)
	command.InitDefaultHelpFlag()
	command.SetUsageFunc(groupedUsage(collectFlagGroups))
	command.MarkFlagsMutuallyExclusive("url", "pair")
	command.MarkFlagsMutuallyExclusive("smoke", "dry-run", "list")
	return command
}

func (a app) collect(ctx context.Context, f collectFlags) error {
	p, pairs, err := f.pairs()
	if err != nil {
		return err
	}
	if f.list {
		return a.printList(collect.List(f.resultsDir(p), pairs), f.asJSON)
	}
	if f.asJSON && (f.dryRun || f.smoke) {
		return badinput.Errorf("--json prints cards, and --dry-run and --smoke make none; leave it out")
	}
	options := collect.Options{
		Results:  f.resultsDir(p),
		Fresh:    f.fresh,
		Smoke:    f.smoke,
		PlanPath: p.Path,
		Tool:     "infercard " + toolVersion(),
		Cache:    a.cache(),
		Getenv:   a.getenv,
		Progress: a.progress,
	}
	if f.dryRun {
		collect.DryRun(ctx, a.stdout, pairs, options)
		return nil
	}
	var outcomes []collect.Outcome
	isOneOfSeveral := len(pairs) > 1 || len(pairs[0].Tunings) > 0
	printer := cardPrinter{app: a, asJSON: f.asJSON, cards: []card.Card{}}
	err = collect.Run(ctx, pairs, options, func(outcome collect.Outcome) {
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

func (a app) printList(pairs []collect.Listed, asJSON bool) error {
	if asJSON {
		return a.printJSON(pairs)
	}
	for _, listed := range pairs {
		fmt.Fprintln(a.stdout, terminal.Clean(listed.Pair))
	}
	return nil
}

// A cardPrinter prints each run as it ends or, as JSON, all of them at the end.
type cardPrinter struct {
	app
	asJSON bool
	cards  []card.Card
}

func (p *cardPrinter) printRun(dir string) error {
	if dir == "" {
		return nil
	}
	stored, err := results.Read(dir)
	if err != nil {
		return err
	}
	c := card.New(stored, card.Terms{})
	p.cards = append(p.cards, c)
	p.progress.Clear()
	if !p.asJSON {
		err = terminal.Card(p.stdout, c)
	}
	p.progress.Line("Stored in %s", dir)
	return err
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
			err = errors.Join(err, terminal.Tuned(out, *outcome.Tuned))
		}
	}
	return err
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
