package collect

import (
	"cmp"
	"reflect"
	"slices"

	"infercard/evals"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// An earlierRun is one of a pair's runs on the same server, as a job finds it.
type earlierRun struct{ results.Snapshot }

// A history is what a job can build on.
type history struct {
	// continued is nil where the job starts a new run.
	continued *earlierRun
	// spared runs hold work that the job would replace, so it only reads them.
	spared []earlierRun
}

// newHistory takes the runs newest first.
func newHistory(j job, runs []earlierRun) (h history) {
	var open []earlierRun
	for _, run := range runs {
		switch {
		case j.pair.Name == "" && !run.wouldBeFinishedBy(j): // --url takes nothing from other runs
		case run.replacedBy(j) == "":
			open = append(open, run)
		case j.pair.Name != "":
			h.spared = append(h.spared, run)
		}
	}
	if len(open) == 0 {
		return h
	}
	samePlan := slices.IndexFunc(open, func(run earlierRun) bool { return run.Run.HasRun(j.planDigest) })
	if samePlan >= 0 {
		h.continued = &open[samePlan]
		return h
	}
	furthest := slices.MaxFunc(open, func(a, b earlierRun) int { return cmp.Compare(a.begun(j), b.begun(j)) })
	h.continued = &furthest
	return h
}

// runs lists all that the job can take work from.
func (h history) runs() []earlierRun {
	if h.continued == nil {
		return h.spared
	}
	return append([]earlierRun{*h.continued}, h.spared...)
}

// measuredIn returns a run, other than the continued one, whose levels leave nothing of the profile to measure.
func (h history) measuredIn(profile plan.Profile) (run earlierRun, found bool) {
	if h.continued != nil && h.continued.hasBegun(profile) {
		return run, false
	}
	for _, run := range h.spared {
		if run.hasMeasured(profile) {
			return run, true
		}
	}
	return run, false
}

// begun counts the job's profiles that the run has begun, or its tasks if it has none.
// Profiles decide because a run notes them all at its start, so that one begun with --fresh is never behind.
func (r earlierRun) begun(j job) (n int) {
	for _, profile := range j.pair.Profiles {
		if r.hasBegun(profile) {
			n++
		}
	}
	if len(j.pair.Profiles) > 0 {
		return n
	}
	for _, task := range j.pair.Tasks {
		if len(r.Answers[task.Name]) > 0 {
			n++
		}
	}
	return n
}

func (r earlierRun) hasBegun(profile plan.Profile) bool {
	isNoted := slices.ContainsFunc(r.Run.Profiles, func(note results.ProfileNote) bool {
		return describes(note, profile)
	})
	return isNoted || slices.ContainsFunc(r.Levels, profile.Note().Covers)
}

func (r earlierRun) hasMeasured(profile plan.Profile) bool {
	_, more := search{profile: profile, stored: r.Levels}.next()
	return !more
}

func (r earlierRun) task(name string) evals.StoredTask {
	return evals.StoredTask{Headline: headlineOf(r.Scores, name), Answers: r.Answers[name]}
}

// headlineOf is zero where the task has no score.
func headlineOf(scores []results.Score, task string) results.Score {
	for _, score := range scores {
		if score.Task == task && score.Headline {
			return score
		}
	}
	return results.Score{}
}

// replacedBy names a profile or task of which the job would replace the run's work, or is empty.
func (r earlierRun) replacedBy(j job) string {
	for _, profile := range j.pair.Profiles {
		if wouldDisplace(profile, r.Stored) && !r.hasMeasured(profile) {
			return profile.Name
		}
	}
	for _, set := range j.questionSets {
		if plannedTask(j.pair, set, r.Run).WouldReplace(r.task(set.Task.Name)) {
			return set.Task.Name
		}
	}
	return ""
}

// wouldBeFinishedBy reports whether the job asks for all that the run has left.
func (r earlierRun) wouldBeFinishedBy(j job) bool {
	for _, note := range r.Run.Profiles {
		isPlanned := slices.ContainsFunc(j.pair.Profiles, func(p plan.Profile) bool {
			return describes(note, p) && hasLoadsOf(p, note, r.Levels)
		})
		isLeft := note.Status == results.Unfinished || note.Status == results.Failed
		if isLeft && !isPlanned {
			return false
		}
	}
	for name, answers := range r.Answers {
		headline := headlineOf(r.Scores, name)
		questions := cmp.Or(results.OrZero(headline.NPlanned)*headline.SampleCount(), len(answers))
		isPlanned := slices.ContainsFunc(j.questionSets, func(set *evals.QuestionSet) bool {
			return set.Task.Name == name && len(plannedTask(j.pair, set, r.Run).Planned) >= questions
		})
		isLeft := !headline.Headline || headline.Incomplete()
		if isLeft && !isPlanned {
			return false
		}
	}
	return true
}

// wouldDisplace reports whether the profile would take the place of a finished one of another window,
// without being fuller in its window and as full in its loads.
func wouldDisplace(profile plan.Profile, run results.Stored) bool {
	planned := profile.Note()
	return slices.ContainsFunc(run.Run.Profiles, func(note results.ProfileNote) bool {
		isRival := note.Name == planned.Name && note.Protocol == planned.Protocol && !describes(note, profile)
		isLonger := planned.Window.Fullness() > note.Window.Fullness()
		outgrows := isLonger && hasLoadsOf(profile, note, run.Levels)
		return isRival && note.Status == results.Complete && !outgrows
	})
}

// onlyAddsLevels reports whether the run has finished the profile, with loads that it now leaves out.
func onlyAddsLevels(profile plan.Profile, run results.Stored) bool {
	return slices.ContainsFunc(run.Run.Profiles, func(note results.ProfileNote) bool {
		return describes(note, profile) && note.Status == results.Complete && !hasLoadsOf(profile, note, run.Levels)
	})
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
