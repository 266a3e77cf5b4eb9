package plan

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/slo"
)

// A reader turns a TOML value, or a flag's text, into a setting.
type reader[T any] func(value any) (T, error)

type table = map[string]any

func wrong(value any, want string) error {
	return fmt.Errorf("is %s; give %s", shown(value), want)
}

func shown(value any) string {
	switch value := value.(type) {
	case string:
		return strconv.Quote(value)
	case table:
		return "a table"
	case []any, []table:
		return "a list"
	}
	return fmt.Sprint(value)
}

func text(value any) (string, error) {
	if s, ok := value.(string); ok && strings.TrimSpace(s) != "" {
		return strings.TrimSpace(s), nil
	}
	return "", wrong(value, "some text in quotes")
}

func lowerText(value any) (string, error) {
	s, err := text(value)
	return strings.ToLower(s), err
}

// word is text that keeps its spaces, or a number written as text.
func word(value any) (string, error) {
	switch value.(type) {
	case string, int64, float64:
		return engine.FormatValue(value), nil
	}
	return "", wrong(value, "some text in quotes")
}

func boolean(value any) (bool, error) {
	if b, ok := value.(bool); ok {
		return b, nil
	}
	return false, wrong(value, "true or false, without quotes")
}

func number(value any) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(engine.FormatValue(value)), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

func whole(least, most int) reader[int] {
	return func(value any) (int, error) {
		n, isNumber := number(value)
		inRange := n >= float64(least) && n <= float64(most)
		if isNumber && inRange && n == math.Trunc(n) {
			return int(n), nil
		}
		return 0, wrong(value, fmt.Sprintf("a whole number from %d to %d", least, most))
	}
}

func positive(value any) (float64, error) {
	if n, ok := number(value); ok && n > 0 {
		return n, nil
	}
	return 0, wrong(value, "a number above 0, such as 2.5")
}

func duration(least time.Duration) reader[time.Duration] {
	return func(value any) (time.Duration, error) {
		unspaced := strings.ReplaceAll(engine.FormatValue(value), " ", "")
		d, err := time.ParseDuration(strings.ToLower(unspaced))
		if err != nil || d < least {
			return 0, wrong(value, fmt.Sprintf(`a time of %v or more with its unit, such as "30s" or "2m"`, least))
		}
		return d, nil
	}
}

func date(value any) (string, error) {
	if day, ok := value.(time.Time); ok {
		return day.Format(time.DateOnly), nil
	}
	day := engine.FormatValue(value)
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return "", wrong(value, "a date such as 2026-09-24")
	}
	return day, nil
}

func oneOf(choices ...string) reader[string] {
	return func(value any) (string, error) {
		choice, err := lowerText(value)
		if err == nil && !slices.Contains(choices, choice) {
			err = fmt.Errorf("is %q; %s", choice, badinput.Suggest(choice, choices))
		}
		return choice, err
	}
}

func pointerTo[T any](read reader[T]) reader[*T] {
	return func(value any) (*T, error) {
		v, err := read(value)
		return &v, err
	}
}

// listOf takes one value as a list of one. The result is never nil.
func listOf[T any](read reader[T]) reader[[]T] {
	return func(value any) ([]T, error) {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		list := []T{}
		var errs []error
		for _, item := range items {
			if v, err := read(item); err != nil {
				errs = append(errs, err)
			} else {
				list = append(list, v)
			}
		}
		return list, errors.Join(errs...)
	}
}

// setOf is listOf without repeats.
func setOf[T comparable](read reader[T]) reader[[]T] {
	return func(value any) ([]T, error) {
		list, err := listOf(read)(value)
		seen := map[T]bool{}
		set := []T{}
		for _, v := range list {
			if !seen[v] {
				seen[v] = true
				set = append(set, v)
			}
		}
		return set, err
	}
}

func tableOf[T any](read reader[T]) reader[map[string]T] {
	return func(value any) (map[string]T, error) {
		entries, ok := value.(table)
		if !ok {
			return nil, wrong(value, "a table, such as { name = value }")
		}
		values := map[string]T{}
		var errs []error
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			v, err := read(entries[name])
			values[name] = v
			if err != nil {
				errs = append(errs, fmt.Errorf("%s %w", name, err))
			}
		}
		return values, errors.Join(errs...)
	}
}

func anything(value any) (any, error) { return value, nil }

func limits(value any) (slo.SLO, error) {
	read, err := anyLimits(value)
	if err == nil && len(read.Of("")) < len(read) {
		return nil, errors.New("has a limit for a class; give that as slo in the class's own [profile] table")
	}
	return read, err
}

func anyLimits(value any) (slo.SLO, error) {
	if written, ok := value.(string); ok {
		return slo.Parse(written)
	}
	entries, ok := value.(table)
	if !ok || len(entries) == 0 {
		return nil, wrong(value, `limits such as { ttft_p99 = "2s", itl_p50 = "50ms" }`)
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		parts = append(parts, name+"="+engine.FormatValue(entries[name]))
	}
	return slo.Parse(strings.Join(parts, ","))
}
