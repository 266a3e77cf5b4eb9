package resume

import (
	"cmp"
	"slices"

	"infercard/collect/internal/search"
	"infercard/evals"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/task"
)

// Left is the work that a job still has.
type Left struct {
	Pair     plan.Pair
	Profiles []search.Profile
	Tasks    []TaskLeft
	// Unclosed is true where the run does not yet show as finished, even if nothing is left to measure.
	Unclosed bool
	// Unread names the tasks that count as scored, though their questions were not at hand to compare.
	Unread []string
}

// A TaskLeft is a task with questions to ask, or replies to score.
type TaskLeft struct {
	*task.Task
	// Planned is nil where the task's data is not at hand, and Questions is then not known.
	Planned   []evals.Question
	Questions int
}

// IsNothing reports whether the job is finished.
func (l Left) IsNothing() bool { return len(l.Profiles)+len(l.Tasks) == 0 && !l.Unclosed }

// Left is what the job has to do, after all that it can build on.
func (j Job) Left(h History) Left {
	run := results.OrZero(h.Continued)
	// A run with earlier_plans was finished before a trial was broken off in it.
	wasClosed := len(run.Run.EarlierPlans) > 0
	left := Left{Pair: j.Pair, Unclosed: h.Continued == nil || run.wasLeftBy(j) && !wasClosed}
	for _, profile := range j.Pair.Profiles {
		_, isElsewhere := h.MeasuredIn(profile)
		status := noteOf(profile, run.Run).Status
		switch {
		case isElsewhere || status == results.Skipped:
		case !IsMeasured(profile, run.Stored, j.Trial):
			left.Profiles = append(left.Profiles, search.Profile{Profile: profile, Stored: run.Levels})
		case status != results.Complete && !WouldDisplace(profile, run.Stored) && !wasClosed:
			left.Unclosed = true
		}
	}
	for _, task := range j.Pair.Tasks {
		score := HeadlineOf(run.Scores, task.Name)
		i := slices.IndexFunc(j.QuestionSets, func(set *evals.QuestionSet) bool { return set.Task == task })
		switch {
		case i >= 0:
			left.addTask(PlannedTask(j.Pair, j.QuestionSets[i], run.Run), run, h.Spared)
		case isAsLargeAsPlanned(score, task, j.Pair):
			left.Unread = append(left.Unread, task.Name)
		default:
			left.Tasks = append(left.Tasks, TaskLeft{Task: task})
		}
	}
	return left
}

// IsMeasured reports whether the run leaves nothing of the profile to measure. One that it notes as complete stays
// so while its levels hold what is asked, even where today's search would have picked other loads.
func IsMeasured(profile plan.Profile, run results.Stored, trial *search.Trial) bool {
	levels := search.Profile{Profile: profile, Stored: run.Levels, Trial: trial}
	note := noteOf(profile, run.Run)
	isComplete := note.Status == results.Complete && note.SLO == profile.Note().SLO
	if profile.Calibrates {
		return isComplete
	}
	lacks := func(batch int) bool { return !holdsAsked(levels, batch) }
	if isComplete && !slices.ContainsFunc(profile.Batches(), lacks) {
		return true
	}
	_, more := levels.Next()
	return !more
}

// holdsAsked reports whether the levels have the loads and repeats that the plan names, and a search's answer.
func holdsAsked(p search.Profile, batch int) bool {
	measured := p.Measured(batch)
	capacity := search.CapacityOf(measured)
	asked := p.Given()
	if len(asked) == 0 && p.Trial == nil {
		asked = []float64{1}
	}
	for _, m := range measured {
		counts := slices.Contains(asked, m.Load) && !p.Search || p.Search && m.Load <= capacity.Max
		if counts && m.Repeats < p.Repeats {
			return false
		}
		asked = slices.DeleteFunc(asked, func(load float64) bool { return load == m.Load })
	}
	if !p.Search {
		return len(asked) == 0 && len(p.Given()) > 0
	}
	kind := p.LoadKind()
	return len(asked) == 0 && (capacity.IsSettled(kind) || capacity.Max >= kind.Ceiling)
}

// noteOf is zero where the run has not begun the profile.
func noteOf(profile plan.Profile, run results.Run) results.ProfileNote {
	for _, note := range run.Profiles {
		if describes(note, profile) {
			return note
		}
	}
	return results.ProfileNote{}
}

// PlannedTask knows what the pair asks of a task, and has no server or store yet.
// run is the one that the answers would go into.
func PlannedTask(pair plan.Pair, set *evals.QuestionSet, run results.Run) evals.Runner {
	selection := evals.Selection{
		Limit:   pair.Limit,
		Seed:    pair.Seed,
		Samples: pair.Samples,
		Context: cmp.Or(pair.Server.MaxLen, results.OrZero(run.MaxLen)),
	}
	return evals.Runner{
		Set:     set,
		Planned: set.Select(selection),
		Model:   evals.Model{Sampling: set.Task.SamplingUnder(pair.StatedSampling)},
	}
}

// addTask adds the task unless the continued run has scored all of its planned questions, by today's answer key.
func (l *Left) addTask(runner evals.Runner, continued Run, spared []Run) {
	task := runner.Set.Task
	answered := map[string]bool{}
	for _, run := range append([]Run{continued}, spared...) {
		for _, answer := range runner.Reusable(run.Task(task.Name), runner.Planned) {
			answered[answer.Sample.Key()] = true
		}
	}
	missing := len(runner.Planned) - len(answered)
	score := HeadlineOf(continued.Scores, task.Name)
	planned := runner.Set.ScoreSpec(runner.Planned, nil).Common
	isWhole := !score.Incomplete() && results.OrZero(score.N)*score.SampleCount() >= len(runner.Planned)
	if missing > 0 || !isWhole || score.Data != planned.Data || score.Scorer != planned.Scorer {
		l.Tasks = append(l.Tasks, TaskLeft{Task: task, Planned: runner.Planned, Questions: missing})
	}
}

// isAsLargeAsPlanned is all that can be told of a score without its task's data.
func isAsLargeAsPlanned(score results.Score, task *task.Task, pair plan.Pair) bool {
	questions := results.OrZero(score.NTotal)
	if pair.Limit > 0 {
		questions = min(questions, pair.Limit)
	}
	hasSamples := score.SampleCount() >= task.SampleCount(pair.Samples)
	hasSampling := score.SamplingAsPlanned() == task.SamplingUnder(pair.StatedSampling).String()
	return score.Headline && !score.Incomplete() && results.OrZero(score.N) >= questions && hasSamples && hasSampling
}
