package estimate

import (
	"cmp"

	"infercard/collect/internal/resume"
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

// Bill is roughly what the work costs by the token.
func Bill(left resume.Left) (usd float64) {
	pair := left.Pair
	rates := pair.TokenPrice.Rates()
	if pair.TokenPrice.CacheWrite != nil { // an API that has this price may write every new prompt to its cache
		rates[0] = max(rates[0], *pair.TokenPrice.CacheWrite)
	}
	if len(pair.Profiles) > 0 {
		usd = assumedProbes.CostAt(rates)
	}
	for _, profile := range left.Profiles {
		whole := levelCount(profile.Profile) * len(profile.Batches())
		share := float64(levelsLeft(profile)) / float64(whole)
		requests := share * requestCount(profile.Profile)
		for _, class := range profile.Classes() {
			usd += class.Share * requests * requestTokens(class.Profile).CostAt(rates)
		}
	}
	for _, task := range left.Tasks {
		output := task.SamplingUnder(pair.StatedSampling).RoughReplyTokens()
		tokens := results.Tokens{meanPromptTokens(task), 0, float64(output)}
		usd += float64(questionsLeft(pair, task)) * tokens.CostAt(rates)
	}
	return usd
}

func meanPromptTokens(task resume.TaskLeft) (mean float64) {
	if task.Planned == nil {
		return assumedInputTokens
	}
	for _, q := range task.Planned {
		mean += float64(q.RoughTokens()) / float64(len(task.Planned))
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

func requestCount(profile plan.Profile) (requests float64) {
	loads := profile.Given()
	if profile.Search || len(loads) == 0 {
		loads = assumedLadder
	}
	level := assumedLevelTime(profile).Seconds()
	cycle := max(requestTime(profile), assumedToken)
	kind := profile.LoadKind()
	if kind == results.PeopleLoad {
		cycle += profile.MeanPause()
	}
	for _, load := range loads {
		switch {
		case kind == results.SpeedLoad:
			requests += assumedTraceRequests
		case kind.Open:
			requests += load * level
		case profile.Start == results.Burst:
			requests += burstSize(profile, load)
		default:
			// A level's last requests are cancelled, and count at their worst.
			requests += load * (level/cycle.Seconds() + assumedWorstCase)
		}
	}
	return requests * float64(max(1, profile.Repeats))
}
