package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/workload"
)

const genAIMetadata = "experiment_metadata.json"

// readGenAIBench reads one level's file, with the metadata beside it.
func readGenAIBench(path string, doc node) (part, error) {
	meta, err := readGenAIMetadata(filepath.Dir(path))
	if err != nil {
		return part{}, err
	}
	unit := cmp.Or(doc.at("_time_unit").text(), "s")
	toMS, known := millisecondsIn[unit]
	if !known {
		return part{}, fmt.Errorf("its _time_unit is %q, where s or ms belongs", unit)
	}
	totals := doc.at("aggregated_metrics")
	l := results.Level{Profile: totals.at("scenario").text(), Users: totals.at("num_concurrency").count()}
	genAIWorkload(totals, meta, &l)
	l.Arrivals = results.Closed
	if !strings.Contains(meta.at("cmd").text(), "--spawn-rate") {
		l.Start = results.Burst
	}
	genAIFigures(totals, toMS, &l)
	return part{run: genAIRun(meta), levels: []results.Level{l}}, checkPercentiles(l)
}

// readGenAIMetadata returns null where the folder has none.
func readGenAIMetadata(dir string) (node, error) {
	var meta node
	path := filepath.Join(dir, genAIMetadata)
	text, err := dataset.ReadText(path, maxFileMiB)
	if errors.Is(err, fs.ErrNotExist) {
		return node{}, nil
	}
	if err != nil {
		return node{}, err
	}
	err = readDocuments(path, text, func(_ string, found node) error {
		meta = found
		return nil
	})
	return meta, err
}

func genAIWorkload(totals, meta node, l *results.Level) {
	scenario := totals.at("scenario")
	shape, err := workload.Parse(scenario.text())
	switch {
	case err != nil:
		l.Endpoint = llm.Chat
		l.PromptSource = replayOf(scenario, meta.at("dataset_path"))
	case hasImage(shape): // genai-bench's image scenarios set no text lengths
		l.Endpoint = llm.Chat
		l.Images = shape.Image.String()
		l.PromptSource = synthetic
	default:
		l.Protocol = shape.Protocol()
	}
	endpoint := endpointOf(meta.at("task").text())
	if endpoint == llm.Embeddings || endpoint == rerank {
		l.Endpoint = endpoint
	}
}

func genAIFigures(totals node, toMS float64, l *results.Level) {
	stats := totals.at("stats")
	l.Requests = totals.at("num_requests").count()
	l.Failed = totals.at("num_error_requests").count()
	l.TTFT = stats.at("ttft").latency(toMS)
	l.TPOT = stats.at("tpot").latency(toMS)
	l.E2E = stats.at("e2e_latency").latency(toMS)
	perSecond := totals.at("requests_per_second")
	l.RequestS = cmp.Or(perSecond.number(), totals.at("requests_per_minute").times(1.0/60))
	// In older files, which lack run_duration, these two are one request's speeds and not the server's.
	if totals.has("run_duration") {
		l.OutputTokS = totals.at("mean_output_throughput_tokens_per_s").number()
		l.InputTokS = totals.at("mean_input_throughput_tokens_per_s").number()
	}
	l.InputTokensMean = stats.at("num_input_tokens.mean").number()
	l.OutputTokensMean = stats.at("num_output_tokens.mean").number()
	if l.IsEmbedding() {
		l.Batch = totals.at("batch_size").count()
		l.InputsS = perSecond.times(inputsPerRequest(*l))
	}
}

func genAIRun(meta node) results.Run {
	run := results.Run{Tool: toolName("genai-bench", meta.at("benchmark_version"))}
	run.Model = meta.at("api_model_name", "model").text()
	run.Engine = strings.ToLower(meta.at("server_engine").text())
	run.EngineVersion = meta.at("server_version").text()
	run.Hardware = meta.at("server_gpu_type").text()
	run.GPUCount = meta.at("server_gpu_count").count()
	return run
}
