package collect

import (
	"cmp"
	"slices"

	"infercard/evals"
	"infercard/internal/plan"
	"infercard/internal/results"
)

// These stand for a file's requests, and for the questions of a task that is not at hand.
const (
	assumedInputTokens   = 1000
	assumedOutputTokens  = 250
	assumedTraceRequests = 10_000
	// assumedWorstCase is a request's reservation, in requests.
	assumedWorstCase = 5
)

// assumedLadder is a search on an API, which may never break the SLO.
var assumedLadder = []float64{1, 4, 16, 64, 256, 1024, 4096}

// assumedProbes is all the requests that come before a first level.
var assumedProbes = results.Tokens{2000, 0, 800}

// estimateBill is roughly what the rest of a job costs by the token.
func estimateBill(j job, earlier history) (usd float64) {
	rates := j.pair.TokenPrice.Rates()
	if len(j.pair.Profiles) > 0 {
		usd = assumedProbes.CostAt(rates)
	}
	for _, profile := range j.pair.Profiles {
		whole := estimateLevelCount(profile) * len(profile.Batches())
		left := float64(levelsLeft(profile, earlier)) / float64(whole)
		usd += left * estimateRequests(profile) * requestTokens(profile).CostAt(rates)
	}
	for _, task := range j.pair.Tasks {
		output := task.SamplingUnder(j.pair.StatedSampling).RoughReplyTokens()
		tokens := results.Tokens{meanPromptTokens(j, task), 0, float64(output)}
		usd += float64(questionsLeft(j, task, earlier)) * tokens.CostAt(rates)
	}
	return usd
}

func meanPromptTokens(j job, task *evals.Task) (mean float64) {
	i := slices.IndexFunc(j.questionSets, func(set *evals.QuestionSet) bool { return set.Task == task })
	if i < 0 {
		return assumedInputTokens
	}
	planned := plannedTask(j.pair, j.questionSets[i], results.Run{}).Planned
	for _, q := range planned {
		mean += float64(q.RoughTokens()) / float64(len(planned))
	}
	return mean
}

// requestTokens adds up one request of each batch size.
func requestTokens(profile plan.Profile) results.Tokens {
	input := cmp.Or(profile.Input.Mean, assumedInputTokens)
	if profile.Endpoint == results.Embeddings {
		inputs := 0
		for _, batch := range profile.Batches() {
			inputs += max(1, batch)
		}
		return results.Tokens{float64(input * inputs), 0, 0}
	}
	output := cmp.Or(profile.Output.Mean, assumedOutputTokens)
	talk := profile.Talk
	history := talk.System + talk.FirstInput.Mean + talk.Turns.Mean/2*(input+output)
	return results.Tokens{float64(input + history), 0, float64(output)}
}

func estimateRequests(profile plan.Profile) (requests float64) {
	loads := profile.Given()
	if profile.Search || len(loads) == 0 {
		loads = assumedLadder
	}
	level := estimateLevel(profile).Seconds()
	cycle := max(estimateRequest(profile), assumedToken)
	if profile.IsPaused() {
		cycle += profile.MeanPause()
	}
	for _, load := range loads {
		switch {
		case profile.IsTimed():
			requests += assumedTraceRequests
		case profile.IsOpen():
			requests += load * level
		case profile.Start == results.Burst:
			requests += cmp.Or(float64(profile.Requests), max(50, 5*load))
		default:
			// A level's last requests are cancelled, and count at their worst.
			requests += load * (level/cycle.Seconds() + assumedWorstCase)
		}
	}
	return requests * float64(max(1, profile.Repeats))
}
