package results

import (
	"errors"
	"os"
	"slices"

	"infercard/internal/badinput"
)

// An Edit records one change to a column of run.parquet.
type Edit struct {
	At     string `json:"at"`
	Column string `json:"column"`
	From   string `json:"from"`
	To     string `json:"to"`
}

// WasEdited reports whether a user has set the column.
func (r Run) WasEdited(column string) bool {
	return slices.ContainsFunc(r.Edits, func(e Edit) bool { return e.Column == column })
}

// BeforeEdits gives a column as the run first stored it, if a user has set it since.
func (r Run) BeforeEdits(column string) (text string, wasEdited bool) {
	for _, edit := range r.Edits {
		if edit.Column == column {
			return edit.From, true
		}
	}
	return "", false
}

// Amend changes a run's own row, and no other file.
func Amend(dir string, change func(*Run)) (err error) {
	journal, err := lockJournal(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.abandon()) }()
	if info, err := os.Stat(journal.file.Name()); err == nil && info.Size() > 0 {
		return badinput.Errorf("%s: its collect was killed; run that again first, so that its work is saved", dir)
	}
	stored, err := Read(dir)
	if err != nil {
		return err
	}
	change(&stored.Run)
	return (&Store{Stored: stored}).writeRun()
}
