package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/figure"
	"infercard/internal/importer"
	"infercard/internal/results"
	"infercard/internal/terminal"
)

type importFlags struct {
	project
	importer.Options
	join string
}

const importHelp = "" +
	"Read results of vllm bench serve (saved or printed), SGLang's bench_serving, inference-perf, genai-bench,\n" +
	"GuideLLM, AIPerf and lm-eval, and CSV files with the columns of run, levels or scores.\n" +
	"A sweep's files become one run, and each run's folder is printed. Flags win over the files."

const importExamples = `  infercard import sweep/ --hardware h100 --gpus 1 --price 6.57 --credit 'Our lab, CC BY 4.0'
  infercard import results_2026-01-21.json --join qwen3-8b-fp8-h100`

func (a app) importCommand() *cobra.Command {
	var f importFlags
	var gpus int
	var price float64
	command := &cobra.Command{
		Use:     "import PATH...",
		Short:   "Turn other tools' result files into a run",
		Long:    importHelp,
		Example: importExamples,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			f.Run.Credit = strings.TrimSpace(f.Run.Credit) // as collect does, so that both are one contributor's
			if command.Flags().Changed("gpus") {
				f.Run.GPUCount = &gpus
			}
			if command.Flags().Changed("price") {
				f.Run.PricePerHour = &price
			}
			return a.importRuns(f, paths)
		},
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&f.Run.Model, "model", "", "the model's `NAME`")
	flags.StringVar(&f.Run.Precision, "precision", "", "the weights' `FORMAT`, such as bf16 or fp8")
	flags.StringVar(&f.Run.Hardware, "hardware", "", "the hardware's `NAME`")
	flags.IntVar(&gpus, "gpus", 0, "how many GPUs the server had")
	flags.StringVar(&f.Run.Engine, "engine", "", "the serving engine's `NAME`")
	flags.Float64Var(&price, "price", 0, "the hardware's price, in `USD` an hour")
	flags.StringVar(&f.Profile, "profile", "", "the workload's `NAME`; one such as chat-128-128 gives its lengths too")
	flags.StringVar(&f.Start, "start", "", "`HOW` the users started: steady or burst")
	flags.StringVar(&f.Run.SLO, "slo", "", "the `LIMITS` to judge by, such as ttft_p99=2s,tpot_p50=50ms")
	flags.StringVar(&f.Run.Credit, "credit", "", "`TEXT` that says who measured it, and under which licence")
	flags.StringVar(&f.join, "join", "", "take the setup of this `RUN`, and so share its row of the leaderboard")
	for _, setupFlag := range []string{"model", "precision", "hardware", "gpus", "engine"} {
		command.MarkFlagsMutuallyExclusive("join", setupFlag)
	}
	return command
}

func (a app) importRuns(f importFlags, paths []string) error {
	if f.Start != "" && f.Start != results.Steady && f.Start != results.Burst {
		return badinput.Errorf("--start is %q; write steady or burst", f.Start)
	}
	p, err := f.optionalPlan()
	if err != nil {
		return err
	}
	if f.join != "" {
		joined, err := f.readRun(f.join)
		if err != nil {
			return err
		}
		f.Join = &joined.Run.Setup
		f.Run.Publish = joined.Run.Publish
	}
	runs, notes, err := importer.Read(paths, f.Options)
	for _, note := range notes {
		fmt.Fprintln(a.stderr, terminal.CleanLines(note))
	}
	if err != nil {
		return err
	}
	for _, run := range runs {
		if run.Run.Credit != "" { // its own date, if it has one, does not say which contributor was first
			run.Run.ImportedAt = time.Now().UTC().Format(results.TimeLayout)
		}
		dir, written, err := results.Publish(f.resultsDir(p), run)
		if err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, terminal.CleanLines(importSummary(run, written)))
		fmt.Fprintln(a.stdout, dir)
	}
	return nil
}

func importSummary(s results.Stored, written bool) string {
	outcome := "Already imported"
	if written {
		outcome = "Imported"
	}
	counts := fmt.Sprintf("levels: %d, scores: %d", len(s.Levels), len(s.Scores))
	setup := figure.Join(" on ", s.Run.Model, card.Heading(s.Run, engine.About(s.Run)).Hardware())
	return fmt.Sprintf("%s: %s, from %s (%s)", outcome, setup, s.Run.Tool, counts)
}
