package main

import (
	"github.com/spf13/cobra"

	"infercard/internal/terminal"
)

const showExamples = `  infercard show qwen3-8b-fp8-h100
  infercard show --json content/results/20260924T125045Z_qwen3-8b-bf16-h100_k3vq7a`

func (a app) showCommand() *cobra.Command {
	var p project
	var asJSON bool
	command := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run's card",
		Long: "Print a run's card. RUN is a folder, an id, a pair's name, or a part of only one id.\n" +
			"Where a name fits several runs, add @latest or @previous.\n" +
			"It is judged by the SLO and price that it was measured under, or by those of the plan that -c names.",
		Example: showExamples,
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			c, err := p.readCard(args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(c)
			}
			return terminal.Card(a.stdout, c)
		},
	}
	p.addFlags(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
