package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
	"infercard/internal/compare"
	"infercard/internal/terminal"
)

const compareHelp = "" +
	"Say which of two runs is ahead on capacity, speed, cost and accuracy, and in which settings they differ.\n" +
	"More runs are ranked side by side, in each workload and task that some of them share.\n" +
	"Runs are named as for show, and judged by the plan's prices and SLO, as on the site.\n" +
	"With --fail-if-worse it exits 3 if B is worse, and 2 if B cannot be judged.\n" +
	"NAME@previous then stands for the last run that passed, or was accepted with edit."

const compareExamples = `  infercard compare qwen3-8b-bf16-h100 qwen3-8b-fp8-h100
  infercard compare qwen3-8b-bf16-h100 qwen3-8b-fp8-h100 --questions lost
  infercard compare qwen3-8b-fp8-l40s qwen3-8b-fp8-h100 qwen3-8b-fp8-h200
  infercard compare nightly@previous nightly@latest --fail-if-worse 5% --format markdown`

// errWorse has an exit code of its own.
var errWorse = errors.New("run B is worse than run A")

type compareFlags struct {
	project
	questionFlags
	formatFlags
	tolerance, questions string
}

func (a app) compareCommand() *cobra.Command {
	var f compareFlags
	command := &cobra.Command{
		Use:     "compare A B [RUN...]",
		Short:   "Set runs side by side, or gate a release",
		Long:    compareHelp,
		Example: compareExamples,
		Args:    cobra.RangeArgs(2, compare.MostRuns),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("fail-if-worse") && f.tolerance == "" { // as from a variable that is not set
				return errTolerance
			}
			if len(args) > 2 && (f.tolerance != "" || command.Flags().Changed("questions")) {
				const needsTwo = "--fail-if-worse and --questions set B against A; give two runs, not %d"
				return badinput.Errorf(needsTwo, len(args))
			}
			if command.Flags().Changed("questions") {
				return a.compareQuestions(command.Context(), f, args[0], args[1])
			}
			if f.task != "" {
				return badinput.Errorf("--task picks the questions that --questions lists; add --questions lost")
			}
			if f.tolerance != "" {
				return a.gate(f, args[0], args[1])
			}
			return a.compare(f, args)
		},
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.tolerance, "fail-if-worse", "", "exit 3 if B is worse by more than this `SHARE` and the noise")
	f.addFormatFlags(command)
	flags.StringVar(&f.questions, "questions", "", "list the questions that B has `lost`, or gained, with the replies")
	f.addQuestionFlags(command)
	command.MarkFlagsMutuallyExclusive("questions", "fail-if-worse")
	return command
}

func (a app) compare(f compareFlags, names []string) error {
	var runs []compare.Run
	var errs []error
	for _, name := range names {
		stored, err := f.readRun(name)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		c, err := f.cardOf(stored)
		if err != nil {
			return err
		}
		runs = append(runs, compare.NewRun(c.Judged))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if len(runs) == 2 {
		return a.printComparison(f, compare.Runs(runs[0], runs[1]))
	}
	return printInFormat(a, f.formatFlags, compare.Several(runs), terminal.SideBySide, terminal.SideBySideMarkdown)
}

func (a app) printComparison(f compareFlags, comparison compare.Comparison) error {
	return printInFormat(a, f.formatFlags, comparison, terminal.Comparison, terminal.ComparisonMarkdown)
}

var errTolerance = badinput.Errorf("--fail-if-worse needs a percentage with its sign, such as 5%%")

// parseTolerance wants the sign, since 0.5 could be a half or half a percent.
func parseTolerance(text string) (share float64, err error) {
	number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	inRange := percent >= 0 && percent < 1e6
	if err != nil || !inRange || !hasSign && percent != 0 {
		return 0, errTolerance
	}
	return percent / 100, nil
}
