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

// Estimate is roughly how long a pair takes from nothing.
func Estimate(pair plan.Pair) (total time.Duration) {
	if !pair.HasWork() {
		return 0
	}
	if pair.Server.Launched {
		total = assumedStartup
	}
	for _, l := range pair.Profiles {
		levels := len(l.Given())
		if levels == 0 {
			levels = assumedSearchLevels
		} else if l.Search {
			levels += assumedBisections
		}
		total += time.Duration(levels*len(l.Batches())) * estimateLevel(l)
	}
	for _, task := range pair.Tasks {
		questions := cmp.Or(task.Dataset.Size, assumedTaskQuestions)
		total += time.Duration(min(questions, cmp.Or(pair.Limit, questions))) * assumedQuestion
	}
	return total
}

func estimateLevel(l plan.Profile) time.Duration {
	request := time.Duration(l.Output.Mean)*assumedToken + time.Duration(l.Input.Mean)*assumedPromptToken
	if l.Start == results.Burst {
		return 10 * request // each user sends five, and more where there are few users
	}
	warmup, window := request, max(load.DefaultDuration, 2*request)
	return *cmp.Or(l.Warmup, &warmup) + *cmp.Or(l.Duration, &window) + request
}

func roughTime(d time.Duration) string {
	if d < time.Hour {
		return fmt.Sprintf("roughly %d min", max(1, int(d.Minutes()+0.5)))
	}
	return fmt.Sprintf("roughly %.1f h", d.Hours())
}
