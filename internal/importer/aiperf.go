package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"infercard/internal/results"
)

// readAIPerf reads profile_export_aiperf.json.
func (r *reader) readAIPerf(doc node) (part, error) {
	if doc.at("was_cancelled").value == true {
		return part{}, errors.New("its benchmark was cancelled; run it to its end")
	}
	config := doc.at("input_config")
	l, err := aiperfFigures(doc)
	if err == nil {
		err = aiperfLoad(config, &l)
	}
	if err != nil {
		return part{}, err
	}
	l.Endpoint = endpointOf(config.at("endpoint.type").text())
	aiperfWorkload(config, &l)
	models := config.at("endpoint.model_names", "models.items")
	if len(models.list()) > 1 {
		return part{}, errors.New("mixes the requests of several models; measure one at a time")
	}
	run := results.Run{Tool: toolName("AIPerf", doc.at("aiperf_version"))}
	run.Model = firstOf(models.first().at("name"), models.first()).text()
	r.aiperfPower(doc, &run, &l)
	return part{run: run, levels: []results.Level{l}}, nil
}

func aiperfFigures(doc node) (l results.Level, err error) {
	delay := func(name string) results.Latency {
		metric := doc.key(name)
		toMS, known := millisecondsIn[metric.at("unit").text()]
		if !known && metric.value != nil {
			err = fmt.Errorf("%s is in %q, which is no known unit of time", name, metric.at("unit").text())
		}
		return latency(func(figure string) *float64 { return metric.key(figure).times(toMS) }, "avg")
	}
	mean := func(name, unit string) *float64 {
		if given := doc.at(name + ".unit").text(); given != unit && doc.has(name) {
			err = fmt.Errorf("%s is in %q, where %s belongs", name, given, unit)
		}
		return doc.at(name + ".avg").number()
	}
	l.StartedAt = doc.at("start_time").time()
	l.Failed = cmp.Or(doc.at("error_request_count.avg").count(), new(0))
	l.Requests = new(results.OrZero(doc.at("request_count.avg").count()) + *l.Failed)
	// Its inter-token latency is a mean for each request; the pooled gaps are those between chunks.
	l.TTFT, l.ITL, l.TPOT, l.E2E = delay("time_to_first_token"), delay("inter_chunk_latency"), delay("inter_token_latency"), delay("request_latency")
	l.RequestS, l.OutputTokS = mean("request_throughput", "requests/sec"), mean("output_token_throughput", "tokens/sec")
	l.InputTokS, l.InFlightMean = mean("input_token_throughput", "tokens/sec"), mean("effective_concurrency", "requests")
	l.InputTokensMean, l.OutputTokensMean = mean("input_sequence_length", "tokens"), mean("output_sequence_length", "tokens")
	return l, err
}

func aiperfLoad(config node, l *results.Level) error {
	load := config.at("loadgen")
	if load.value == nil {
		phases := slices.DeleteFunc(config.at("phases").list(), func(phase node) bool {
			return phase.at("exclude_from_results").value == true || phase.at("kind", "name").text() == "warmup"
		})
		if len(phases) != 1 {
			return fmt.Errorf("has %d measured phases, so its figures belong to no one load; measure one phase at a time", len(phases))
		}
		load = phases[0]
	}
	users := load.at("concurrency").count()
	if l.Rate = load.at("request_rate", "rate").number(); l.Rate != nil {
		l.Arrivals = capped(cmp.Or(load.at("arrival_pattern", "request_rate_mode", "type").text(), results.Poisson), users)
		return nil
	}
	if config.at("input.fixed_schedule").value == true || load.at("type").text() == "fixed_schedule" {
		return errors.New("replays a fixed schedule, which sets neither users nor a rate")
	}
	l.Users, l.Arrivals = cmp.Or(users, new(1)), results.Closed
	if load.at("concurrency_ramp_duration", "concurrency_ramp").value == nil {
		l.Start = results.Burst
	}
	return nil
}

func aiperfWorkload(config node, l *results.Level) {
	data := firstOf(config.at("input"), config.at("datasets").first())
	input, output := data.at("prompt.input_tokens", "prompts.isl"), data.at("prompt.output_tokens", "prompts.osl")
	special := data.at("public_dataset", "dataset", "file", "path", "prompt.sequence_distribution", "prompts.sequence_distribution",
		"prompt.prefix_prompt", "prefix_prompts", "image.width", "images.width", "conversation.turn", "turns")
	if special.value != nil {
		l.PromptSource = replayOf(special, input, output)
		return
	}
	length := func(n node) string { return lengthOf(n.at("mean", "value"), n.at("stddev"), n.at("min"), n.at("max")) }
	l.Input, l.Output, l.PromptSource = length(input), length(output), synthetic
}

// aiperfPower takes the power only where the GPUs that were watched are known to be the server's.
func (r *reader) aiperfPower(doc node, run *results.Run, l *results.Level) {
	gpus := map[string]node{} // by UUID, since two exporters may report one GPU
	exporters := doc.at("telemetry_data.endpoints")
	for _, exporter := range exporters.keys() {
		listed := exporters.key(exporter).at("gpus")
		for _, id := range listed.keys() {
			uuid := cmp.Or(listed.key(id).at("gpu_uuid").text(), exporter+id)
			gpus[uuid] = firstOf(gpus[uuid], listed.key(id))
		}
	}
	if len(gpus) == 0 {
		return
	}
	if len(gpus) != *cmp.Or(r.Run.GPUCount, results.OrZero(r.Join).GPUCount, new(1)) {
		r.note("Left out the power of the %d GPUs that AIPerf watched; if they were the server's, give --gpus %[1]d", len(gpus))
		return
	}
	var watts float64
	for _, id := range slices.Sorted(maps.Keys(gpus)) {
		run.GPUName = gpus[id].at("gpu_name").text()
		power := gpus[id].at("metrics.gpu_power_usage", "metrics.nvidia_power_usage")
		if power.at("unit").text() != "W" || power.at("avg").number() == nil {
			return
		}
		watts += *power.at("avg").number()
	}
	l.Watts = &watts
}
