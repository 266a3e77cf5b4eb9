package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"infercard/internal/badinput"
)

// formatFlags are --format, and --json, which is short for one of its values.
type formatFlags struct {
	format string
	asJSON bool
}

func (f *formatFlags) addFormatFlags(command *cobra.Command) {
	command.Flags().StringVar(&f.format, "format", "text", "the output's `FORM`: text, markdown or json")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("format", "json")
	command.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains([]string{"text", "markdown", "json"}, f.format) {
			return badinput.Errorf("--format is %q; give text, markdown or json", f.format)
		}
		return nil
	}
}

func (f formatFlags) wantsJSON() bool { return f.asJSON || f.format == "json" }

func (f formatFlags) wantsMarkdown() bool { return f.format == "markdown" }

func printInFormat[R any](a app, f formatFlags, report R, text, markdown func(io.Writer, R) error) error {
	switch {
	case f.wantsJSON():
		return a.printJSON(report)
	case f.wantsMarkdown():
		return markdown(a.stdout, report)
	}
	return text(a.stdout, report)
}
