package importer

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"infercard/internal/badinput"
	"infercard/internal/results"
	"infercard/internal/testenv"
)

// A figureSource says where a tool keeps one of our columns, and the factor to our unit.
type figureSource struct {
	column, path string
	factor       float64
}

// figureSources is by tool. The path "none" is for a column that must stay null.
var figureSources = map[string][]figureSource{
	"vllm-bench": {
		{"users", "max_concurrency", 1},
		{"requests", "num_prompts", 1},
		{"ttft_p50_ms", "median_ttft_ms", 1},
		{"ttft_p99_ms", "p99_ttft_ms", 1},
		{"ttft_p95_ms", "p95_ttft_ms", 1},
		{"itl_p50_ms", "median_itl_ms", 1},
		{"tpot_p99_ms", "p99_tpot_ms", 1},
		{"e2e_p99_ms", "p99_e2el_ms", 1},
		{"output_tok_s", "output_throughput", 1},
		{"request_s", "request_throughput", 1},
		{"watts", "none", 1},
	},
	"genai-bench": {
		{"users", "aggregated_metrics.num_concurrency", 1},
		{"requests", "aggregated_metrics.num_requests", 1},
		{"itl_p50_ms", "none", 1},
		{"ttft_p99_ms", "aggregated_metrics.stats.ttft.p99", 1000},
		{"tpot_p50_ms", "aggregated_metrics.stats.tpot.p50", 1000},
		{"e2e_mean_ms", "aggregated_metrics.stats.e2e_latency.mean", 1000},
		{"input_tokens_mean", "aggregated_metrics.stats.num_input_tokens.mean", 1},
	},
	"guidellm": {
		{"ttft_p99_ms", "metrics.time_to_first_token_ms.successful.percentiles.p99", 1},
		{"itl_p50_ms", "none", 1},
		{"tpot_mean_ms", "metrics.inter_token_latency_ms.successful.mean", 1},
		{"e2e_p95_ms", "metrics.request_latency.successful.percentiles.p95", 1000},
		{"output_tok_s", "metrics.output_tokens_per_second.successful.mean", 1},
		{"rate", "config.strategy.rate", 1},
	},
	"aiperf": {
		{"users", "input_config.loadgen.concurrency", 1},
		{"ttft_p99_ms", "time_to_first_token.p99", 1},
		{"itl_p50_ms", "inter_chunk_latency.p50", 1},
		{"tpot_p50_ms", "inter_token_latency.p50", 1},
		{"e2e_mean_ms", "request_latency.avg", 1},
		{"output_tok_s", "output_token_throughput.avg", 1},
		{"watts", "telemetry_data.endpoints.localhost:9400.gpus.gpu_0.metrics.gpu_power_usage.avg", 1},
	},
}

// refusals gives the reason that a file is refused, by a part of its name.
var refusals = map[string]string{
	"SOURCES.tsv":         "no header",
	"experiment_metadata": "level files",
	".records.jsonl":      "profile_export_aiperf.json",
	"samples_":            "results_*.json",
	"README.md":           "has no line with",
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
		runs, _, err = Read([]string{path}, withModel)
	}
	if err != nil || len(runs) != 1 {
		t.Fatalf("%d runs, %v", len(runs), err)
	}
	if tool == "vllm-bench-logs" {
		checkPeerLog(t, runs[0], path)
		return
	}
	source := readSource(t, path)
	wantAbsent(t, runs[0], "/Users/", "/workspace", "/models/", "localhost", "127.0.0.1", "http")
	if tool == "lm-eval" {
		checkPeerScores(t, runs[0].Scores, source)
		return
	}
	var levels []node
	for _, level := range source.at("benchmarks").list() {
		levels = append(levels, level)
	}
	if len(levels) == 0 { // only GuideLLM puts several levels in one file
		levels = []node{source}
	}
	if len(runs[0].Levels) != len(levels) || figureSources[tool] == nil {
		t.Fatalf("%d levels, want %d", len(runs[0].Levels), len(levels))
	}
	for i, level := range levels {
		checkPeerLevel(t, runs[0].Levels[i], level, figureSources[tool])
	}
}

func checkPeerLog(t *testing.T, run results.Stored, path string) {
	wantAbsent(t, run, "/mnt", "/home", "hf_models", "nginx", "localhost", "http", "TOKEN", "riftvm")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	printed := strings.Join(strings.Fields(string(text)), " ")
	level := run.Levels[0]
	gpus := 8
	if strings.Contains(path, "rtx5090") {
		gpus = 1
	}
	for _, want := range []string{
		fmt.Sprintf("Output token throughput (tok/s): %.2f", *level.OutputTokS),
		fmt.Sprintf("P99 TTFT (ms): %.2f", *level.TTFT.P99),
		fmt.Sprintf("Median ITL (ms): %.2f", *level.ITL.P50),
		fmt.Sprintf("Failed requests: %d ", *level.Failed),
		fmt.Sprintf("--random-input-len %s --random-output-len %s ", level.Input, level.Output),
		fmt.Sprintf("--max-num-seqs %s ", run.Run.SettingsMap()["max-num-seqs"]),
		"vllm bench serve --model " + run.Run.Model + " ",
	} {
		if !strings.Contains(printed, want) || *run.Run.GPUCount != gpus {
			t.Errorf("on %d GPUs, the log has no %q", *run.Run.GPUCount, want)
		}
	}
}

func readSource(t *testing.T, path string) node {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return nodeOf(gjson.ParseBytes(data))
}

func checkPeerLevel(t *testing.T, level results.Level, source node, figures []figureSource) {
	for _, figure := range figures {
		got := results.ColumnNamed[results.Level](figure.column).Number(&level)
		want := source.at(figure.path).times(figure.factor)
		onlyOneIsNull := (got == nil) != (want == nil)
		gotValue, wantValue := results.OrZero(got), results.OrZero(want)
		if onlyOneIsNull || math.Abs(gotValue-wantValue) > 1e-9 {
			t.Errorf("%s is %v, and %s is %v", figure.column, gotValue, figure.path, wantValue)
		}
	}
}

func checkPeerScores(t *testing.T, scores []results.Score, source node) {
	filters := map[string][]string{
		"exact_match":        {"none", "flexible-extract", "custom-extract"},
		"exact_match_strict": {"strict-match"},
	}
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
			score += source.at("results." + task + ".exact_match," + filter).numberOrZero()
			stderr += source.at("results." + task + ".exact_match_stderr," + filter).numberOrZero()
		}
		n := source.at("n-samples." + task + ".effective").count()
		sameFigures := *s.Score == score && *s.Stderr == stderr
		sameCount := n == nil || *s.N == *n
		wantHeadline := s.Metric == "exact_match"
		if !sameFigures || !sameCount || s.Headline != wantHeadline {
			t.Errorf("%s: want %v ± %v", results.MarshalRow(s), score, stderr)
		}
	}
}

func TestAFolderOfPeerFilesMergesSweepsAndKeepsModelsApart(t *testing.T) {
	vllm := testenv.Shared(t, "data/peer-results/vllm-bench")
	aiperf := testenv.Shared(t, "data/peer-results/aiperf")
	runs, _, err := Read([]string{vllm, aiperf}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	type counts struct{ levels, profiles int }
	want := map[string]counts{
		"MiniMaxAI/MiniMax-M2.5":            {levels: 8, profiles: 1},
		"amd/Llama-3.1-70B-Instruct-FP8-KV": {levels: 2, profiles: 2},
		"deepseek-ai/DeepSeek-V4-Flash":     {levels: 1, profiles: 1},
		"amd/Kimi-K2.7-Code-MXFP4":          {levels: 3, profiles: 1},
		"Qwen/Qwen3-0.6B":                   {levels: 3, profiles: 1},
	}
	for _, run := range runs {
		got := counts{levels: len(run.Levels), profiles: len(run.Run.Profiles)}
		if got != want[run.Run.Model] || len(runs) != len(want) {
			t.Errorf("%s, one of %d runs, has %v levels and profiles", run.Run.Model, len(runs), got)
		}
	}
}
