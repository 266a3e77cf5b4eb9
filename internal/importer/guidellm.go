package importer

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"infercard/internal/results"
)

// guideLLMDefaultCap is GuideLLM's own cap on requests in flight. One this high or higher is taken for none.
const guideLLMDefaultCap = 512

// readGuideLLM reads benchmarks.json, in any of its three generations.
func (r *reader) readGuideLLM(doc node) (part, error) {
	if version := doc.at("metadata.version").countOrZero(); version > 2 {
		return part{}, fmt.Errorf("is a GuideLLM report of version %d, and only those up to 2 are known", version)
	}
	p := part{run: results.Run{Tool: toolName("GuideLLM", doc.at("metadata.guidellm_version"))}}
	for i, benchmark := range doc.at("benchmarks").list() {
		if !benchmark.has("metrics.requests_per_second") {
			return part{}, fmt.Errorf("%w: benchmark %d lacks GuideLLM's metrics", errNoReport, i+1)
		}
		backendModel := benchmark.at("config.backend.model", "worker.backend_model").text()
		model := cmp.Or(backendModel, doc.at("args.model").text())
		if i > 0 && model != p.run.Model {
			return part{}, errors.New("holds benchmarks of several models; save a report for each")
		}
		p.run.Model = model
		l := guideLLMFigures(benchmark)
		strategy := benchmark.at("config.strategy", "args.strategy")
		guideLLMLoad(strategy, &l)
		if l.Users == nil && l.Rate == nil {
			const note = "Left out GuideLLM's benchmark %d: its strategy %q sets neither users nor a rate"
			r.note(note, i+1, strategy.at("type_").text())
			continue
		}
		peak := benchmark.at("metrics.request_concurrency.total.max").countOrZero()
		isCapOnly := strategy.at("type_").text() == "throughput"
		if isCapOnly && 0 < peak && peak < *l.Users {
			const note = "GuideLLM's benchmark %d allowed %d requests at once and reached %d, which counts as its users"
			r.note(note, i+1, *l.Users, peak)
			l.Users = &peak
		}
		l.Endpoint = guideLLMEndpoint(benchmark)
		sources := cmp.Or(doc.at("config.spec.data", "args.data"), benchmark.at("request_loader.data"))
		guideLLMWorkload(sources, &l)
		p.levels = append(p.levels, l)
	}
	return p, checkPercentiles(p.levels...)
}

func guideLLMFigures(benchmark node) results.Level {
	l := results.Level{StartedAt: benchmark.at("start_time").time()}
	// Incomplete requests were cancelled at the end, and are no failures.
	totals := benchmark.at("metrics.request_totals", "request_totals")
	l.Failed = totals.at("errored").count()
	if totals.has("successful") {
		l.Requests = new(totals.at("successful").countOrZero() + results.OrZero(l.Failed))
	}
	metrics := benchmark.at("metrics")
	l.TTFT = metrics.at("time_to_first_token_ms.successful").latency(1)
	// GuideLLM's inter-token latency is a mean for each request, which is our TPOT. Its TPOT counts the first token.
	l.TPOT = metrics.at("inter_token_latency_ms.successful").latency(1)
	l.E2E = metrics.at("request_latency.successful").latency(1000)
	l.RequestS = metrics.at("requests_per_second.successful.mean").number()
	l.OutputTokS = metrics.at("output_tokens_per_second.successful.mean").number()
	l.InputTokS = metrics.at("prompt_tokens_per_second.successful.mean").number()
	l.InputTokensMean = metrics.at("prompt_token_count.successful.mean").number()
	l.OutputTokensMean = metrics.at("output_token_count.successful.mean").number()
	l.InFlightMean = metrics.at("request_concurrency.total.mean").number()
	return l
}

// guideLLMLoad sets the level's users or its rate, or neither where the strategy is unknown.
func guideLLMLoad(strategy node, l *results.Level) {
	kind := strategy.at("type_").text()
	maxInFlight := strategy.at("max_concurrency").count()
	switch kind {
	case "synchronous":
		l.Users = new(1)
	case "concurrent":
		l.Users = strategy.at("streams").count()
	case "throughput":
		l.Users = maxInFlight
	case results.Constant, results.Poisson:
		l.Rate = strategy.at("rate").number()
		l.Arrivals = kind
		if results.OrZero(maxInFlight) < guideLLMDefaultCap {
			l.Arrivals = cappedArrivals(kind, maxInFlight)
		}
	}
	if l.Users == nil {
		return
	}
	l.Arrivals = results.Closed
	if strategy.at("rampup_duration").numberOrZero() == 0 {
		l.Start = results.Burst
	}
}

func guideLLMEndpoint(benchmark node) string {
	name := benchmark.at("config.backend.request_format").text()
	if name == "" {
		name = benchmark.at("requests.successful").first().at("request_type").text()
	}
	return endpointOf(name)
}

func guideLLMWorkload(sources node, l *results.Level) {
	data := guideLLMSettings(sources.first())
	severalSources := sources.length() > 1
	if severalSources || !isGuideLLMRandomText(data) {
		l.PromptSource = replayOf(sources)
		return
	}
	l.Input = guideLLMLength(data, "prompt_tokens")
	l.Output = guideLLMLength(data, "output_tokens")
	l.PromptSource = synthetic
}

// guideLLMSettings reads a data source, which is an object, or text that holds JSON or NAME=VALUE settings.
func guideLLMSettings(source node) node {
	text := source.text()
	if text == "" {
		return source
	}
	strict, _, err := strictJSON(text)
	if err != nil || !gjson.Valid(strict) {
		return settingsOf(text)
	}
	return nodeOf(gjson.Parse(strict))
}

// isGuideLLMRandomText reports whether the prompts were generated, with one turn and no shared prefix.
func isGuideLLMRandomText(data node) bool {
	for _, bucket := range data.at("prefix_buckets").list() {
		if bucket.at("prefix_tokens").countOrZero() > 0 {
			return false
		}
	}
	oneTurn := data.at("turns").countOrZero() <= 1
	noPrefix := data.at("prefix_tokens").countOrZero() == 0
	return data.has("prompt_tokens") && oneTurn && noPrefix
}

func guideLLMLength(data node, name string) string {
	return lengthOf(data.key(name), data.key(name+"_stdev"), data.key(name+"_min"), data.key(name+"_max"))
}
