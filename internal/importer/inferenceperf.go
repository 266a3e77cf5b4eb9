package importer

import (
	"fmt"

	"infercard/internal/results"
)

// readInferencePerf reads the report of one stage. Its times are in seconds.
func readInferencePerf(doc node) (part, error) {
	var l results.Level
	l.Users = doc.at("load_summary.concurrency").count()
	if l.Users == nil {
		l.Rate = doc.at("load_summary.requested_rate").number()
	}
	if l.Users == nil && l.Rate == nil {
		const remedy = "import its stage_N_lifecycle_metrics.json files"
		return part{}, fmt.Errorf("%w: it sums up all of inference-perf's stages; %s", errNoReport, remedy)
	}
	served := doc.at("successes")
	l.Failed = doc.at("failures.count").count()
	l.Requests = new(served.at("count").countOrZero() + results.OrZero(l.Failed))
	l.TTFT = served.at("latency.time_to_first_token").latency(1000)
	l.ITL = served.at("latency.inter_token_latency").latency(1000)
	l.TPOT = served.at("latency.time_per_output_token").latency(1000)
	l.E2E = served.at("latency.request_latency").latency(1000)
	l.RequestS = served.at("throughput.requests_per_sec").number()
	l.InputTokS = served.at("throughput.input_tokens_per_sec").number()
	l.OutputTokS = served.at("throughput.output_tokens_per_sec").number()
	l.InputTokensMean = served.at("prompt_len.mean", "prompt_tokens.mean").number()
	l.OutputTokensMean = served.at("output_len.mean", "output_tokens.mean").number()
	return part{run: results.Run{Tool: "inference-perf"}, levels: []results.Level{l}}, checkPercentiles(l)
}
