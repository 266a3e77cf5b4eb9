// Package resume works out what a pair has left to do from its stored runs. Every command asks here.
package resume

import (
	"cmp"
	"reflect"
	"slices"

	"infercard/collect/internal/search"
	"infercard/evals"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/task"
)

// A Job is a pair, with the questions of those of its tasks that could be read.
type Job struct {
	Pair         plan.Pair
	QuestionSets []*evals.QuestionSet
	// Trial is set where the job is one of a tuner's.
	Trial *search.Trial
}

// A Run is one of a pair's runs on the same server, as a job finds it.
type Run struct{ results.Snapshot }

// A History is what a job can build on.
type History struct {
	// Continued is nil where the job starts a new run.
	Continued *Run
	// Spared runs hold work that the job would replace, so it only reads them.
	Spared []Run
}

// newHistory takes the runs newest first.
func newHistory(j Job, runs []Run) (h History) {
	var open []Run
	for _, run := range runs {
		switch {
		case j.Pair.Name == "" && !run.wouldBeFinishedBy(j): // --url takes nothing from other runs
		case run.ReplacedBy(j) == "":
			open = append(open, run)
		case j.Pair.Name != "":
			h.Spared = append(h.Spared, run)
		}
	}
	if len(open) == 0 {
		return h
	}
	own := slices.IndexFunc(open, func(run Run) bool { return run.wasLeftBy(j) || run.hasFinished(j) })
	if own >= 0 {
		h.Continued = &open[own]
		return h
	}
	furthest := slices.MaxFunc(open, func(a, b Run) int { return cmp.Compare(a.begun(j), b.begun(j)) })
	h.Continued = &furthest
	return h
}

// MeasuredIn returns a run, other than the continued one, whose levels leave nothing of the profile to measure.
func (h History) MeasuredIn(profile plan.Profile) (run Run, found bool) {
	if h.Continued != nil && h.Continued.hasBegun(profile) {
		return run, false
	}
	for _, run := range h.Spared {
		if IsMeasured(profile, run.Stored, nil) {
			return run, true
		}
	}
	return run, false
}

// begun counts the job's profiles that the run has begun, or its tasks if it has none.
// Profiles decide because a run notes them all at its start, so that one begun with --fresh is never behind.
func (r Run) begun(j Job) (n int) {
	for _, profile := range j.Pair.Profiles {
		if r.hasBegun(profile) {
			n++
		}
	}
	if len(j.Pair.Profiles) > 0 {
		return n
	}
	for _, task := range j.Pair.Tasks {
		if len(r.Answers[task.Name]) > 0 {
			n++
		}
	}
	return n
}

func (r Run) hasBegun(profile plan.Profile) bool {
	isNoted := noteOf(profile, r.Run).Status != ""
	return isNoted || slices.ContainsFunc(r.Levels, profile.Note().Covers)
}

// wasLeftBy reports whether the run was broken off, and the job is one that would finish it.
func (r Run) wasLeftBy(j Job) bool {
	return r.Run.Status != results.Complete && r.wouldBeFinishedBy(j)
}

func (r Run) hasFinished(j Job) bool { return j.Left(History{Continued: &r}).IsNothing() }

// Task is what the run holds of a task.
func (r Run) Task(name string) task.Stored {
	return task.Stored{Headline: HeadlineOf(r.Scores, name), Answers: r.Answers[name]}
}

// HeadlineOf is zero where the task has no score.
func HeadlineOf(scores []results.Score, task string) results.Score {
	for _, score := range scores {
		if score.Task == task && score.Headline {
			return score
		}
	}
	return results.Score{}
}

// ReplacedBy names a profile or task of which the job would replace the run's work, or is empty.
func (r Run) ReplacedBy(j Job) string {
	for _, profile := range j.Pair.Profiles {
		if WouldDisplace(profile, r.Stored) && !IsMeasured(profile, r.Stored, nil) {
			return profile.Name
		}
	}
	for _, set := range j.QuestionSets {
		if PlannedTask(j.Pair, set, r.Run).WouldReplace(r.Task(set.Task.Name)) {
			return set.Task.Name
		}
	}
	return ""
}

// wouldBeFinishedBy reports whether the job asks for all that the run has left.
func (r Run) wouldBeFinishedBy(j Job) bool {
	for _, note := range r.Run.Profiles {
		isPlanned := slices.ContainsFunc(j.Pair.Profiles, func(p plan.Profile) bool {
			return describes(note, p) && hasLoadsOf(p, note, r.Levels)
		})
		isLeft := note.Status == results.Unfinished || note.Status == results.Failed
		if isLeft && !isPlanned {
			return false
		}
	}
	for name, answers := range r.Answers {
		headline := HeadlineOf(r.Scores, name)
		questions := cmp.Or(results.OrZero(headline.NPlanned)*headline.SampleCount(), len(answers))
		isPlanned := slices.ContainsFunc(j.QuestionSets, func(set *evals.QuestionSet) bool {
			return set.Task.Name == name && len(PlannedTask(j.Pair, set, r.Run).Planned) >= questions
		})
		isLeft := !headline.Headline || headline.Incomplete()
		if isLeft && !isPlanned {
			return false
		}
	}
	return true
}

// WouldDisplace reports whether the profile would take the place of a finished one of another window,
// without being fuller in its window and as full in its loads.
func WouldDisplace(profile plan.Profile, run results.Stored) bool {
	planned := profile.Note()
	return slices.ContainsFunc(run.Run.Profiles, func(note results.ProfileNote) bool {
		isRival := note.Name == planned.Name && note.Protocol == planned.Protocol && !describes(note, profile)
		isLonger := planned.Window.Fullness() > note.Window.Fullness()
		outgrows := isLonger && hasLoadsOf(profile, note, run.Levels)
		return isRival && note.Status == results.Complete && !outgrows
	})
}

// OnlyAddsLevels reports whether the run has finished the profile, with loads that it now leaves out.
func OnlyAddsLevels(profile plan.Profile, run results.Stored) bool {
	note := noteOf(profile, run.Run)
	return note.Status == results.Complete && !hasLoadsOf(profile, note, run.Levels)
}

func describes(note results.ProfileNote, profile plan.Profile) bool {
	planned := profile.Note()
	sameWorkload := note.Name == planned.Name && note.Protocol == planned.Protocol
	return sameWorkload && reflect.DeepEqual(note.Window, planned.Window)
}

// hasLoadsOf reports whether the profile asks for every load that was measured under the note. A search does.
func hasLoadsOf(profile plan.Profile, note results.ProfileNote, levels []results.Level) bool {
	picksItsOwn := profile.Search || len(profile.Given()) == 0
	for _, level := range levels {
		load := level.Load()
		hasAmount := picksItsOwn || slices.Contains(profile.Given(), load.Amount)
		hasBatch := slices.Contains(profile.Batches(), load.Batch)
		isAsked := hasAmount && hasBatch
		if note.Covers(level) && !isAsked {
			return false
		}
	}
	return true
}
