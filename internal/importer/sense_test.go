package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/results"
)

// readNamed imports one file by its name, and joins the notes.
func readNamed(t *testing.T, name, text string) ([]results.Stored, string, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	runs, notes, err := Read([]string{path}, withModel)
	return runs, strings.Join(notes, "\n"), err
}

func TestTotalsAndRemarksAreLeftOutWithANote(t *testing.T) {
	const plain = "model,users,ttft_p99_ms\nm,1,50\nm,4,70\n"
	want, _, _ := readNamed(t, "a.csv", plain)
	for note, text := range map[string]string{
		`a.csv:4: left out the row "Total"`:    plain + "Total,5,120\n",
		`a.csv: left out the column "remarks"`: "model,users,ttft_p99_ms,Remarks\nm,1,50,2\nm,4,70,second try\n",
		`a.csv: left out the column "notes"`:   "notes,model,users,ttft_p99_ms\n,m,1,50\n,m,4,70\n",
	} {
		runs, notes, err := readNamed(t, "a.csv", text)
		if err != nil || textOf(runs...) != textOf(want...) || !strings.Contains(notes, note) {
			t.Errorf("%q: got %s, the notes %q, and %v", text, textOf(runs...), notes, err)
		}
	}
}

func TestDoubtfulTablesAndReportsAreRefused(t *testing.T) {
	for reason, text := range map[string]string{
		`a.csv:3: ttft_p99_ms is "2.190": that point`: "users;ttft_p99_ms;itl_p50_ms\n1;950;8.1\n4;2.190;9\n",
		`a.csv:2: output_tok_s is "1.625": that poin`: "users\toutput_tok_s\n1\t1.625\n",
		"a.csv:2: ttft_p50_ms is 900, above ttft_p99": "users,ttft_p50_ms,ttft_p99_ms\n1,900,2.190\n",
		"a.csv:2: e2e_p90_ms is 9, above e2e_p95_ms":  "users,e2e_p90_ms,e2e_p95_ms\n1,9,8\n",
		`a.csv:2: unknown column "errors"`:            "users,errors\n1,n/a\n4,12\n",
		`a.csv:2: unknown column "hardwre"`:           "users,hardwre\n1,h100\n",
		"a.csv:3: model is \"Total\": a row that sum": "model,users\nm,1\nTotal,1\nn,4\n",
	} {
		_, _, err := readNamed(t, "a.csv", text)
		wantError(t, err, reason)
	}
	for _, report := range []string{
		vllmReport("m", 1, 8, `,"median_ttft_ms":8`),
		strings.Replace(aiperfPhases, `"p50": 9`, `"p50": 9, "p99": 8`, 1),
		strings.Replace(genAIEmbedding, `"p50": 30}}`, `"p50": 30, "p99": 8}}`, 1),
		strings.Replace(guideLLMOne, `"median": 4`, `"median": 4, "p99": 3`, 1),
	} {
		_, _, err := readNamed(t, "a.json", report)
		wantError(t, err, "which cannot be")
	}
}

func TestAPointIsDecimalWhereTheTableShowsIt(t *testing.T) {
	for _, text := range []string{
		"users,itl_p50_ms\n1,8.125\n",
		"users;itl_p50_ms\n1;8.125\n4;9.5\n",
		"users;itl_p50_ms;request_s\n1;8.1250;0.125\n",
		"users\titl_p50_ms\toutput_tok_s\n1\t8.125\t1200.000\n",
	} {
		runs, _, err := readNamed(t, "a.csv", text)
		if err != nil || *runs[0].Levels[0].ITL.P50 != 8.125 {
			t.Errorf("%q: got %s, %v", text, textOf(runs...), err)
		}
	}
}

func TestALevelHasNoMoreUsersThanRequests(t *testing.T) {
	const throughput = `{"benchmarks": [{
		"config": {"strategy": {"type_": "throughput", "max_concurrency": 512}},
		"metrics": {
			"requests_per_second": {},
			"request_totals": {"successful": %d},
			"request_concurrency": {"total": {%s}}
		}
	}]}`
	for _, c := range []struct {
		name, text string
		users      int
		noted      bool
	}{
		{"a.json", vllmReport("m", 64, 8, ""), 3, true},
		{"a.json", vllmReport("m", 3, 8, ""), 3, false},
		{"a.json", fmt.Sprintf(throughput, 20, ""), 20, true},
		{"a.json", fmt.Sprintf(throughput, 900, `"max": 70`), 70, true},
		{"a.json", fmt.Sprintf(throughput, 20, `"max": 512, "mean": 511.6`), 512, false},
		{"a.csv", "users,requests\n100,10\n", 10, true},
	} {
		runs, notes, err := readNamed(t, c.name, c.text)
		if err != nil {
			t.Fatal(err)
		}
		users := *runs[0].Levels[0].Users
		if users != c.users || strings.Contains(notes, "users") != c.noted {
			t.Errorf("%s: got %d users, and the notes %q", c.text, users, notes)
		}
	}
}

func TestJSONThatWouldFillMemoryIsRefusedUnread(t *testing.T) {
	for reason, text := range map[string]string{
		"it is a list":              `[{"a": 1}]`,
		"2000000 objects and lists": `{"a": [` + strings.Repeat("{},", maxObjects) + "{}]}",
		"over 16000000 values":      `{"a": [` + strings.Repeat("0,", maxValues) + "0, 0]}",
	} {
		_, _, err := readNamed(t, "a.json", text)
		wantError(t, err, reason)
	}
}
