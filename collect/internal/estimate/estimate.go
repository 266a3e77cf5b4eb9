// Package estimate guesses the time and the bill of the work that is left.
package estimate

import (
	"cmp"
	"slices"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/resume"
	"infercard/collect/internal/search"
	"infercard/collect/internal/tune"
	"infercard/internal/plan"
	"infercard/internal/predict"
	"infercard/internal/results"
)

// A mid-sized model on a data-centre GPU, roughly.
const (
	assumedStartup      = 3 * time.Minute
	assumedToken        = 25 * time.Millisecond
	assumedPromptToken  = 50 * time.Microsecond
	assumedSearchLevels = 18
	// assumedQuickLevels is a quick search's time, in whole levels. A tuner's trial takes less.
	assumedQuickLevels = 5
	// Random arrivals need this many times the evidence of users.
	assumedRandomFactor  = 6
	assumedTrialLevels   = 1
	assumedCalibration   = 2 * time.Minute
	assumedBisections    = 7
	assumedQuestion      = 250 * time.Millisecond
	assumedTaskQuestions = 1000
)

// Time is roughly how long the work takes on one start of the pair's server. It is 0 where nothing is left.
// The model may be nil. isFitted reports whether it gave the time of some profile.
func Time(left resume.Left, model *predict.Model) (total time.Duration, isFitted bool) {
	if left.IsNothing() {
		return 0, false
	}
	for _, profile := range left.Profiles {
		if profile.Calibrates {
			total += assumedCalibration
			continue
		}
		level, ok := fittedLevelTime(profile.Profile, model)
		if !ok {
			level = assumedLevelTime(profile.Profile)
		}
		total += time.Duration(levelsLeft(profile)) * level
		isFitted = isFitted || ok
	}
	for _, task := range left.Tasks {
		total += time.Duration(questionsLeft(left.Pair, task)) * assumedQuestion
	}
	if left.Pair.Server.Launched {
		total += assumedStartup
	}
	return total, isFitted
}

// Tuning allows for every candidate, the rounds that confirm a winner, and the winner's own run.
func Tuning(tuning plan.Tuning) time.Duration {
	starts := len(tuning.Candidates) + 2*tune.Rounds + 1
	levels := (starts-1)*assumedTrialLevels + assumedQuickLevels
	return time.Duration(starts)*assumedStartup + time.Duration(levels)*assumedLevelTime(tuning.Defaults.Profiles[0])
}

func levelsLeft(profile search.Profile) int {
	left := 0
	for _, batch := range profile.Batches() {
		left += levelCount(profile.Profile)
		for _, measured := range profile.Measured(batch) {
			if profile.Search || slices.Contains(profile.Given(), measured.Load) {
				left--
			}
		}
	}
	return max(1, left)
}

func questionsLeft(pair plan.Pair, task resume.TaskLeft) int {
	if task.Planned != nil {
		return task.Questions
	}
	questions := cmp.Or(task.Dataset.Size, assumedTaskQuestions)
	if pair.Limit > 0 {
		questions = min(questions, pair.Limit)
	}
	return questions * task.SampleCount(pair.Samples)
}

func levelCount(profile plan.Profile) int {
	given := len(profile.Given())
	repeats := max(1, profile.Repeats)
	switch {
	case search.Profile{Profile: profile}.IsQuick():
		if !profile.LoadKind().SetsInFlight && profile.LoadKind() != results.SpeedLoad {
			return assumedRandomFactor*assumedQuickLevels + repeats - 1
		}
		return assumedQuickLevels + repeats - 1
	case given == 0:
		return assumedSearchLevels * repeats
	case profile.Search:
		return (given + assumedBisections) * repeats
	}
	return given * repeats
}

func requestTime(profile plan.Profile) (mean time.Duration) {
	for _, class := range profile.Classes() {
		reading := time.Duration(class.Input.Mean) * assumedPromptToken
		writing := time.Duration(class.Output.Mean) * assumedToken
		mean += time.Duration(class.Share * float64(reading+writing))
	}
	return mean
}

func assumedLevelTime(profile plan.Profile) time.Duration {
	return levelTime(profile, requestTime(profile))
}

func burstSize(profile plan.Profile, users float64) float64 {
	return float64(cmp.Or(profile.Requests, results.DefaultBurst(int(users))))
}

func levelTime(profile plan.Profile, request time.Duration) time.Duration {
	if profile.Start == results.Burst {
		return 10 * request // each user sends five, and more where there are few users
	}
	cycles := time.Duration(2)
	switch profile.LoadKind() {
	case results.SpeedLoad:
		return timedLevelTime(profile)
	case results.PeopleLoad:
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

// timedLevelTime is the mean over the speeds that are given. A search is taken to end near twice the trace's own.
func timedLevelTime(profile plan.Profile) (total time.Duration) {
	speeds := profile.Given()
	if len(speeds) == 0 {
		speeds = []float64{2}
	}
	for _, speed := range speeds {
		total += time.Duration(float64(profile.Trace.Span()) / speed)
	}
	return max(time.Second, total/time.Duration(len(speeds)))
}
