package importer

import (
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

// sources says where each tool keeps a column, and the factor to our unit.
var sources = map[string][]struct {
	column, path string
	factor       float64
}{
	"vllm-bench": {
		{"users", "max_concurrency", 1}, {"requests", "num_prompts", 1}, {"ttft_p50_ms", "median_ttft_ms", 1}, {"ttft_p99_ms", "p99_ttft_ms", 1},
		{"ttft_p95_ms", "p95_ttft_ms", 1}, {"itl_p50_ms", "median_itl_ms", 1}, {"tpot_p99_ms", "p99_tpot_ms", 1}, {"e2e_p99_ms", "p99_e2el_ms", 1},
		{"output_tok_s", "output_throughput", 1}, {"request_s", "request_throughput", 1}, {"watts", "none", 1},
	},
	"genai-bench": {
		{"users", "aggregated_metrics.num_concurrency", 1}, {"requests", "aggregated_metrics.num_requests", 1}, {"itl_p50_ms", "none", 1},
		{"ttft_p99_ms", "aggregated_metrics.stats.ttft.p99", 1000}, {"tpot_p50_ms", "aggregated_metrics.stats.tpot.p50", 1000},
		{"e2e_mean_ms", "aggregated_metrics.stats.e2e_latency.mean", 1000}, {"input_tokens_mean", "aggregated_metrics.stats.num_input_tokens.mean", 1},
	},
	"guidellm": {
		{"ttft_p99_ms", "metrics.time_to_first_token_ms.successful.percentiles.p99", 1}, {"itl_p50_ms", "none", 1},
		{"tpot_mean_ms", "metrics.inter_token_latency_ms.successful.mean", 1}, {"e2e_p95_ms", "metrics.request_latency.successful.percentiles.p95", 1000},
		{"output_tok_s", "metrics.output_tokens_per_second.successful.mean", 1}, {"rate", "config.strategy.rate", 1},
	},
	"aiperf": {
		{"users", "input_config.loadgen.concurrency", 1}, {"ttft_p99_ms", "time_to_first_token.p99", 1}, {"itl_p50_ms", "inter_chunk_latency.p50", 1},
		{"tpot_p50_ms", "inter_token_latency.p50", 1}, {"e2e_mean_ms", "request_latency.avg", 1}, {"output_tok_s", "output_token_throughput.avg", 1},
		{"watts", "telemetry_data.endpoints.localhost:9400.gpus.gpu_0.metrics.gpu_power_usage.avg", 1},
	},
}

// refusals gives the reason that a file is refused, by a part of its name.
var refusals = map[string]string{
	"SOURCES.tsv": "no header", "experiment_metadata": "level files", ".records.jsonl": "profile_export_aiperf.json", "samples_": "results_*.json",
}

func TestEveryPeerFileImportsWithItsFiguresOrIsRefused(t *testing.T) {
	root := testenv.Shared(t, "data/peer-results")
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tool, _, _ := strings.Cut(name, "/")
			t.Run(name, func(t *testing.T) { checkPeerFile(t, tool, filepath.Join(root, name)) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func checkPeerFile(t *testing.T, tool, path string) {
	runs, _, err := Read([]string{path}, Options{})
	for name, reason := range refusals {
		if strings.Contains(path, name) {
			wantError(t, err, reason)
			return
		}
	}
	if badinput.Is(err) && strings.Contains(err.Error(), "give --model") {
		runs, _, err = Read([]string{path}, named)
	}
	if err != nil || len(runs) != 1 {
		t.Fatalf("%d runs, %v", len(runs), err)
	}
	var source node
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &source.value) != nil {
		t.Fatal("cannot read the source", err)
	}
	wantAbsent(t, runs[0], "/Users/", "/workspace", "/models/", "localhost", "127.0.0.1", "http")
	if tool == "lm-eval" {
		checkPeerScores(t, runs[0].Scores, source)
		return
	}
	levels := append(source.at("benchmarks").list(), source)[:max(1, len(source.at("benchmarks").list()))]
	if len(runs[0].Levels) != len(levels) || sources[tool] == nil {
		t.Fatalf("%d levels, want %d", len(runs[0].Levels), len(levels))
	}
	for i, level := range levels {
		for _, s := range sources[tool] {
			got, want := results.ColumnNamed[results.Level](s.column).Number(&runs[0].Levels[i]), level.at(s.path).times(s.factor)
			if (got == nil) != (want == nil) || math.Abs(results.OrZero(got)-results.OrZero(want)) > 1e-9 {
				t.Errorf("%s is %v, and %s is %v", s.column, results.OrZero(got), s.path, results.OrZero(want))
			}
		}
	}
}

func checkPeerScores(t *testing.T, scores []results.Score, source node) {
	filters := map[string][]string{"exact_match": {"none", "flexible-extract", "custom-extract"}, "exact_match_strict": {"strict-match"}}
	want := 0
	for _, task := range source.at("results").keys() {
		want += len(metricKeys(source, task))
	}
	if len(scores) != want {
		t.Errorf("%d scores, want %d", len(scores), want)
	}
	for _, s := range scores {
		task := strings.TrimSuffix(s.Task+"_"+s.Subject, "_")
		var score, stderr float64
		for _, filter := range filters[s.Metric] {
			score += results.OrZero(source.at("results." + task + ".exact_match," + filter).number())
			stderr += results.OrZero(source.at("results." + task + ".exact_match_stderr," + filter).number())
		}
		n := source.at("n-samples." + task + ".effective").count()
		if *s.Score != score || *s.Stderr != stderr || n != nil && *s.N != *n || s.Headline != (s.Metric == "exact_match") {
			t.Errorf("%s: want %v ± %v", results.MarshalRow(s), score, stderr)
		}
	}
}

func TestAFolderOfPeerFilesMergesSweepsAndKeepsModelsApart(t *testing.T) {
	runs, _, err := Read([]string{testenv.Shared(t, "data/peer-results/vllm-bench"), testenv.Shared(t, "data/peer-results/aiperf")}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string][2]int{
		"MiniMaxAI/MiniMax-M2.5": {8, 1}, "amd/Llama-3.1-70B-Instruct-FP8-KV": {2, 2}, "deepseek-ai/DeepSeek-V4-Flash": {1, 1},
		"amd/Kimi-K2.7-Code-MXFP4": {3, 1}, "Qwen/Qwen3-0.6B": {3, 1},
	}
	for _, run := range runs {
		if got := [2]int{len(run.Levels), len(run.Run.Profiles)}; got != want[run.Run.Model] || len(runs) != len(want) {
			t.Errorf("%s, one of %d runs, has %v levels and profiles", run.Run.Model, len(runs), got)
		}
	}
}
