package review

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"infercard/internal/board"
	"infercard/internal/card"
	"infercard/internal/figure"
	"infercard/internal/judge"
	"infercard/internal/results"
)

// A reviewer is a Review in the making.
type reviewer struct {
	Change
	Review
	// before and after are the runs that each site publishes.
	before, after []*board.Digest
	// credits are those of the base, and touched has the ids of the runs that are new or changed.
	credits, touched map[string]bool
	// terms counts the runs that each difference between the plans bears on.
	terms map[string]int
}

// addExisting takes a run of the base. Its proposed folder is empty where there is none.
func (r *reviewer) addExisting(name, baseDir, proposedDir string) {
	old, err := read(baseDir)
	r.credits[old.Run.Credit] = true
	if err != nil {
		r.Unverified = append(r.Unverified, fmt.Sprintf("ranks leave out a run of the base: %v", err))
	} else {
		r.before = r.Base.appendPublished(r.before, old)
	}
	existing := ExistingRun{RunID: name, Credit: old.Run.Credit, Removed: proposedDir == "" && !r.OnlyAdds}
	if proposedDir != "" {
		existing.Files = changedFiles(baseDir, proposedDir)
	}
	switch {
	case existing.Removed:
		r.Existing = append(r.Existing, existing)
	case len(existing.Files) > 0:
		r.Existing = append(r.Existing, existing)
		r.addTouched(proposedDir)
	case r.OnlyAdds && proposedDir != "":
		r.addTouched(proposedDir)
	case err == nil:
		r.addProposed(old)
	}
}

func (r *reviewer) addNew(name, dir string) {
	publishedSoFar := len(r.after)
	run := r.addTouched(dir)
	r.New = append(r.New, NewRun{
		RunID:       name,
		Setup:       setupName(run),
		Credit:      run.Credit,
		KnownCredit: run.Credit != "" && r.credits[run.Credit],
		Ranked:      len(board.Ranked(r.after[publishedSoFar:])) > 0,
		Readable:    run.RunID != "",
	})
}

// addTouched checks a run, and ranks it even if it fails, as render would. It is zero if it cannot be read.
func (r *reviewer) addTouched(dir string) results.Run {
	r.Checks = append(r.Checks, r.Check(dir))
	stored, err := read(dir)
	if err == nil { // or else the check has said why not
		r.touched[stored.Run.RunID] = true
		r.addProposed(stored)
	}
	return stored.Run
}

// addProposed ranks a run that the results will hold, and notes where the two plans treat it differently.
func (r *reviewer) addProposed(stored results.Stored) {
	r.after = r.Proposed.appendPublished(r.after, stored)
	run := stored.Run
	before, after := r.Base.Terms(run), r.Proposed.Terms(run)
	switch was, will := before.Hides(run), after.Hides(run); {
	case will && !was:
		r.terms["taken off the site"]++
	case was && !will:
		r.terms["put on the site"]++
	}
	if reflect.DeepEqual(before, after) {
		return
	}
	for _, difference := range r.Proposed.judged(stored).TermsUnlike(r.Base.judged(stored)) {
		r.terms[difference]++
	}
}

func (r *reviewer) listTerms() {
	if r.Base.Credit != r.Proposed.Credit {
		credit := fromTo(creditText(r.Base.Credit), creditText(r.Proposed.Credit))
		r.Terms = append(r.Terms, "the credit of every later run: "+credit)
	}
	for _, difference := range slices.Sorted(maps.Keys(r.terms)) {
		r.Terms = append(r.Terms, figure.Plural(r.terms[difference], "run")+": "+difference)
	}
}

// read leaves a run's checksums to the check.
func read(dir string) (results.Stored, error) {
	run, err := results.ReadRun(dir)
	if err != nil {
		return results.Stored{}, err
	}
	return results.ReadRest(dir, run)
}

// judged is a card without findings, which no rank needs.
func (s Side) judged(stored results.Stored) card.Card {
	return card.Card{Judged: judge.New(stored, s.Terms(stored.Run))}
}

func (s Side) appendPublished(runs []*board.Digest, stored results.Stored) []*board.Digest {
	if s.Terms(stored.Run).Hides(stored.Run) {
		return runs
	}
	return append(runs, board.NewDigest(s.judged(stored)))
}

func setupName(run results.Run) string {
	if run.RunID == "" {
		return ""
	}
	c := card.Card{Judged: judge.Judged{Run: run}}
	return figure.Join(" · ", c.Title(), c.Hardware(), run.Engine, c.Labels())
}
