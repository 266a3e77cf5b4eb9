package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/results"
)

var withModel = Options{Run: results.Run{Setup: results.Setup{Model: "m"}}}

// read imports a folder of the files, given as name and text in turn.
func read(t testing.TB, options Options, files ...string) ([]results.Stored, error) {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		name, text := files[i], files[i+1]
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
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
	const details = `,
		"ttfts": [0.1, 0, 0.3], "itls": [[0.01, 0.03], [], [0.02, 0.02]],
		"output_lens": [3, 0, 3], "errors": ["", "no route to inside", ""]`
	oldReport := vllmReport("m", 4, 128, "")
	repeatedLoad := vllmReport("m", 4, 128, `,"p90_itl_ms":1`)
	longerPrompts := vllmReport("m", 4, 1024, "")
	const wholeGroup = `"MMLU-Pro","metric":"exact_match","subject":null,"headline":true,"score":0.75,"stderr":null,`
	const groupCounts = `"n":4,"n_planned":null,"n_total":16`
	cases := map[string]struct {
		options    Options
		file, text string
		want       []string
	}{
		"vllm, old": {
			file: "a.json",
			text: oldReport,
			want: []string{
				`"requests":3,"failed":1`,
				`"profile":"chat-128-3"`,
				`"start":"burst"`,
				`"prompt_source":null`,
				`"e2e_p99_ms":null`,
				`"source":"imported"`,
			},
		},
		"vllm, detailed": {
			file: "a.json",
			text: vllmReport("m", 4, 128, details),
			want: []string{`"ttft_p50_ms":200,`, `"ttft_p99_ms":7,`, `"e2e_p50_ms":240,`, `"tpot_p50_ms":20,`},
		},
		"vllm, appended": {
			file: "a.jsonl",
			text: oldReport + repeatedLoad + longerPrompts,
			want: []string{`"repeat":2`, `"name":"chat-1024-3"`, `"name":"chat-128-3"`},
		},
		"vllm, open": {
			file: "a.json",
			text: vllmReport("m", 4, 128, `,"request_rate":2.5,"burstiness":Infinity`),
			want: []string{`"users":null,"rate":2.5`, `"arrivals":"constant, at most 4 at once"`},
		},
		"vllm, named": {
			options: Options{Profile: "mine-128-3", Start: "steady"},
			file:    "a.json",
			text:    vllmReport("m", 4, 140, ""),
			want:    []string{`"input":"128","output":"3","prompt_source":"random"`, `"start":"steady"`},
		},
		"aiperf": {
			file: "a.json",
			text: aiperfPhases,
			want: []string{
				`"users":2`,
				`"requests":5,"failed":1`,
				`"ttft_p99_ms":500`,
				`"tpot_p50_ms":9`,
				`"itl_p50_ms":null`,
				`"profile":"chat-32-16"`,
			},
		},
		"genai-bench": {
			options: withModel,
			file:    "a.json",
			text:    genAIEmbedding,
			want: []string{
				`"batch":4`,
				`"inputs_s":20`,
				`"ttft_p50_ms":null`,
				`"e2e_p50_ms":30,`,
				`"output_tok_s":null`,
			},
		},
		"guidellm": {
			file: "a.json",
			text: guideLLMOne,
			want: []string{`"users":8`, `"start":null`, `"tpot_p50_ms":4`, `"ttft_mean_ms":null`},
		},
		"lm-eval": {
			file: "a.json",
			text: lmEvalGroup,
			want: []string{`"model":"m"`, `"lm-eval 0.4.9.1"`, wholeGroup + groupCounts, `"subject":"law"`},
		},
		"levels": {
			options: withModel,
			file:    "a.csv",
			text:    spreadsheetExport,
			want:    []string{`"ttft_p99_ms":61.5`, `"watts":null`, `"input":"128"`, `"start":null`},
		},
		"scores": {
			file: "a.csv",
			text: scoresWithSecrets,
			want: []string{`"task":"gpqa_diamond"`, `"headline":true,"score":0.495`},
		},
		"joined": {
			options: Options{Join: &results.Setup{Model: "ours", Hardware: "h100"}},
			file:    "a.json",
			text:    lmEvalGroup,
			want:    []string{`"model":"ours","revision":null,"precision":null,"hardware":"h100"`},
		},
	}
	for name, c := range cases {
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
	one, four := vllmReport("m", 1, 128, ""), vllmReport("m", 4, 128, "")
	first, _ := read(t, Options{}, "a.json", one, "b.json", four)
	again, _ := read(t, Options{}, "x.json", four, "y.json", one, "copy.json", one, "notes.csv", "a,b\n")
	other, _ := read(t, Options{}, "a.json", one)
	if len(first) != 1 || textOf(first...) != textOf(again...) || first[0].Run.RunID == other[0].Run.RunID {
		t.Errorf("got\n%s\n%s\n%s", textOf(first...), textOf(again...), textOf(other...))
	}
}

func TestBadInputIsRefusedWithItsReason(t *testing.T) {
	row := func(from, to string) []string { return []string{"a.csv", strings.Replace(levelsTable, from, to, 1)} }
	modelA, modelB := vllmReport("a", 1, 8, ""), vllmReport("b", 2, 8, "")
	cases := map[string][]string{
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
		"are of different models":              {"a.json", modelA, "b.json", modelB},
		"a.json: is cut short":                 {"a.json", vllmReport("m", 1, 8, "")[:40]},
		"a.json: is nested over 64":            {"a.json", strings.Repeat("[", 65)},
		`time_to_first_token is in "hours"`:    {"a.json", strings.Replace(aiperfPhases, `"sec"`, `"hours"`, 1)},
		"holds no result file that can be imp": {"a.json", "{}", "b.csv", "x,y\n1,2\n"},
	}
	for reason, files := range cases {
		_, err := read(t, withModel, files...)
		wantError(t, err, reason)
	}
	_, err := read(t, Options{Profile: "chat-128-128"}, "a.json", vllmReport("m", 1, 1024, ""))
	wantError(t, err, "not the profile chat-128-128")
}

func FuzzRead(f *testing.F) {
	seeds := []string{
		vllmReport("m", 4, 128, ""),
		aiperfPhases,
		genAIEmbedding,
		guideLLMOne,
		lmEvalGroup,
		levelsTable,
		"task,score\ngsm8k,5%\n",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.json", "a.csv"} {
			runs, err := read(t, withModel, name, text)
			refused := badinput.Is(err)
			imported := err == nil && textOf(runs...) != ""
			if !refused && !imported {
				t.Errorf("%d runs, %v", len(runs), err)
			}
		}
	})
}
