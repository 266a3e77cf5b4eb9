package summary

import (
	"cmp"
	"math"

	"infercard/internal/results"
)

// tokenCounts are one kind of a request's tokens: as the server counted them, and as they were asked for.
type tokenCounts func(results.Request) (counted, asked *int)

func promptCounts(r results.Request) (counted, asked *int) { return r.InputTokens, r.AskedInput }
func outputCounts(r results.Request) (counted, asked *int) { return r.OutputTokens, r.AskedOutput }

// metricsCoverage sets the engine's token counters against the level's requests, and gives the worse match.
func metricsCoverage(m results.Measurement) *float64 {
	prompts := coverageOf(seriesOf(m.Telemetry, "prompt_tokens"), m.Requests, promptCounts)
	outputs := coverageOf(seriesOf(m.Telemetry, "output_tokens"), m.Requests, outputCounts)
	if prompts == nil || outputs == nil {
		return cmp.Or(prompts, outputs)
	}
	if math.Abs(math.Log(*prompts)) > math.Abs(math.Log(*outputs)) {
		return prompts
	}
	return outputs
}

// coverageOf spans the whole level, as some engines count a request only when it ends. They may count all or none
// of one that did not finish, so any growth within those bounds is 1. It is nil where no request finished.
func coverageOf(counter series, requests results.Requests, countsOf tokenCounts) *float64 {
	if len(counter) < 2 {
		return nil
	}
	first, last := counter[0], counter[len(counter)-1]
	var sure, longest float64
	for r := range requests.All {
		counted, _ := countsOf(r)
		longest = max(longest, countOr(counted, 0))
		if r.Outcome == results.OK && r.SentUS >= first.at && r.EndUS <= last.at {
			sure += countOr(counted, 0)
		}
	}
	if sure == 0 {
		return nil
	}
	if counter.wasReset() { // as when a router answers with each replica's page in turn
		return new(0.0)
	}
	var possible float64
	for r := range requests.All {
		counted, asked := countsOf(r)
		possible += countOr(counted, max(longest, countOr(asked, 0)))
	}
	growth := last.value - first.value
	nearest := min(max(growth, sure), possible)
	return new(growth / nearest)
}
