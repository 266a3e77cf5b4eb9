package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/workload"
)

const genAIMetadata = "experiment_metadata.json"

// readGenAIBench reads one level's file, with the metadata beside it.
func readGenAIBench(path string, doc node) (part, error) {
	var meta node
	err := readDocuments(filepath.Join(filepath.Dir(path), genAIMetadata), func(_ string, found node) error {
		meta = found
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return part{}, err
	}
	unit := cmp.Or(doc.at("_time_unit").text(), "s")
	toMS, known := millisecondsIn[unit]
	if !known {
		return part{}, fmt.Errorf("its _time_unit is %q, where s or ms belongs", unit)
	}
	totals := doc.at("aggregated_metrics")
	delay := func(name string) results.Latency {
		return latency(func(figure string) *float64 { return totals.at("stats").key(name).key(figure).times(toMS) }, "mean")
	}
	l := results.Level{Profile: totals.at("scenario").text(), Users: totals.at("num_concurrency").count()}
	if profile, err := workload.Parse(l.Profile); err == nil && profile.Image == (workload.Image{}) {
		l.Protocol = profile.Protocol()
	} else if err == nil { // its image scenarios set no text lengths
		l.Endpoint, l.Images, l.PromptSource = llm.Chat, profile.Image.String(), synthetic
	} else {
		l.Endpoint, l.PromptSource = llm.Chat, replayOf(totals.at("scenario"), meta.at("dataset_path"))
	}
	if task := endpointOf(meta.at("task").text()); task == llm.Embeddings || task == "rerank" {
		l.Endpoint = task
	}
	if l.Arrivals = results.Closed; !strings.Contains(meta.at("cmd").text(), "--spawn-rate") {
		l.Start = results.Burst
	}
	l.Requests, l.Failed = totals.at("num_requests").count(), totals.at("num_error_requests").count()
	l.TTFT, l.TPOT, l.E2E = delay("ttft"), delay("tpot"), delay("e2e_latency")
	l.RequestS = cmp.Or(totals.at("requests_per_second").number(), totals.at("requests_per_minute").times(1.0/60))
	if totals.has("run_duration") { // before that key came, these two were one request's speeds
		l.OutputTokS = totals.at("mean_output_throughput_tokens_per_s").number()
		l.InputTokS = totals.at("mean_input_throughput_tokens_per_s").number()
	}
	l.InputTokensMean, l.OutputTokensMean = totals.at("stats.num_input_tokens.mean").number(), totals.at("stats.num_output_tokens.mean").number()
	if l.IsEmbedding() {
		l.Batch = totals.at("batch_size").count()
		l.InputsS = totals.at("requests_per_second").times(float64(max(1, results.OrZero(l.Batch))))
	}
	run := results.Run{Tool: toolName("genai-bench", meta.at("benchmark_version")), EngineVersion: meta.at("server_version").text()}
	run.Model, run.Engine = meta.at("api_model_name", "model").text(), strings.ToLower(meta.at("server_engine").text())
	run.Hardware, run.GPUCount = meta.at("server_gpu_type").text(), meta.at("server_gpu_count").count()
	return part{run: run, levels: []results.Level{l}}, nil
}
