package main

import (
	"github.com/spf13/cobra"

	"infercard/internal/badinput"
	"infercard/internal/terminal"
)

const showExamples = `  infercard show qwen3-8b-fp8-h100
  infercard show qwen3-8b-fp8-h100 --format markdown >> README.md
  infercard show qwen3-8b-fp8-h100 --task gsm8k --wrong
  infercard show --json content/results/20260924T125045Z_qwen3-8b-bf16-h100_k3vq7a`

type showFlags struct {
	project
	questionFlags
	formatFlags
	wrong bool
}

func (a app) showCommand() *cobra.Command {
	var f showFlags
	command := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run's card",
		Long: "Print a run's card. RUN is a folder, an id, a pair's name, or a part of only one id.\n" +
			"Where a name fits several runs, add @latest or @previous.\n" +
			"As on the site, the plan's SLO and prices win over those that it was measured under.",
		Example: showExamples,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if f.wrong && f.wantsMarkdown() {
				return badinput.Errorf("--wrong lists questions as text or JSON; leave out --format markdown")
			}
			if f.wrong {
				return a.showWrong(command.Context(), f, args[0])
			}
			if f.task != "" {
				return badinput.Errorf("--task picks the questions that --wrong lists; add --wrong")
			}
			c, err := f.readCard(args[0])
			if err != nil {
				return err
			}
			return printInFormat(a, f.formatFlags, c.WithMachine(), terminal.Card, terminal.CardMarkdown)
		},
	}
	f.addFlags(command)
	f.addQuestionFlags(command)
	command.Flags().BoolVar(&f.wrong, "wrong", false, "list the questions that were not right, with their replies")
	f.addFormatFlags(command)
	return command
}
