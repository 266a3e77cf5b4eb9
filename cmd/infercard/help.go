package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A group is some commands, or some flags, that serve one purpose.
type group struct{ title, names string }

func (g group) holds(name string) bool { return slices.Contains(strings.Fields(g.names), name) }

var commandGroups = []group{
	{"Measure:", "init collect submit import simulate"},
	{"Read the results:", "list show predict compare score"},
	{"Publish:", "edit check serve render"},
}

var collectFlagGroups = []group{
	{"What to run", "config pair hardware results credit fresh since dry-run smoke list json help"},
	{"A running server", "url model key-env engine precision label thinking timeout ignore-eos"},
	{"Cost and GPUs", "price token-price budget gpus devices metrics dcgm"},
	{"Workload", "profile endpoint batch pause trace window seed"},
	{"Load", "slo users rates speeds arrivals search thorough repeats start warmup duration requests"},
	{"Accuracy", "task limit samples max-tokens temperature concurrency datasets"},
}

func groupCommands(root *cobra.Command) {
	for _, g := range commandGroups {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title})
		for _, command := range root.Commands() {
			if g.holds(command.Name()) {
				command.GroupID = g.title
			}
		}
	}
}

// groupedUsage puts the examples first, and the flags under their purposes.
func groupedUsage(groups []group) func(*cobra.Command) error {
	return func(command *cobra.Command) error {
		showSwitchesPlainly(command)
		out := command.OutOrStderr()
		fmt.Fprintf(out, "Examples:\n%s\n", command.Example)
		for _, g := range groups {
			flags := pflag.NewFlagSet(g.title, pflag.ContinueOnError)
			flags.SortFlags = false
			for name := range strings.FieldsSeq(g.names) {
				flags.AddFlag(command.Flags().Lookup(name))
			}
			fmt.Fprintf(out, "\n%s:\n%s", g.title, flags.FlagUsages())
		}
		return nil
	}
}

// A plainSwitch lacks the method IsBoolFlag, for which pflag's help adds "[=true|false]" to a name.
type plainSwitch struct{ pflag.Value }

func showSwitchesPlainly(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "bool" {
			flag.Value = plainSwitch{flag.Value}
		}
	})
}

// listSwitchesPlainly applies to the help of every command under root.
func listSwitchesPlainly(root *cobra.Command) {
	printUsage := root.UsageFunc()
	root.SetUsageFunc(func(command *cobra.Command) error {
		showSwitchesPlainly(command)
		return printUsage(command)
	})
}

// nextSteps are by command, or by a command and the flag that changes what it does.
var nextSteps = map[string]string{
	"init":              "put your models and hardware in infercard.toml, and try `infercard collect --dry-run`",
	"collect":           "`infercard render` builds the site, and `infercard compare A B` sets two runs side by side",
	"collect --dry-run": "--smoke in its place tries every pair once; with neither, it measures",
	"collect --smoke":   "leave out --smoke to measure",
	"submit":            "`infercard list` shows the runs that have come in",
	"submit --dry-run":  "leave out --dry-run to send the jobs",
	"import":            "`infercard list` shows the runs, and `infercard render` builds the site",
	"list":              "`infercard show RUN` prints a run's card",
	"show":              "`infercard compare A B` sets it against another run",
	"predict":           "`infercard collect` with the same flags measures it",
	"compare":           "for two runs, --questions lost lists what B got wrong, and --fail-if-worse 5% makes a gate",
	"score":             "for a stored run, `infercard show RUN --wrong` lists what was not right",
	"edit":              "`infercard render` brings the site up to date",
	"check":             "`infercard render` builds the site",
	"render":            "open that file, or copy its folder to any static host",
}

// flagsForPrograms ask for output that no person reads as it comes.
var flagsForPrograms = []string{"json", "list", "format", "fail-if-worse", "questions"}

// sayNextStep goes with the progress, so that it never enters a command's output.
func (a app) sayNextStep(command *cobra.Command, _ []string) {
	step := nextSteps[command.Name()]
	command.Flags().Visit(func(flag *pflag.Flag) {
		if ofFlag, has := nextSteps[command.Name()+" --"+flag.Name]; has {
			step = ofFlag
		}
	})
	if step != "" && !slices.ContainsFunc(flagsForPrograms, command.Flags().Changed) {
		a.progress.Line("Next: %s.", step)
	}
}
