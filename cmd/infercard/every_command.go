package main

import (
	"io"
	"time"

	"github.com/spf13/cobra"
)

// tidyingTime is how long a command has to end by itself after a signal.
const tidyingTime = 2 * time.Second

// endOnSignal makes a command obey a signal even in work that cannot be cancelled, such as a read that blocks.
func endOnSignal(command *cobra.Command) {
	work := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		ended := make(chan error, 1)
		go func() { ended <- work(command, args) }()
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
		}
		select {
		case err := <-ended:
			return err
		case <-time.After(tidyingTime):
			return ctx.Err()
		}
	}
}

// A checkedWriter keeps its first error, so that no command need check what it prints.
type checkedWriter struct {
	out     io.Writer
	failure chan error
}

func newCheckedWriter(out io.Writer) checkedWriter {
	return checkedWriter{out: out, failure: make(chan error, 1)}
}

func (w checkedWriter) Write(data []byte) (int, error) {
	written, err := w.out.Write(data)
	if err != nil {
		select {
		case w.failure <- err:
		default: // an earlier one is kept
		}
	}
	return written, err
}

// takeError returns the first error, if there was one.
func (w checkedWriter) takeError() error {
	select {
	case err := <-w.failure:
		return err
	default:
		return nil
	}
}
