package importer

import (
	"cmp"
	"errors"
	"fmt"

	"infercard/internal/results"
	"infercard/internal/summary"
)

// readVLLM reads what `vllm bench serve --save-result` writes.
func readVLLM(doc node) (part, error) {
	completed, failed := doc.at("completed").count(), doc.at("failed").count()
	if completed == nil {
		return part{}, errors.New("its count of completed requests is no number")
	}
	if asked := doc.at("num_prompts").count(); failed == nil && asked != nil {
		failed = new(*asked - *completed)
	}
	if doc.has("ramp_up_strategy") {
		return part{}, errors.New("its request rate was ramped up, so its figures belong to no one load; measure at a fixed rate")
	}
	l := results.Level{StartedAt: doc.at("date").time()}
	l.Endpoint = endpointOf(doc.at("backend", "endpoint_type").text())
	l.Requests, l.Failed = new(*completed+results.OrZero(failed)), failed
	vllmLoad(doc, &l)
	l.TTFT, l.ITL, l.TPOT, l.E2E = vllmLatency(doc, "ttft"), vllmLatency(doc, "itl"), vllmLatency(doc, "tpot"), vllmLatency(doc, "e2el")
	l.RequestS, l.OutputTokS = doc.at("request_throughput").number(), doc.at("output_throughput").number()
	input := doc.at("total_input_tokens").number()
	l.InputTokS = quotient(input, doc.at("duration").number())
	l.InputTokensMean = quotient(input, doc.at("completed").number())
	l.OutputTokensMean = quotient(doc.at("total_output_tokens").number(), doc.at("completed").number())
	fillFromDetails(doc, &l)
	run := results.Run{Tool: "vllm bench serve"}
	run.Model = doc.at("model_id").text()
	return part{run: run, levels: []results.Level{l}}, nil
}

func vllmLoad(doc node, l *results.Level) {
	rate, most := doc.at("request_rate").number(), doc.at("max_concurrency").count()
	if rate == nil {
		l.Users, l.Arrivals, l.Start = cmp.Or(most, l.Requests), results.Closed, results.Burst
		return
	}
	arrivals := results.Poisson
	if shape := doc.at("burstiness"); shape.text() == "inf" {
		arrivals = results.Constant
	} else if shape.number() != nil && *shape.number() != 1 {
		arrivals = fmt.Sprintf("gamma(%g)", *shape.number())
	}
	l.Rate, l.Arrivals = rate, capped(arrivals, most)
}

func vllmLatency(doc node, delay string) results.Latency {
	figure := func(name string) *float64 { return doc.key(name + "_" + delay + "_ms").number() }
	l := latency(figure, "mean")
	l.P50 = cmp.Or(l.P50, figure("median"))
	return l
}

// fillFromDetails adds the percentiles that the summary lacks, from the arrays of --save-detailed.
func fillFromDetails(doc node, l *results.Level) {
	firsts, gaps, lengths, errs := doc.at("ttfts").list(), doc.at("itls").list(), doc.at("output_lens").list(), doc.at("errors").list()
	if n := len(firsts); len(gaps) != n || len(lengths) != n || len(errs) != n {
		return
	}
	wholes := doc.at("latencies").list()
	var ttft, itl, tpot, e2e []float64
	for i := range firsts {
		first, tokens := results.OrZero(firsts[i].times(1000)), results.OrZero(lengths[i].number())
		if errs[i].text() != "" || first == 0 || tokens == 0 {
			continue
		}
		var writing float64
		for _, gap := range gaps[i].list() {
			ms := results.OrZero(gap.times(1000))
			itl, writing = append(itl, ms), writing+ms
		}
		if len(wholes) == len(firsts) { // newer files save what their summary was made from
			writing = results.OrZero(wholes[i].times(1000)) - first
		}
		ttft, e2e = append(ttft, first), append(e2e, first+writing)
		if tokens > 1 {
			tpot = append(tpot, writing/(tokens-1))
		}
	}
	for delay, values := range map[*results.Latency][]float64{&l.TTFT: ttft, &l.ITL: itl, &l.TPOT: tpot, &l.E2E: e2e} {
		computed := summary.Latency(values)
		overlay(&computed, *delay)
		*delay = computed
	}
}
