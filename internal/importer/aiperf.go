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
	if err != nil {
		return part{}, err
	}
	if err := aiperfLoad(config, &l); err != nil {
		return part{}, err
	}
	l.Endpoint = endpointOf(config.at("endpoint.type").text())
	aiperfWorkload(config, &l)
	models := config.at("endpoint.model_names", "models.items")
	if models.length() > 1 {
		return part{}, errors.New("mixes the requests of several models; measure one at a time")
	}
	run := results.Run{Tool: toolName("AIPerf", doc.at("aiperf_version"))}
	run.Model = cmp.Or(models.first().at("name"), models.first()).text()
	r.aiperfPower(doc, &run, &l)
	return part{run: run, levels: []results.Level{l}}, nil
}

// aiperfMetrics reads a report's metrics, and keeps the last wrong unit that it meets as its error.
type aiperfMetrics struct {
	doc node
	err error
}

func (m *aiperfMetrics) latency(name string) results.Latency {
	metric := m.doc.key(name)
	unit := metric.at("unit").text()
	toMS, known := millisecondsIn[unit]
	if !known && metric.value != nil {
		m.err = fmt.Errorf("%s is in %q, which is no known unit of time", name, unit)
	}
	return metric.latency(toMS)
}

func (m *aiperfMetrics) mean(name, wantUnit string) *float64 {
	metric := m.doc.key(name)
	unit := metric.at("unit").text()
	if unit != wantUnit && metric.value != nil {
		m.err = fmt.Errorf("%s is in %q, where %s belongs", name, unit, wantUnit)
	}
	return metric.at("avg").number()
}

func aiperfFigures(doc node) (results.Level, error) {
	l := results.Level{StartedAt: doc.at("start_time").time()}
	succeeded := doc.at("request_count.avg").countOrZero()
	failed := doc.at("error_request_count.avg").countOrZero()
	l.Requests = new(succeeded + failed)
	l.Failed = &failed

	metrics := aiperfMetrics{doc: doc}
	l.TTFT = metrics.latency("time_to_first_token")
	// AIPerf's inter-token latency is a mean for each request, which is our TPOT. Our ITL is its gap between chunks.
	l.ITL = metrics.latency("inter_chunk_latency")
	l.TPOT = metrics.latency("inter_token_latency")
	l.TokensPerChunk = tokensPerChunk(l, nil)
	l.E2E = metrics.latency("request_latency")
	l.RequestS = metrics.mean("request_throughput", "requests/sec")
	l.OutputTokS = metrics.mean("output_token_throughput", "tokens/sec")
	l.InputTokS = metrics.mean("input_token_throughput", "tokens/sec")
	l.InFlightMean = metrics.mean("effective_concurrency", "requests")
	l.InputTokensMean = metrics.mean("input_sequence_length", "tokens")
	l.OutputTokensMean = metrics.mean("output_sequence_length", "tokens")
	return l, cmp.Or(metrics.err, checkPercentiles(l))
}

func aiperfLoad(config node, l *results.Level) error {
	load, err := aiperfLoadSettings(config)
	if err != nil {
		return err
	}
	users := load.at("concurrency").count()
	l.Rate = load.at("request_rate", "rate").number()
	if l.Rate != nil {
		arrivals := load.at("arrival_pattern", "request_rate_mode", "type").text()
		l.Arrivals = cappedArrivals(cmp.Or(arrivals, results.Poisson), users)
		return nil
	}
	if config.at("input.fixed_schedule").value == true || load.at("type").text() == "fixed_schedule" {
		return errors.New("replays a fixed schedule, which sets neither users nor a rate")
	}
	l.Users = cmp.Or(users, new(1))
	l.Arrivals = results.Closed
	if load.at("concurrency_ramp_duration", "concurrency_ramp").value == nil {
		l.Start = results.Burst
	}
	return nil
}

// aiperfLoadSettings finds the load under loadgen, or else in the one measured phase.
func aiperfLoadSettings(config node) (node, error) {
	if config.has("loadgen") {
		return config.at("loadgen"), nil
	}
	var measured []node
	for _, phase := range config.at("phases").list() {
		excluded := phase.at("exclude_from_results").value == true
		isWarmup := phase.at("kind", "name").text() == "warmup"
		if !excluded && !isWarmup {
			measured = append(measured, phase)
		}
	}
	if len(measured) != 1 {
		const message = "has %d measured phases, so its figures belong to no one load; measure one phase at a time"
		return node{}, fmt.Errorf(message, len(measured))
	}
	return measured[0], nil
}

// aiperfReplayKeys are the settings that make a workload more than random text of given lengths.
var aiperfReplayKeys = []string{
	"public_dataset", "dataset", "file", "path",
	"prompt.sequence_distribution", "prompts.sequence_distribution",
	"prompt.prefix_prompt", "prefix_prompts",
	"image.width", "images.width",
	"conversation.turn", "turns",
}

func aiperfWorkload(config node, l *results.Level) {
	data := cmp.Or(config.at("input"), config.at("datasets").first())
	input := data.at("prompt.input_tokens", "prompts.isl")
	output := data.at("prompt.output_tokens", "prompts.osl")
	if setting := data.at(aiperfReplayKeys...); setting.value != nil {
		l.PromptSource = replayOf(setting, input, output)
		return
	}
	l.Input = aiperfLength(input)
	l.Output = aiperfLength(output)
	l.PromptSource = synthetic
}

func aiperfLength(n node) string {
	return lengthOf(n.at("mean", "value"), n.at("stddev"), n.at("min"), n.at("max"))
}

// aiperfPower takes the power only where the GPUs that were watched are known to be the server's.
func (r *reader) aiperfPower(doc node, run *results.Run, l *results.Level) {
	gpus := aiperfGPUs(doc)
	if len(gpus) == 0 {
		return
	}
	joined := results.OrZero(r.Join)
	serverGPUs := cmp.Or(r.Run.GPUCount, joined.GPUCount, new(1))
	if len(gpus) != *serverGPUs {
		const note = "Left out the power of the %d GPUs that AIPerf watched; if they were the server's, give --gpus %d"
		r.note(note, len(gpus), len(gpus))
		return
	}
	var total float64
	for _, uuid := range slices.Sorted(maps.Keys(gpus)) {
		gpu := gpus[uuid]
		run.GPUName = gpu.at("gpu_name").text()
		power := gpu.at("metrics.gpu_power_usage", "metrics.nvidia_power_usage")
		watts := power.at("avg").number()
		if power.at("unit").text() != "W" || watts == nil {
			return
		}
		total += *watts
	}
	l.Watts = &total
}

// aiperfGPUs returns the watched GPUs by UUID, since two exporters may report one GPU.
func aiperfGPUs(doc node) map[string]node {
	gpus := map[string]node{}
	exporters := doc.at("telemetry_data.endpoints")
	for _, exporter := range exporters.keys() {
		listed := exporters.key(exporter).at("gpus")
		for _, id := range listed.keys() {
			gpu := listed.key(id)
			uuid := cmp.Or(gpu.at("gpu_uuid").text(), exporter+id)
			gpus[uuid] = cmp.Or(gpus[uuid], gpu)
		}
	}
	return gpus
}
