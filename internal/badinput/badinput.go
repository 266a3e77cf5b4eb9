// Package badinput marks the errors that the user must mend, as opposed to a
// run that failed. The two have different exit codes.
package badinput

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Errorf formats an error and marks it as bad input.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Mark marks err, which may be nil, as bad input.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Is reports whether err is, or wraps, bad input.
func Is(err error) bool { return errors.As(err, new(marked)) }

// Suggest gives the remedy for an unknown name: the nearest known one, or else all of them.
func Suggest(name string, known []string) string {
	if len(known) == 0 {
		return "none is defined"
	}
	known = slices.Sorted(slices.Values(known))
	name = strings.ToLower(name)
	distance := func(s string) int { return levenshtein.ComputeDistance(name, strings.ToLower(s)) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	length := utf8.RuneCountInString(name)
	allowedEdits := max(2, length/3)
	// A name that needs every letter changed is not a misspelling.
	if edits := distance(nearest); edits <= allowedEdits && edits < length {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of: " + strings.Join(known, ", ")
}
