package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"infercard/internal/results"
)

// guideLLMNoCap is the cap on requests in flight from which GuideLLM's own default is assumed.
const guideLLMNoCap = 512

// readGuideLLM reads benchmarks.json, in any of its three generations.
func (r *reader) readGuideLLM(doc node) (part, error) {
	if version := results.OrZero(doc.at("metadata.version").count()); version > 2 {
		return part{}, fmt.Errorf("is a GuideLLM report of version %d, and only those up to 2 are known", version)
	}
	p := part{run: results.Run{Tool: toolName("GuideLLM", doc.at("metadata.guidellm_version"))}}
	for i, benchmark := range doc.at("benchmarks").list() {
		if !benchmark.has("metrics.requests_per_second") {
			return part{}, fmt.Errorf("%w: benchmark %d lacks GuideLLM's metrics", errNoReport, i+1)
		}
		model := cmp.Or(benchmark.at("config.backend.model", "worker.backend_model").text(), doc.at("args.model").text())
		if i > 0 && model != p.run.Model {
			return part{}, errors.New("holds benchmarks of several models; save a report for each")
		}
		p.run.Model = model
		l := guideLLMFigures(benchmark)
		if strategy := benchmark.at("config.strategy", "args.strategy"); !guideLLMLoad(strategy, &l) {
			r.note("Left out GuideLLM's benchmark %d: its strategy %q sets neither users nor a rate", i+1, strategy.at("type_").text())
			continue
		}
		l.Endpoint = endpointOf(cmp.Or(benchmark.at("config.backend.request_format").text(), benchmark.at("requests.successful").first().at("request_type").text()))
		guideLLMWorkload(firstOf(doc.at("config.spec.data", "args.data"), benchmark.at("request_loader.data")), &l)
		p.levels = append(p.levels, l)
	}
	return p, nil
}

func guideLLMFigures(benchmark node) results.Level {
	metric := func(name string) node { return benchmark.at("metrics").key(name).key("successful") }
	mean := func(name string) *float64 { return metric(name).at("mean").number() }
	delay := func(name string, toMS float64) results.Latency {
		return latency(func(figure string) *float64 { return metric(name).at("percentiles."+figure, figure).times(toMS) }, "mean")
	}
	l := results.Level{StartedAt: benchmark.at("start_time").time()}
	// Incomplete requests were cancelled at the end, and are no failures.
	totals := benchmark.at("metrics.request_totals", "request_totals")
	if l.Failed = totals.at("errored").count(); totals.has("successful") {
		l.Requests = new(results.OrZero(totals.at("successful").count()) + results.OrZero(l.Failed))
	}
	// Its inter-token latency is a mean for each request, and its own TPOT includes the first token.
	l.TTFT, l.TPOT, l.E2E = delay("time_to_first_token_ms", 1), delay("inter_token_latency_ms", 1), delay("request_latency", 1000)
	l.TPOT.P50 = cmp.Or(l.TPOT.P50, metric("inter_token_latency_ms").at("median").number())
	l.TTFT.P50 = cmp.Or(l.TTFT.P50, metric("time_to_first_token_ms").at("median").number())
	l.E2E.P50 = cmp.Or(l.E2E.P50, metric("request_latency").at("median").times(1000))
	l.RequestS, l.OutputTokS, l.InputTokS = mean("requests_per_second"), mean("output_tokens_per_second"), mean("prompt_tokens_per_second")
	l.InputTokensMean, l.OutputTokensMean = mean("prompt_token_count"), mean("output_token_count")
	l.InFlightMean = benchmark.at("metrics.request_concurrency.total.mean").number()
	return l
}

func guideLLMLoad(strategy node, l *results.Level) (known bool) {
	switch kind := strategy.at("type_").text(); kind {
	case "synchronous":
		l.Users = new(1)
	case "concurrent":
		l.Users = strategy.at("streams").count()
	case "throughput":
		l.Users = strategy.at("max_concurrency").count()
	case results.Constant, results.Poisson:
		l.Rate, l.Arrivals = strategy.at("rate").number(), kind
		if most := strategy.at("max_concurrency").count(); results.OrZero(most) < guideLLMNoCap {
			l.Arrivals = capped(kind, most)
		}
	}
	if l.Users != nil {
		if l.Arrivals = results.Closed; results.OrZero(strategy.at("rampup_duration").number()) == 0 {
			l.Start = results.Burst
		}
	}
	return l.Users != nil || l.Rate != nil
}

func guideLLMWorkload(sources node, l *results.Level) {
	data := sources.first()
	if text := data.text(); text != "" && json.Unmarshal([]byte(text), &data.value) != nil {
		data = settingsOf(text)
	}
	plain := len(sources.list()) <= 1 && results.OrZero(data.at("turns").count()) <= 1 &&
		!slices.ContainsFunc(data.at("prefix_buckets").list(), func(b node) bool { return results.OrZero(b.at("prefix_tokens").count()) > 0 }) &&
		results.OrZero(data.at("prefix_tokens").count()) == 0
	if !data.has("prompt_tokens") || !plain {
		l.PromptSource = replayOf(sources)
		return
	}
	length := func(name string) string {
		return lengthOf(data.key(name), data.key(name+"_stdev"), data.key(name+"_min"), data.key(name+"_max"))
	}
	l.Input, l.Output, l.PromptSource = length("prompt_tokens"), length("output_tokens"), synthetic
}
