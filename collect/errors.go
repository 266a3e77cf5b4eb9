package collect

import (
	"context"
	"errors"
	"fmt"

	"infercard/internal/redact"
)

var errServerDied = errors.New("the server died")

// A fatalError ends the pair. Any other ends only its profile or task.
type fatalError struct{ error }

func (f fatalError) Unwrap() error { return f.error }

func isFatal(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.As(err, new(fatalError))
}

// A tooLongError says that a profile's requests do not fit the server's context.
type tooLongError struct{ error }

func isTooLong(err error) bool { return errors.As(err, new(tooLongError)) }

// A redactedError hides the key, which a server may quote in its own message.
type redactedError struct {
	error
	redactor redact.Redactor
}

func (r redactedError) Error() string { return r.redactor.Keys(r.error.Error()) }

func (r redactedError) Unwrap() error { return r.error }

func prefixed(name string, err error) error {
	if err == nil || name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
