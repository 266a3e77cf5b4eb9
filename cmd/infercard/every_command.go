package main

import (
	"cmp"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"infercard/collect"
	"infercard/internal/plan"
	"infercard/internal/redact"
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

// planSecrets knows the keys of the plan that a command's flags name, or else of the default one.
func planSecrets(flags *pflag.FlagSet, getenv func(string) string) redact.Redactor {
	config, _ := flags.GetString("config") // empty for a command without the flag
	keyEnv, _ := flags.GetString("key-env")
	return collect.RedactorOfFile(cmp.Or(config, plan.DefaultPath), getenv).WithKeys(getenv(keyEnv))
}

// A redactedWriter hides the keys in each write.
type redactedWriter struct {
	out     io.Writer
	secrets *redact.Redactor
}

func (w redactedWriter) Write(data []byte) (int, error) {
	if _, err := io.WriteString(w.out, w.secrets.RealKeys(string(data))); err != nil {
		return 0, err
	}
	return len(data), nil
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
