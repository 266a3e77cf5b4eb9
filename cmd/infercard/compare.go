package main

import (
	"github.com/spf13/cobra"

	"infercard/internal/card"
	"infercard/internal/terminal"
)

const compareHelp = "" +
	"List the settings in which two runs differ, B's figures over A's at each load that they share, and whether\n" +
	"a difference in accuracy is real. It warns when the loads were not alike. Runs are named as for show."

func (a app) compareCommand() *cobra.Command {
	var p project
	var asJSON bool
	command := &cobra.Command{
		Use:     "compare A B",
		Short:   "Set one run against another",
		Long:    compareHelp,
		Example: "  infercard compare qwen3-8b-bf16-h100 qwen3-8b-fp8-h100",
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			first, err := p.readCard(args[0])
			if err != nil {
				return err
			}
			second, err := p.readCard(args[1])
			if err != nil {
				return err
			}
			comparison := card.Compare(first, second)
			if asJSON {
				return a.printJSON(comparison)
			}
			return terminal.Comparison(a.stdout, comparison)
		},
	}
	p.addFlags(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
