package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/results"
)

func printedSummary(loadLine string, tokS float64) string {
	const summary = `============ Serving Benchmark Result ============
Successful requests:                     98
Failed requests:                         2
%s
Benchmark duration (s):                  700.00
Total input tokens:                      9800
Total generated tokens:                  4900
Request throughput (req/s):              0.14
Output token throughput (tok/s):         %.2f
Peak output token throughput (tok/s):    9999.00
---------------Time to First Token----------------
Median TTFT (ms):                        20.50
P99 TTFT (ms):                           80.25
-----Time per Output Token (excl. 1st token)------
Median TPOT (ms):                        9.00
==================================================
`
	return fmt.Sprintf(summary, loadLine, tokS)
}

func usersLine(users int) string { return fmt.Sprint("Maximum request concurrency:  ", users) }

// importTexts saves each text under its name, and imports the folder.
func importTexts(t *testing.T, options Options, texts map[string]string) ([]results.Stored, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	runs, _, err := Read([]string{dir}, options)
	return runs, err
}

const printedClient = "$ vllm bench serve --model org/m \\\n" +
	"  --backend openai-chat --random-input-len 100 --random-output-len=50 --base-url http://inside:1 | tee out\n"

func TestALogOfSeveralResultsKeepsEachWithItsCommands(t *testing.T) {
	const server = "$ vllm serve /home/ann/m -tp 2 --api-key hunter22 --chat-template /home/ann/t.jinja --max-num-seqs "
	first := printedSummary(usersLine(4), 10)
	second := printedSummary(usersLine(8), 20)
	third := printedSummary(usersLine(8), 30)
	before := server + "8\n" + printedClient + first + printedClient + second + server + "16\n" + printedClient + third
	after := first + server + "8\n" + printedClient + second + printedClient + third + server + "16\n" + printedClient
	for name, text := range map[string]string{
		"commands first":     before,
		"commands after":     after,
		"saved on Windows":   "\ufeff" + strings.ReplaceAll(before, "\n", "\r\n"),
		"with colour":        strings.ReplaceAll(before, "P99", "\x1b[1mP99\x1b[0m"),
		"with container tag": strings.ReplaceAll(before, "\nMedian", "\nbench-1  | Median"),
	} {
		runs, err := importTexts(t, Options{}, map[string]string{"sweep.log": text})
		if err != nil || len(runs) != 2 || len(runs[0].Levels) != 2 {
			t.Fatalf("%s: %v, %+v", name, err, runs)
		}
		run, level := runs[1].Run, runs[1].Levels[0]
		got := fmt.Sprintln(run.Model, *run.GPUCount, run.SettingsMap()["max-num-seqs"], level.Profile,
			*level.Users, *level.Requests, *level.Failed, *level.OutputTokS, *level.TTFT.P50, *level.TTFT.P99)
		if want := "org/m 2 16 chat-100-50 8 100 2 30 20.5 80.25\n"; got != want {
			t.Errorf("%s: got %s", name, got)
		}
		wantAbsent(t, runs[0], "/home", "ann", "hunter22", "inside")
	}
}

func TestAPrintedRateIsAnOpenLoop(t *testing.T) {
	const arguments = "Namespace(backend='vllm', model='org/m', num_prompts=100, " +
		"request_rate=2.5, max_concurrency=None)\n"
	runs, err := importTexts(t, Options{}, map[string]string{"a.txt": arguments + printedSummary("", 10)})
	if err != nil {
		t.Fatal(err)
	}
	if level := runs[0].Levels[0]; *level.Rate != 2.5 || level.Arrivals != results.Poisson || level.Input != "100" {
		t.Errorf("got %s", results.MarshalRow(level))
	}
}

func TestLogsOfDifferentGPUsNeverMerge(t *testing.T) {
	log := printedSummary(usersLine(4), 10) + printedClient
	logs := map[string]string{"h100_x_8_m.txt": log, "B200-m.txt": log, "notes.txt": "no result"}
	runs, err := importTexts(t, Options{}, logs)
	if err != nil || len(runs) != 2 || runs[0].Run.Hardware != "b200" {
		t.Errorf("%v, %+v", err, runs)
	}
	_, err = importTexts(t, Options{Run: results.Run{Setup: results.Setup{Hardware: "mine"}}}, logs)
	wantError(t, err, "of different GPUs")
}

func TestALogThatCannotBeReadSaysWhy(t *testing.T) {
	whole := printedSummary(usersLine(4), 10)
	for want, text := range map[string]string{
		"cut short":          whole[:150],
		"which is no number": strings.Replace(whole, "80.25", "80,25", 1),
		"paste the command":  strings.Replace(printedSummary("", 10), "Failed", "Other", 1),
		"ramped up":          "vllm bench serve --ramp-up-strategy linear\n" + whole,
	} {
		_, err := importTexts(t, withModel, map[string]string{"a.txt": text})
		wantError(t, err, want)
	}
}

func TestSGLangAndInferencePerf(t *testing.T) {
	const sglang = `{"backend":"sglang","dataset_name":"random","request_rate":%d,"max_concurrency":null,` +
		`"random_input_len":64,"random_output_len":32,"random_range_ratio":1.0,"duration":10,"completed":20,` +
		`"total_output_tokens_retokenized":1,"output_throughput":64,"median_e2e_latency_ms":700,` +
		`"server_info":{"model_path":"org/m","api_key":"hunter22","tp_size":2}}` + "\n"
	twoLoads := fmt.Sprintf(sglang, 2) + fmt.Sprintf(sglang, 4)
	runs, err := importTexts(t, Options{}, map[string]string{"s.jsonl": twoLoads})
	if err != nil {
		t.Fatal(err)
	}
	level := runs[0].Levels[1]
	if level.Profile != "completions-64-32" || *level.Rate != 4 || *level.E2E.P50 != 700 || level.Failed != nil {
		t.Errorf("got %s", results.MarshalRow(level))
	}
	wantAbsent(t, runs[0], "hunter22")

	const stage = `{"load_summary":{"count":10,"requested_rate":3},"failures":{"count":4},` +
		`"successes":{"count":6,"latency":{"time_to_first_token":{"median":0.25,"p99":0.5}}}}`
	summary := strings.Replace(stage, `,"requested_rate":3`, "", 1)
	runs, err = importTexts(t, withModel, map[string]string{"stage_0.json": stage, "summary.json": summary})
	if err != nil || len(runs[0].Levels) != 1 {
		t.Fatal(err, runs)
	}
	level = runs[0].Levels[0]
	if *level.Rate != 3 || *level.Requests != 10 || *level.Failed != 4 || *level.TTFT.P50 != 250 {
		t.Errorf("got %s", results.MarshalRow(level))
	}
}
