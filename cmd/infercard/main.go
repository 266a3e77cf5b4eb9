// Command infercard measures how fast, how cheaply and how accurately a model
// runs on given hardware, and publishes the results as a static leaderboard.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"infercard/collect"
	"infercard/internal/badinput"
	"infercard/internal/redact"
	"infercard/internal/terminal"
)

// Exit codes. A missed SLO is a result, and exits with exitDone.
const (
	exitDone        = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitWorse       = 3
	exitInterrupted = 130
)

// version is set by the linker.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr, os.Getenv))
}

// An app is what every command is given.
type app struct {
	stdout, stderr io.Writer
	getenv         func(string) string
	progress       *terminal.Progress
	// secrets knows every key of the plan and of this machine. All that is printed goes through it.
	secrets *redact.Redactor
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer, getenv func(string) string) int {
	secrets := new(redact.New("", getenv(collect.DefaultKeyEnv)))
	progress := terminal.NewProgress(stderr, getenv)
	stderr = redactedWriter{stderr, secrets}
	output := newCheckedWriter(redactedWriter{stdout, secrets})
	a := app{stdout: output, stderr: stderr, getenv: getenv, progress: progress.Through(stderr), secrets: secrets}
	root := a.rootCommand()
	usageOK := false // stays false where cobra refuses the command, its flags or its arguments
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		usageOK = err == nil
		*secrets = planSecrets(command.Flags(), getenv)
		return err
	}
	root.SetArgs(args)
	root.SetOut(output)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	a.progress.Clear()
	if outputErr := output.takeError(); outputErr != nil {
		usageOK = true // help and the version are printed without a check of the usage
		if !errors.Is(err, outputErr) {
			err = errors.Join(err, outputErr)
		}
	}
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "infercard: interrupted. Finished work is kept; run the same command to go on.")
		return exitInterrupted
	case isDiskFull(err):
		const remedy = "Make room on the disk, then run the same command. Finished work is kept."
		err = fmt.Errorf("%w\n%s", err, remedy)
	case !usageOK:
		err = badinput.Errorf("%w\nSee `%s --help`.", err, command.CommandPath())
	}
	fmt.Fprintln(stderr, "infercard:", terminal.CleanLines(err.Error()))
	if errors.Is(err, errWorse) {
		return exitWorse
	}
	if badinput.Is(err) {
		return exitBadInput
	}
	return exitFailed
}

func (a app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "infercard",
		Short:             "Benchmark LLM serving, and publish the results as a static leaderboard",
		Example:           "  infercard collect --url http://localhost:8000\n  infercard render",
		Version:           toolVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPostRun: a.sayNextStep,
	}
	root.AddCommand(
		a.initCommand(),
		a.listCommand(),
		a.showCommand(),
		a.predictCommand(),
		a.editCommand(),
		a.compareCommand(),
		a.scoreCommand(),
		a.renderCommand(),
		a.serveCommand(),
		a.importCommand(),
		a.checkCommand(),
		a.submitCommand(),
		a.simulateCommand(),
	)
	for _, command := range root.Commands() {
		endOnSignal(command)
	}
	root.AddCommand(a.collectCommand()) // after a signal, it takes the time to save its work and stop its server
	groupCommands(root)
	listSwitchesPlainly(root)
	return root
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// toolVersion is the linker's version, or else the module's.
func toolVersion() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "devel"
	}
	return info.Main.Version
}

// cache is the folder for downloads, fitted models and the records of launched servers.
func (a app) cache() string {
	if dir := a.getenv("INFERCARD_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil { // a batch job may have no home
		return filepath.Join(os.TempDir(), fmt.Sprint("infercard-", os.Getuid()))
	}
	return filepath.Join(dir, "infercard")
}

func (a app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
