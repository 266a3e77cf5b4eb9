package collect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/tune"
	"infercard/evals"
	"infercard/internal/card"
	"infercard/internal/engine"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
)

// A mid-sized model on a data-centre GPU, roughly. The docs state these.
const (
	assumedStartup      = 3 * time.Minute
	assumedToken        = 25 * time.Millisecond
	assumedPromptToken  = 50 * time.Microsecond
	assumedSearchLevels = 14
	// assumedQuickLevels is a quick search's time, in whole levels. A tuner's trial takes less.
	assumedQuickLevels   = 6
	assumedTrialLevels   = 1
	assumedBisections    = 7
	assumedQuestion      = 250 * time.Millisecond
	assumedTaskQuestions = 1000
)

// guessHistory is the history that the job will find, if the server is as it was where the plan does not say.
func guessHistory(j job, options Options) history {
	options.Progress = silence{} // collect tells of a damaged run when it comes to it
	unknown := engine.Identity{Engine: cmp.Or(j.pair.Server.Engine, &engine.Engine{})}
	planned := card.Choices(results.Run{Setup: describeSetup(j.pair, unknown, gpuInfo{}, redact.New(""))})
	isOfOtherServer := func(s results.Stored) bool {
		// Flags say too little of a server to know it by.
		fitsPlan := j.pair.Name != "" && holdsAll(card.Choices(s.Run), planned)
		return !fitsPlan && !s.Run.HasRun(j.planDigest)
	}
	stored := slices.DeleteFunc(storedRuns(j, options), isOfOtherServer)
	runs, _ := peekAt(stored, j, options.Progress)
	return newHistory(j, runs)
}

type silence struct{}

func (silence) Line(string, ...any)   {}
func (silence) Status(string, ...any) {}

func holdsAll(facts, wanted map[string]any) bool {
	for name, value := range wanted {
		if facts[name] != value {
			return false
		}
	}
	return true
}

// estimate is roughly how long the rest of a job takes. It is 0 where nothing is left.
func estimate(j job, earlier history) (total time.Duration) {
	for _, profile := range j.pair.Profiles {
		total += time.Duration(levelsLeft(profile, earlier)) * estimateLevel(profile)
	}
	for _, task := range j.pair.Tasks {
		total += time.Duration(questionsLeft(j, task, earlier)) * assumedQuestion
	}
	if total > 0 && j.pair.Server.Launched {
		total += assumedStartup
		for _, tuning := range j.pair.Tunings {
			total += estimateTuning(tuning)
		}
	}
	return total
}

// estimateTuning allows for every candidate, the rounds that confirm a winner, and the winner's own run.
func estimateTuning(tuning plan.Tuning) time.Duration {
	starts := len(tuning.Candidates) + 2*tune.Rounds + 1
	levels := (starts-1)*assumedTrialLevels + assumedQuickLevels
	return time.Duration(starts)*assumedStartup + time.Duration(levels)*estimateLevel(tuning.Defaults.Profiles[0])
}

func levelsLeft(profile plan.Profile, earlier history) int {
	_, isMeasured := earlier.measuredIn(profile)
	if isMeasured {
		return 0
	}
	run := earlier.continued
	if run == nil {
		return estimateLevelCount(profile) * len(profile.Batches())
	}
	didNotFit := slices.ContainsFunc(run.Run.Profiles, func(note results.ProfileNote) bool {
		return describes(note, profile) && note.Status == results.Skipped
	})
	if didNotFit || run.hasMeasured(profile) {
		return 0
	}
	left := 0
	for _, batch := range profile.Batches() {
		left += estimateLevelCount(profile)
		for _, measured := range (search{profile: profile, stored: run.Levels}).measured(batch) {
			if profile.Search || slices.Contains(profile.Given(), measured.Load) {
				left--
			}
		}
	}
	return max(1, left)
}

func questionsLeft(j job, task *evals.Task, earlier history) int {
	i := slices.IndexFunc(j.questionSets, func(set *evals.QuestionSet) bool { return set.Task == task })
	if i < 0 {
		return guessQuestionsLeft(j, task, earlier.continued)
	}
	var continued results.Run
	if earlier.continued != nil {
		continued = earlier.continued.Run
	}
	runner := plannedTask(j.pair, j.questionSets[i], continued)
	answered := map[string]bool{}
	for _, run := range earlier.runs() {
		for _, answer := range runner.Reusable(run.task(task.Name), runner.Planned) {
			answered[answer.Sample.Key()] = true
		}
	}
	return len(runner.Planned) - len(answered)
}

// guessQuestionsLeft is for a task whose data is not at hand. Only a run of the very same plan then counts.
func guessQuestionsLeft(j job, task *evals.Task, run *earlierRun) int {
	if run != nil && run.Run.HasRun(j.planDigest) {
		score := headlineOf(run.Scores, task.Name)
		if score.NPlanned != nil {
			return (*score.NPlanned - results.OrZero(score.N)) * score.SampleCount()
		}
	}
	questions := cmp.Or(task.Dataset.Size, assumedTaskQuestions)
	if j.pair.Limit > 0 {
		questions = min(questions, j.pair.Limit)
	}
	return questions * task.SampleCount(j.pair.Samples)
}

func estimateLevelCount(profile plan.Profile) int {
	given := len(profile.Given())
	repeats := max(1, profile.Repeats)
	switch {
	case search{profile: profile}.isQuick():
		return assumedQuickLevels + repeats - 1
	case given == 0:
		return assumedSearchLevels * repeats
	case profile.Search:
		return (given + assumedBisections) * repeats
	}
	return given * repeats
}

func estimateRequest(profile plan.Profile) time.Duration {
	reading := time.Duration(profile.Input.Mean) * assumedPromptToken
	writing := time.Duration(profile.Output.Mean) * assumedToken
	return reading + writing
}

func estimateLevel(profile plan.Profile) time.Duration {
	request := estimateRequest(profile)
	if profile.Start == results.Burst {
		return 10 * request // each user sends five, and more where there are few users
	}
	if profile.IsTimed() {
		return estimateTimedLevel(profile)
	}
	cycles := time.Duration(2)
	if profile.IsPaused() {
		request += profile.MeanPause()
		cycles = 3
	}
	warmup := request
	if profile.Warmup != nil {
		warmup = *profile.Warmup
	}
	window := max(load.DefaultDuration, cycles*request)
	if profile.Duration != nil {
		window = *profile.Duration
	}
	return warmup + window + request
}

// estimateTimedLevel is the mean over the speeds that are given. A search is taken to end near twice the trace's own.
func estimateTimedLevel(profile plan.Profile) (total time.Duration) {
	speeds := profile.Given()
	if len(speeds) == 0 {
		speeds = []float64{2}
	}
	for _, speed := range speeds {
		total += time.Duration(float64(profile.Trace.Span()) / speed)
	}
	return max(time.Second, total/time.Duration(len(speeds)))
}

func roughTime(d time.Duration) string {
	if d < time.Hour {
		return fmt.Sprintf("roughly %d min", max(1, int(d.Minutes()+0.5)))
	}
	return fmt.Sprintf("roughly %.1f h", d.Hours())
}
