// Package review sums up what a set of runs would change in the results that it is to join.
package review

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"infercard/internal/check"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// A Side is the results before the change, or after it.
type Side struct {
	Dirs []string
	// Terms are its plan's, as render has them.
	Terms func(results.Run) judge.Terms
	// Credit is what its plan gives to new runs.
	Credit string
}

// A Change is what is proposed, and what it is to join.
type Change struct {
	Base, Proposed Side
	// OnlyAdds is true where the proposed runs were named, so that one which is not among them stays.
	OnlyAdds bool
	Check    func(dir string) check.Report
}

// A Review is all that a change would do.
type Review struct {
	Answer       string         `json:"answer"`
	Existing     []ExistingRun  `json:"existing_runs"`
	Checks       []check.Report `json:"checks"`
	New          []NewRun       `json:"new_runs"`
	Terms        []string       `json:"terms"`
	Rows         []Row          `json:"rows"`
	Replications []Replication  `json:"replications"`
	// Unverified is what could not be told of the change as a whole. Each check lists that of its run.
	Unverified []string `json:"unverified"`
}

// Objection is nil unless the change takes from others what no check can show that they agreed to.
func (r Review) Objection() error {
	const remedy = "undo that or, if you own the site and agree, merge all the same"
	if len(r.Existing) > 0 {
		return fmt.Errorf("this changes or removes %s; %s", figure.Plural(len(r.Existing), "existing run"), remedy)
	}
	if taken := count(r.Rows, Row.goesToAnotherContributor); taken > 0 {
		const earlier = "this gives %s to another contributor, whose run is older; measure or import it again"
		return fmt.Errorf(earlier, figure.Plural(taken, "row"))
	}
	return nil
}

// MarshalJSON writes every key.
func (r Review) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

// An ExistingRun is one of the base that the change alters or removes.
type ExistingRun struct {
	RunID   string `json:"run_id"`
	Credit  string `json:"credit"`
	Removed bool   `json:"removed"`
	// Files says what became of each file that differs.
	Files []string `json:"files"`
}

// MarshalJSON writes every key.
func (r ExistingRun) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

// A NewRun is one that the base lacks.
type NewRun struct {
	RunID  string `json:"run_id"`
	Setup  string `json:"setup"`
	Credit string `json:"credit"`
	// KnownCredit is true where a run of the base has that credit.
	KnownCredit bool `json:"known_credit"`
	// Ranked is false for a run that is hidden, retracted or unreadable.
	Ranked bool `json:"ranked"`
	// Readable is false where not even its credit is known.
	Readable bool `json:"readable"`
}

// MarshalJSON writes every key.
func (r NewRun) MarshalJSON() ([]byte, error) { return results.MarshalRow(r), nil }

// Of reviews a change. It checks only the runs that are new, changed or named.
// unknown is what the caller could not tell.
func Of(ctx context.Context, change Change, unknown ...string) (Review, error) {
	r := reviewer{Change: change, credits: map[string]bool{}, touched: map[string]bool{}, terms: map[string]int{}}
	r.Unverified = unknown
	base, proposed := byName(change.Base.Dirs), byName(change.Proposed.Dirs)
	for _, name := range slices.Sorted(maps.Keys(base)) {
		if ctx.Err() != nil {
			return Review{}, ctx.Err()
		}
		r.addExisting(name, base[name], proposed[name])
		delete(proposed, name)
	}
	for _, name := range slices.Sorted(maps.Keys(proposed)) {
		if ctx.Err() != nil {
			return Review{}, ctx.Err()
		}
		r.addNew(name, proposed[name])
	}
	r.listTerms()
	r.compareTables()
	r.Answer = r.answer()
	return r.Review, ctx.Err()
}

func byName(dirs []string) map[string]string {
	named := map[string]string{}
	for _, dir := range dirs {
		named[nameOf(dir)] = dir
	}
	return named
}

// nameOf is a run's id as its folder gives it, which even a damaged run has.
func nameOf(dir string) string {
	absolute, _ := filepath.Abs(dir) // without a working folder, nothing could have been read
	return filepath.Base(absolute)
}
