package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// readVLLM reads what `vllm bench serve --save-result` writes.
func readVLLM(doc node) (part, error) {
	completed := doc.at("completed").count()
	if completed == nil {
		return part{}, errors.New("its count of completed requests is no number")
	}
	if err := checkVLLMLoad(doc, *completed); err != nil {
		return part{}, err
	}
	failed := doc.at("failed").count()
	asked := doc.at("num_prompts").count()
	if listed := doc.at("errors").length(); listed > 0 && listed >= *completed { // it has an entry for each request
		asked = &listed
	}
	if failed == nil && asked != nil {
		failed = new(*asked - *completed)
	}
	l := results.Level{StartedAt: doc.at("date").time()}
	l.Endpoint = endpointOf(doc.at("backend", "endpoint_type").text())
	l.Requests = new(*completed + results.OrZero(failed))
	l.Failed = failed
	vllmLoad(doc, &l)
	vllmFigures(doc, &l)
	if err := checkPercentiles(l); err != nil {
		return part{}, err
	}
	fillFromDetails(doc, &l)
	acceptedLength := doc.at("spec_decode_acceptance_length").number()
	l.TokensPerChunk = tokensPerChunk(l, acceptedLength)
	if results.OrZero(acceptedLength) > 0 {
		l.Speculation = results.Speculation{Speculated: new(1), AcceptedLength: acceptedLength}
	}
	run := results.Run{Tool: "vllm bench serve"}
	run.Model = doc.at("model_id").text()
	return part{run: run, levels: []results.Level{l}}, nil
}

var errTrace = errors.New("it followed a trace's own times, so it has no one load; measure at a fixed rate")

// checkVLLMLoad refuses a result whose load would have to be guessed.
func checkVLLMLoad(doc node, completed int) error {
	if doc.has("ramp_up_strategy") {
		const message = "its request rate was ramped up, so its figures belong to no one load; measure at a fixed rate"
		return errors.New(message)
	}
	if doc.at("request_rate").text() == "trace" {
		return errTrace
	}
	noLimit := []string{"", "inf", "none", "not"} // SGLang prints "not set"
	for _, key := range []string{"request_rate", "max_concurrency", "burstiness"} {
		if value := doc.at(key); value.number() == nil && !slices.Contains(noLimit, strings.ToLower(value.text())) {
			return fmt.Errorf("its %s is no number; write the value that it had", key)
		}
	}
	// A trace is saved with an infinite rate, as a burst is.
	burst := min(completed, cmp.Or(doc.at("max_concurrency").countOrZero(), completed))
	peak := doc.at("max_concurrent_requests").countOrZero()
	if doc.at("request_rate").number() == nil && 0 < peak && 2*peak < burst {
		const message = "it names no rate, yet had at most %d requests at once, where a burst has %d, " +
			"as when a trace is followed; measure at a fixed rate or concurrency"
		return fmt.Errorf(message, peak, burst)
	}
	return nil
}

// tokensPerChunk is null unless chunks held several tokens. The tools' ITL is a chunk's, and their TPOT a token's.
func tokensPerChunk(l results.Level, stated *float64) *float64 {
	const clearlyPacked = 1.2 // the two means weigh requests differently, so they may differ a little
	ratio := quotient(l.ITL.Mean, l.TPOT.Mean)
	if results.OrZero(ratio) >= clearlyPacked {
		return ratio
	}
	return stated
}

func vllmLoad(doc node, l *results.Level) {
	maxInFlight := doc.at("max_concurrency").count()
	l.Rate = doc.at("request_rate").number()
	if l.Rate != nil {
		l.Arrivals = cappedArrivals(vllmArrivals(doc.at("burstiness")), maxInFlight)
		return
	}
	// With no rate, or an infinite one, vLLM sends at once as many requests as it may.
	l.Users = cmp.Or(maxInFlight, l.Requests)
	l.Arrivals = results.Closed
	l.Start = results.Burst
}

// vllmArrivals names the gaps between arrivals. Burstiness is the shape of their gamma distribution.
func vllmArrivals(burstiness node) string {
	if burstiness.text() == "inf" {
		return results.Constant
	}
	shape := burstiness.number()
	if shape == nil || *shape == 1 {
		return results.Poisson
	}
	return fmt.Sprintf("gamma(%g)", *shape)
}

func vllmFigures(doc node, l *results.Level) {
	l.TTFT = vllmLatency(doc, "ttft")
	l.ITL = vllmLatency(doc, "itl")
	l.TPOT = vllmLatency(doc, "tpot")
	l.E2E = cmp.Or(vllmLatency(doc, "e2el"), vllmLatency(doc, "e2e_latency")) // the second is SGLang's name
	l.OutputTokS = doc.at("output_throughput").number()
	completed := doc.at("completed").number()
	l.RequestS = cmp.Or(doc.at("request_throughput").number(), quotient(completed, doc.at("duration").number()))
	inputTokens := doc.at("total_input_tokens").number()
	outputTokens := doc.at("total_output_tokens").number()
	l.InputTokS = quotient(inputTokens, doc.at("duration").number())
	l.InputTokensMean = quotient(inputTokens, completed)
	l.OutputTokensMean = quotient(outputTokens, completed)
}

func vllmLatency(doc node, metric string) results.Latency {
	return latencyOf(func(name string) *float64 { return doc.key(name + "_" + metric + "_ms").number() })
}

// fillFromDetails adds the percentiles that the summary lacks, from the arrays of --save-detailed.
func fillFromDetails(doc node, l *results.Level) {
	requests := doc.at("ttfts").length()
	for _, key := range []string{"itls", "output_lens", "errors"} {
		if doc.at(key).length() != requests {
			return
		}
	}
	ttfts := numbersOf(doc.at("ttfts"))
	lengths := numbersOf(doc.at("output_lens"))
	latencies := numbersOf(doc.at("latencies"))
	for i, failure := range doc.at("errors").list() {
		if failure.text() != "" {
			lengths[i] = 0 // which leaves it out
		}
	}
	var ttft, itl, tpot, e2e []float64
	for i, gaps := range doc.at("itls").list() {
		firstMS := ttfts[i] * 1000
		tokens := lengths[i]
		if firstMS == 0 || tokens == 0 {
			continue
		}
		var writingMS float64
		for _, gap := range gaps.list() {
			gapMS := results.OrZero(gap.times(1000))
			itl = append(itl, gapMS)
			writingMS += gapMS
		}
		if len(latencies) == requests { // newer files save the latencies that their summary was made from
			writingMS = latencies[i]*1000 - firstMS
		}
		ttft = append(ttft, firstMS)
		e2e = append(e2e, firstMS+writingMS)
		if tokens > 1 {
			tpot = append(tpot, writingMS/(tokens-1))
		}
	}
	l.TTFT = fillLatency(l.TTFT, ttft)
	l.ITL = fillLatency(l.ITL, itl)
	l.TPOT = fillLatency(l.TPOT, tpot)
	l.E2E = fillLatency(l.E2E, e2e)
}

func numbersOf(list node) []float64 {
	numbers := make([]float64, list.length())
	for i, item := range list.list() {
		numbers[i] = item.numberOrZero()
	}
	return numbers
}

// fillLatency keeps the figures that the file states, and computes the rest from the values.
func fillLatency(stated results.Latency, values []float64) results.Latency {
	latency := summary.Latency(values)
	overlay(&latency, stated)
	return latency
}
