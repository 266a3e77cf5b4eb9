package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"infercard/internal/results"
)

func composeFile(services ...string) string { return "services:\n" + strings.Join(services, "") }

func vllmService(port, width int) string {
	const service = "  s%d:\n    image: vllm/vllm-openai\n    ports:\n      - \"%[1]d:8000\"\n" +
		"    command: >\n      --model org/m\n      --tensor-parallel-size %d\n"
	return fmt.Sprintf(service, port, width)
}

func clientAt(port int) string { return fmt.Sprintf("vllm bench serve --model m --port %d\n", port) }

func TestAResultHasOnlyTheGPUsThatTheLogShowsForIt(t *testing.T) {
	const two, eight = "vllm serve org/m -tp 2\n", "vllm serve org/m -tp 8\n"
	const eightElsewhere = "vllm serve org/m -tp 8 --port 9001\n"
	first, second := printedSummary(usersLine(4), 10), printedSummary(usersLine(4), 20)
	bothPorts := clientAt(8000) + first + clientAt(9001) + second
	const containers = "docker run -p 9001:8000 \\\n i " + eight + "docker run i " + two
	composeAfter := first + composeFile(vllmService(1, 2)) + second + composeFile(vllmService(1, 8))
	cases := map[string]struct{ log, want string }{
		"a later server crashes":   {two + clientAt(8000) + first + eight + "Traceback\n", "2"},
		"an earlier one crashed":   {eight + two + clientAt(8000) + first, "2"},
		"only a later server":      {clientAt(8000) + first + eight, "null"},
		"two ports":                {two + eightElsewhere + bothPorts, "2 8"},
		"neither port":             {two + eightElsewhere + clientAt(7000) + first, "null"},
		"two ports and no client":  {two + eightElsewhere + first, "null"},
		"one of two is not shown":  {two + bothPorts, "2 null"},
		"ports of containers":      {containers + bothPorts, "2 8"},
		"Compose after each":       {composeAfter, "2 8"},
		"Compose with two ports":   {composeFile(vllmService(8000, 2), vllmService(9001, 8)) + bothPorts, "2 8"},
		"replicas behind a router": {composeFile(vllmService(1, 2), vllmService(2, 2)) + clientAt(80) + first, "4"},
		"unlike services":          {composeFile(vllmService(1, 2), vllmService(2, 8)) + clientAt(80) + first, "null"},
		"a variable":               {"vllm serve org/m --pipeline-parallel-size \"${N}\"\n" + first, "null"},
		"a variable of flags":      {"vllm serve org/m $FLAGS\n" + first, "null"},
		"a file of flags":          {"vllm serve org/m --config a.yaml\n" + first, "null"},
		"in a script":              {"sh -c \"vllm serve org/m -tp 2\"\nvllm server is up\n" + first, "2"},
	}
	for name, c := range cases {
		runs, notes, err := readNamed(t, "a.log", c.log)
		var counts []string
		for _, run := range runs {
			count := "null"
			if run.Run.GPUCount != nil {
				count = fmt.Sprint(*run.Run.GPUCount)
			}
			counts = append(counts, count)
		}
		got := strings.Join(counts, " ")
		if err != nil || got != c.want || strings.Contains(got, "null") != (notes != "") {
			t.Errorf("%s: got %q, the notes %q, and %v", name, got, notes, err)
		}
	}
}

func TestTheEngineIsWhatTheLogNames(t *testing.T) {
	const flags = "    command: --model-path org/m --tp 2\n"
	for server, want := range map[string]string{
		"sglang serve --model-path org/m --tp 2\n":                                   "sglang",
		composeFile("  a:\n    entrypoint: python -m sglang.launch_server\n", flags): "sglang",
		composeFile("  a:\n", flags, "    image: x/sglang\n  b:\n    image: vllm\n"): "sglang",
		composeFile("  a:\n    image: ours\n", flags):                                "",
	} {
		runs, _, err := readNamed(t, "a.log", server+"\n"+printedSummary(usersLine(4), 10))
		if err != nil || runs[0].Run.Engine != want || results.OrZero(runs[0].Run.TP) != 2 {
			t.Errorf("%s: got %s, and %v", server, textOf(runs...), err)
		}
	}
}

func TestALogCutAnywhereInItsSummaryIsRefused(t *testing.T) {
	whole := printedSummary(usersLine(4), 10)
	for end := strings.Index(whole, "\n"); end < strings.LastIndex(whole, "\n=")+10; end++ {
		for _, rest := range []string{"", "\n==== Compose ====\n" + strings.Repeat("=", 50), "\n" + whole} {
			_, _, err := readNamed(t, "a.log", whole[:end]+rest)
			wantError(t, err, "cut short")
		}
	}
}

func TestALoadThatIsNotStatedIsRefused(t *testing.T) {
	for log, reason := range map[string]string{
		printedSummary("Traffic request rate:  trace", 10):                       "trace's own times",
		printedSummary("Peak concurrent requests:  7.00", 10):                    "at most 7 requests at once",
		"vllm bench serve --dataset-name timed_trace\n" + printedSummary("", 10): "trace's own times",
		"vllm bench serve --request-rate $r\n" + printedSummary("", 10):          "request_rate is no number",

		`{"model_id":"m","duration":9,"completed":500,"request_rate":"inf","max_concurrent_requests":6}`: "at most 6",
	} {
		_, _, err := readNamed(t, "a.log", log)
		wantError(t, err, reason)
	}
}

func TestFailuresAreCountedOrNull(t *testing.T) {
	const saved = `{"total_output_tokens_retokenized":1,"duration":5,"completed":2,"request_rate":1%s}`
	printed := strings.Replace(printedSummary(usersLine(4), 10), "Failed", "Other", 1)
	for text, want := range map[string]int{
		fmt.Sprintf(saved, `,"errors":["","timeout","","reset","reset"]`):          3,
		"python -m sglang.benchmark.server_traffic --num-prompts 150\n" + printed:  52,
		"python -m sglang.benchmark.serving --num-prompts 150\n" + printed:         52,
		"benchmark_args=TrafficArgs(backend='sglang', num_prompts=99)\n" + printed: 1,
	} {
		runs, _, err := readNamed(t, "a.log", text)
		if err != nil || results.OrZero(runs[0].Levels[0].Failed) != want {
			t.Errorf("%s: got %s, and %v", text, textOf(runs...), err)
		}
	}
	runs, notes, err := readNamed(t, "a.json", fmt.Sprintf(saved, ""))
	if err != nil || runs[0].Levels[0].Failed != nil || !strings.Contains(notes, "how many requests failed") {
		t.Errorf("got %s, the notes %q, and %v", textOf(runs...), notes, err)
	}
}

func TestLengthsAndChunksAreReadAsTheToolsMeanThem(t *testing.T) {
	const arguments = "Namespace(num_prompts=100, dataset_name='random', input_len=100, output_len=50, " +
		"random_input_len=1024, random_output_len=128)\n"
	const stage = `{"load_summary":{"concurrency":2},"successes":{"count":6,"prompt_tokens":{"mean":70}}}`
	for text, want := range map[string]string{
		arguments + printedSummary(usersLine(4), 10): `"input":"100","output":"50"`,
		stage: `"input_tokens_mean":70`,
		vllmReport("m", 1, 8, `,"mean_itl_ms":45,"mean_tpot_ms":15`): `"tokens_per_chunk":3`,
		vllmReport("m", 1, 8, `,"mean_itl_ms":16,"mean_tpot_ms":15`): `"tokens_per_chunk":null`,
	} {
		runs, _, err := readNamed(t, "a.log", text)
		if err != nil || !strings.Contains(string(results.MarshalRow(runs[0].Levels[0])), want) {
			t.Errorf("want %s; got %s, and %v", want, textOf(runs...), err)
		}
	}
}

func TestImportedCommandsAndSettingsHoldNoSecret(t *testing.T) {
	const key = "q7Lw2xNv9RbT4kZp8sYd3HfJ6mCg1aUe5o"
	quoted := func(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }
	files := [][2]string{
		{"a.csv", "users,launch_command\n1,REDIS_PASS=" + key + " vllm serve m\n"},
		{"a.csv", "users,settings\n1," + quoted(`{"store":{"password":"`+key+`"}}`) + "\n"},
		{"a.csv", "users,settings\n1," + quoted(`{"store":"{\"password\":\"`+key+`\"}"}`) + "\n"},
	}
	for _, flags := range []string{
		`--kv-transfer-config '{"password":"%s"}'`,
		`--kv-transfer-config="{\"password\": \"%s\"}"`,
		`--api-key one %s`,
		`--api-key -%s`,
		`--otlp-headers x-team=%s`,
	} {
		command := "vllm serve org/m " + fmt.Sprintf(flags, key)
		files = append(files, [2]string{"a.log", command + "\n" + printedSummary(usersLine(4), 10)})
		files = append(files, [2]string{"a.csv", "users,launch_command\n1," + quoted(command) + "\n"})
	}
	for _, file := range files {
		runs, _, err := readNamed(t, file[0], file[1])
		if err != nil || strings.Contains(textOf(runs...), key) {
			t.Errorf("%.90q: the key is published, or %v", file[1], err)
		}
	}
}

func TestRefusingLargeJSONTakesASmallMultipleOfItsSize(t *testing.T) {
	zeros := "[" + strings.Repeat("0,", 1<<19) + "0]"
	for _, shape := range []string{
		`{"x":@}`,
		`{"x":@} {"x":1}`,
		`{"benchmarks":@}`,
		`{"model_id":"m","duration":1,"completed":"many","ttfts":@}`,
		`{"model_id":"m","duration":1,"completed":0,"ttfts":@,"itls":@,"output_lens":@,"errors":@,"failed":-1}`,
	} {
		text := strings.ReplaceAll(shape, "@", zeros)
		path := filepath.Join(t.TempDir(), "a.json")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := Read([]string{path}, withModel)
		runtime.ReadMemStats(&after)
		if times := int(after.TotalAlloc-before.TotalAlloc) / len(text); err == nil || times > 12 {
			t.Errorf("%s: allocated %d times its size, and gave %v", shape, times, err)
		}
	}
}
