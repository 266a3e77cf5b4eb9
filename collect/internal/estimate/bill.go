package estimate

import (
	"cmp"
	"math"
	"time"

	"infercard/collect/internal/load"
	"infercard/collect/internal/search"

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
		for _, batch := range profile.Batches() {
			requests := requestsLeft(profile, batch)
			for _, class := range profile.Classes() {
				usd += class.Share * requests * requestTokens(class.Profile, batch).CostAt(rates)
			}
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

func requestTokens(profile plan.Profile, batch int) results.Tokens {
	input := cmp.Or(profile.Input.Mean, assumedInputTokens)
	if profile.Endpoint == results.Embeddings {
		return results.Tokens{float64(input * max(1, batch)), 0, 0}
	}
	output := cmp.Or(profile.Output.Mean, assumedOutputTokens)
	talk := profile.Talk
	history := talk.System + talk.FirstInput.Mean + talk.Turns.Mean/2*(input+output)
	return results.Tokens{float64(input + history), 0, float64(output)}
}

// requestsLeft follows the search to its ceiling, as an API may never break the SLO.
func requestsLeft(profile search.Profile, batch int) (requests float64) {
	stored := map[float64]int{}
	for _, measured := range profile.Measured(batch) {
		stored[measured.Load] = measured.Repeats
	}
	profile.Search = profile.Search || len(profile.Given()) == 0
	for _, target := range profile.IfAllPass(batch) {
		if target.Repeat > stored[target.Amount] {
			requests += requestsOf(profile.Profile, target)
		}
	}
	return requests
}

func requestsOf(profile plan.Profile, target search.Target) float64 {
	longer := max(0, target.Ending.PassAfter-load.DefaultDuration)
	seconds := (assumedLevelTime(profile) + longer).Seconds()
	cycle := max(requestTime(profile), assumedToken)
	if target.Kind == results.PeopleLoad {
		cycle += profile.MeanPause()
	}
	switch {
	case target.Kind == results.SpeedLoad:
		round := max(time.Second, profile.Trace.Span()).Seconds() / target.Amount
		return assumedTraceRequests * max(1, math.Ceil(target.Ending.PassAfter.Seconds()/round))
	case target.Kind.Open:
		return target.Amount * seconds
	case profile.Start == results.Burst:
		return burstSize(profile, target.Amount)
	}
	// A level's last requests are cancelled, and count at their worst.
	return target.Amount * (seconds/cycle.Seconds() + assumedWorstCase)
}
