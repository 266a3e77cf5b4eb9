package judge

import (
	"fmt"
	"maps"
	"slices"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// The flags of a measured run that check cannot confirm.
const (
	LevelsUnverified  = "levels unverified"
	GradingUnverified = "grading unverified"
)

// Unverified is what cannot be recomputed from a run's own files.
type Unverified struct {
	Levels bool
	// Grading gives the reason, by task.
	Grading map[string]string
}

func unverifiedOf(stored results.Stored) Unverified {
	if stored.Run.Source != results.Measured { // its source is its mark
		return Unverified{}
	}
	hasUnknownMethod := func(l results.Level) bool { return !summary.KnowsMethod(l.MethodVersion) }
	return Unverified{Levels: slices.ContainsFunc(stored.Levels, hasUnknownMethod), Grading: stored.Unverifiable}
}

// HasTask reports whether the task's grading is unverified.
func (u Unverified) HasTask(task string) bool { return u.Grading[task] != "" }

func (u Unverified) flags() (flags []string) {
	if u.Levels {
		flags = append(flags, LevelsUnverified)
	}
	if len(u.Grading) > 0 {
		flags = append(flags, GradingUnverified)
	}
	return flags
}

func (u Unverified) notices() (notices []string) {
	if u.Levels {
		notices = append(notices, "Unverified: its levels, whose measuring rules this build does not know.")
	}
	for _, task := range slices.Sorted(maps.Keys(u.Grading)) {
		notices = append(notices, fmt.Sprintf("Unverified: the grading of %s, %s.", task, u.Grading[task]))
	}
	return notices
}
