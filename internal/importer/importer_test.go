package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

var named = Options{Run: results.Run{Setup: results.Setup{Model: "m"}}}

func vllm(model string, users, tokens int, more string) string {
	return fmt.Sprintf(`{"model_id":%q,"backend":"openai-chat","date":"20260102-030405","duration":2,"completed":2,"num_prompts":3,"request_rate":"inf",`+
		`"max_concurrency":%d,"total_input_tokens":%d,"total_output_tokens":6,"p99_ttft_ms":7%s}`+"\n", model, users, 2*tokens, more)
}

const (
	aiperfPhases = `{"request_count":{"avg":4},"error_request_count":{"avg":1},"time_to_first_token":{"unit":"sec","p99":0.5},"inter_token_latency":{"unit":"ms","p50":9},
		"input_config":{"models":{"items":[{"name":"m"}]},"endpoint":{"type":"chat"},"datasets":[{"prompts":{"isl":{"mean":32},"osl":{"mean":16}}}],
		"phases":[{"kind":"warmup","concurrency":1},{"kind":"profiling","type":"concurrency","concurrency":2}]}}`
	genAIEmbedding = `{"_time_unit":"ms","aggregated_metrics":{"scenario":"E(8)","num_concurrency":1,"batch_size":4,"run_duration":1,"requests_per_second":5,
		"mean_output_throughput_tokens_per_s":0,"stats":{"ttft":{"p50":30},"e2e_latency":{"p50":30}}}}`
	guideLLMOne = `{"benchmarks":[{"config":{"backend":{"model":"m"},"strategy":{"type_":"concurrent","streams":8,"rampup_duration":5}},
		"metrics":{"requests_per_second":{"successful":{"mean":2}},"time_to_first_token_ms":{"successful":{"mean":0}},
		"inter_token_latency_ms":{"successful":{"median":4}},"time_per_output_token_ms":{"successful":{"median":6}}}}]}`
	lmEvalGroup = `{"model_name":"/home/ann/m","lm_eval_version":"0.4.9.1","config":{"model_args":"api_key=hunter22,base_url=http://inside:1"},
		"samples":{"gpqa":[{"doc":"a private NaN question"}]},"configs":{},"group_subtasks":{"mmlu_pro":["mmlu_pro_law","mmlu_pro_art"],"mmlu_pro_art":[]},
		"n-samples":{"mmlu_pro_law":{"original":9,"effective":2},"mmlu_pro_art":{"original":7,"effective":2}},
		"results":{"mmlu_pro":{"exact_match,custom-extract":0.75,"exact_match_stderr,custom-extract":NaN},"wikitext":{"word_perplexity,none":12},
		"mmlu_pro_law":{"exact_match,custom-extract":0.5,"exact_match_stderr,custom-extract":"N/A"},"mmlu_pro_art":{"exact_match,custom-extract":1}}}`
	levelsTable = "profile,users,ttft_p99_ms,output_tok_s\nchat-128-128,4,61.5,1625\n"
)

// read imports a folder of the files, given as name and text in turn.
func read(t testing.TB, options Options, files ...string) ([]results.Stored, error) {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	runs, _, err := Read([]string{dir}, options)
	return runs, err
}

func textOf(runs ...results.Stored) (text string) {
	for _, run := range runs {
		text += string(results.MarshalRow(run.Run))
		for _, l := range run.Levels {
			text += string(results.MarshalRow(l))
		}
		for _, s := range run.Scores {
			text += string(results.MarshalRow(s))
		}
	}
	return text
}

func wantError(t *testing.T, err error, reason string) {
	t.Helper()
	if !badinput.Is(err) || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v, want bad input with %q", err, reason)
	}
}

func wantAbsent(t *testing.T, run results.Stored, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(textOf(run), text) {
			t.Errorf("%q came along", text)
		}
	}
}

func TestFormatsMapByMeaningAndUnit(t *testing.T) {
	details := `,"ttfts":[0.1,0,0.3],"itls":[[0.01,0.03],[],[0.02,0.02]],"output_lens":[3,0,3],"errors":["","no route to inside",""]`
	for name, c := range map[string]struct {
		options    Options
		file, text string
		want       []string
	}{
		"vllm, old":      {Options{}, "a.json", vllm("m", 4, 128, ""), []string{`"requests":3,"failed":1`, `"profile":"chat-128-3"`, `"start":"burst"`, `"prompt_source":null`, `"e2e_p99_ms":null`, `"source":"imported"`}},
		"vllm, detailed": {Options{}, "a.json", vllm("m", 4, 128, details), []string{`"ttft_p50_ms":200,`, `"ttft_p99_ms":7,`, `"e2e_p50_ms":240,`, `"tpot_p50_ms":20,`}},
		"vllm, appended": {Options{}, "a.jsonl", vllm("m", 4, 128, "") + vllm("m", 4, 128, `,"p90_itl_ms":1`) + vllm("m", 4, 1024, ""), []string{`"repeat":2`, `"name":"chat-1024-3"`, `"name":"chat-128-3"`}},
		"vllm, open":     {Options{}, "a.json", vllm("m", 4, 128, `,"request_rate":2.5,"burstiness":Infinity`), []string{`"users":null,"rate":2.5`, `"arrivals":"constant, at most 4 at once"`}},
		"vllm, named":    {Options{Profile: "mine-128-3", Start: "steady"}, "a.json", vllm("m", 4, 140, ""), []string{`"input":"128","output":"3","prompt_source":"random"`, `"start":"steady"`}},
		"aiperf":         {Options{}, "a.json", aiperfPhases, []string{`"users":2`, `"requests":5,"failed":1`, `"ttft_p99_ms":500`, `"tpot_p50_ms":9`, `"itl_p50_ms":null`, `"profile":"chat-32-16"`}},
		"genai-bench":    {named, "a.json", genAIEmbedding, []string{`"batch":4`, `"inputs_s":20`, `"ttft_p50_ms":null`, `"e2e_p50_ms":30,`, `"output_tok_s":null`}},
		"guidellm":       {Options{}, "a.json", guideLLMOne, []string{`"users":8`, `"start":null`, `"tpot_p50_ms":4`, `"ttft_mean_ms":null`}},
		"lm-eval":        {Options{}, "a.json", lmEvalGroup, []string{`"model":"m"`, `"lm-eval 0.4.9.1"`, `"MMLU-Pro","metric":"exact_match","subject":null,"headline":true,"score":0.75,"stderr":null,"n":4,"n_planned":null,"n_total":16`, `"subject":"law"`}},
		"levels":         {named, "a.csv", "\ufeffMy sweep\r\n\r\nProfile;Users;TTFT p99 ms;Watts\r\nchat-128-128;4;61.5;\r\n", []string{`"ttft_p99_ms":61.5`, `"watts":null`, `"input":"128"`, `"start":null`}},
		"scores":         {Options{}, "a.csv", "model,task,score,launch_command\nm,GPQA\u00a0Diamond,49.5%,serve /home/ann/m --api-key hunter22 http://inside\n", []string{`"task":"gpqa_diamond"`, `"headline":true,"score":0.495`}},
		"joined":         {Options{Join: &results.Setup{Model: "ours", Hardware: "h100"}}, "a.json", lmEvalGroup, []string{`"model":"ours","revision":null,"precision":null,"hardware":"h100"`}},
	} {
		t.Run(name, func(t *testing.T) {
			runs, err := read(t, c.options, c.file, c.text)
			if err != nil || len(runs) != 1 {
				t.Fatalf("%d runs, %v", len(runs), err)
			}
			for _, want := range c.want {
				if !strings.Contains(textOf(runs...), want) {
					t.Errorf("no %s in %s", want, textOf(runs...))
				}
			}
			wantAbsent(t, runs[0], "hunter22", "inside", "/home/ann", "private", "wikitext")
		})
	}
}

func TestARunDependsOnContentAlone(t *testing.T) {
	one, four := vllm("m", 1, 128, ""), vllm("m", 4, 128, "")
	first, _ := read(t, Options{}, "a.json", one, "b.json", four)
	again, _ := read(t, Options{}, "x.json", four, "y.json", one, "copy.json", one, "notes.csv", "a,b\n")
	other, _ := read(t, Options{}, "a.json", one)
	if len(first) != 1 || textOf(first...) != textOf(again...) || first[0].Run.RunID == other[0].Run.RunID {
		t.Errorf("got\n%s\n%s\n%s", textOf(first...), textOf(again...), textOf(other...))
	}
}

func TestBadInputIsRefusedWithItsReason(t *testing.T) {
	row := func(from, to string) []string { return []string{"a.csv", strings.Replace(levelsTable, from, to, 1)} }
	for reason, files := range map[string][]string{
		`a.csv:2: unknown column "ttft_p99"`:   row("ttft_p99_ms", "ttft_p99"),
		`a.csv:2: output_tok_s is "1,625"`:     row("1625", `"1,625"`),
		`a.csv:2: users is "1.000"`:            row(",4,", ",1.000,"),
		`a.csv:2: ttft_p99_ms is "1.99 s"`:     row("61.5", "1.99 s"),
		"a.csv:2: ttft_p99_ms is -1":           row("61.5", "-1"),
		"a.csv:2: a level needs either users":  row(",4,", ",,"),
		"a row that sums up others":            row("chat-128-128", "Total"),
		"its control characters":               row("chat", "\x1b[32mchat"),
		"a.csv:2: score is 63.2":               {"a.csv", "task,score\ngsm8k,63.2\n"},
		"a.csv:3: gives a second accuracy":     {"a.csv", "task,score\ngsm8k,0.6\ngsm8k,0.7\n"},
		"a.csv:2: started_at is":               {"a.csv", "task,score,started_at\ngsm8k,0.6,01/02/2026\n"},
		"a.csv:3: its run_id differs":          {"a.csv", "run_id,users\na,1\nb,2\n"},
		"source is simulated":                  {"a.csv", "source,users\nsimulated,1\n"},
		"hold no level or score":               {"a.csv", "model\nm\n"},
		"are of different models":              {"a.json", vllm("a", 1, 8, ""), "b.json", vllm("b", 2, 8, "")},
		"a.json: is cut short":                 {"a.json", vllm("m", 1, 8, "")[:40]},
		"a.json: is nested over 64":            {"a.json", strings.Repeat("[", 65)},
		`time_to_first_token is in "hours"`:    {"a.json", strings.Replace(aiperfPhases, `"sec"`, `"hours"`, 1)},
		"holds no result file that can be imp": {"a.json", "{}", "b.csv", "x,y\n1,2\n"},
	} {
		_, err := read(t, named, files...)
		wantError(t, err, reason)
	}
	_, err := read(t, Options{Profile: "chat-128-128"}, "a.json", vllm("m", 1, 1024, ""))
	wantError(t, err, "not the profile chat-128-128")
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{vllm("m", 4, 128, ""), aiperfPhases, genAIEmbedding, guideLLMOne, lmEvalGroup, levelsTable, "task,score\ngsm8k,5%\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.json", "a.csv"} {
			runs, err := read(t, named, name, text)
			if err != nil && !badinput.Is(err) || err == nil && textOf(runs...) == "" {
				t.Errorf("%d runs, %v", len(runs), err)
			}
		}
	})
}
