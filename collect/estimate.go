package collect

import (
	"cmp"
	"fmt"
	"time"

	"infercard/collect/internal/load"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// A mid-sized model on a data-centre GPU, roughly. The docs state these.
const (
	assumedStartup       = 3 * time.Minute
	assumedToken         = 25 * time.Millisecond
	assumedPromptToken   = 50 * time.Microsecond
	assumedSearchLevels  = 14
	assumedBisections    = 7
	assumedQuestion      = 250 * time.Millisecond
	assumedTaskQuestions = 1000
)

// estimate is roughly how long a pair takes from nothing.
func estimate(pair plan.Pair) (total time.Duration) {
	if !pair.HasWork() {
		return 0
	}
	if pair.Server.Launched {
		total = assumedStartup
	}
	for _, profile := range pair.Profiles {
		levels := estimateLevelCount(profile) * len(profile.Batches())
		total += time.Duration(levels) * estimateLevel(profile)
	}
	for _, task := range pair.Tasks {
		questions := cmp.Or(task.Dataset.Size, assumedTaskQuestions)
		if pair.Limit > 0 {
			questions = min(questions, pair.Limit)
		}
		total += time.Duration(questions) * assumedQuestion
	}
	return total
}

func estimateLevelCount(profile plan.Profile) int {
	given := len(profile.Given())
	switch {
	case given == 0:
		return assumedSearchLevels
	case profile.Search:
		return given + assumedBisections
	}
	return given
}

func estimateLevel(profile plan.Profile) time.Duration {
	reading := time.Duration(profile.Input.Mean) * assumedPromptToken
	writing := time.Duration(profile.Output.Mean) * assumedToken
	request := reading + writing
	if profile.Start == results.Burst {
		return 10 * request // each user sends five, and more where there are few users
	}
	warmup := request
	if profile.Warmup != nil {
		warmup = *profile.Warmup
	}
	window := max(load.DefaultDuration, 2*request)
	if profile.Duration != nil {
		window = *profile.Duration
	}
	return warmup + window + request
}

func roughTime(d time.Duration) string {
	if d < time.Hour {
		return fmt.Sprintf("roughly %d min", max(1, int(d.Minutes()+0.5)))
	}
	return fmt.Sprintf("roughly %.1f h", d.Hours())
}
