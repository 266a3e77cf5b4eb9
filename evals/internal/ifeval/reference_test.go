package ifeval

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"infercard/internal/testenv"
)

type prompt struct {
	Key    int              `json:"key"`
	IDs    []string         `json:"instruction_id_list"`
	Kwargs []map[string]any `json:"kwargs"`
}

type recorded struct {
	ID       int    `json:"id"`
	Response string `json:"response"`
	Strict   []bool `json:"ref_strict"`
	Loose    []bool `json:"ref_loose"`
	Unstable bool   `json:"ref_unstable"`
}

func readLines[T any](t *testing.T, path string) []T {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.UseNumber()
	var rows []T
	for decoder.More() {
		var row T
		if err := decoder.Decode(&row); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// comparableResponses leaves out those with thinking, and those on which lm-eval's verdict is random.
func comparableResponses(t *testing.T) []recorded {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/responses/ifeval"), "*.jsonl"))
	var rows []recorded
	for _, path := range paths {
		rows = append(rows, readLines[recorded](t, path)...)
	}
	return slices.DeleteFunc(rows, func(r recorded) bool {
		return r.Unstable || strings.Contains(r.Response, "<think>") || strings.Contains(r.Response, "</think>")
	})
}

type agreement struct{ strict, loose, of int }

func (a *agreement) add(strict, loose bool) {
	a.of++
	if strict {
		a.strict++
	}
	if loose {
		a.loose++
	}
}

func TestAgreesWithLMEval(t *testing.T) {
	prompts := map[int]prompt{}
	for _, p := range readLines[prompt](t, testenv.Shared(t, "data/datasets/ifeval/input_data.jsonl")) {
		prompts[p.Key] = p
	}
	var whole, exact agreement
	detected := map[string]*agreement{}
	for _, row := range comparableResponses(t) {
		p := prompts[row.ID]
		checker, err := New(p.IDs, p.Kwargs)
		if err != nil {
			t.Fatalf("prompt %d: %v", row.ID, err)
		}
		strict, loose := checker.Strict(row.Response), checker.Loose(row.Response)
		whole.add(slices.Equal(strict, row.Strict), slices.Equal(loose, row.Loose))
		for i, id := range p.IDs {
			sameStrict := strict[i] == row.Strict[i]
			sameLoose := loose[i] == row.Loose[i]
			if slices.Contains(needDetection, id) {
				if detected[id] == nil {
					detected[id] = new(agreement)
				}
				detected[id].add(sameStrict, sameLoose)
				continue
			}
			exact.add(sameStrict, sameLoose)
			if !sameStrict || !sameLoose {
				got := fmt.Sprintf("strict %t and loose %t", strict[i], loose[i])
				want := fmt.Sprintf("%t and %t", row.Strict[i], row.Loose[i])
				t.Errorf("prompt %d, %s: %s, want %s, on %.60q", row.ID, id, got, want, row.Response)
			}
		}
	}
	t.Logf("responses with every verdict the same: %+v", whole)
	t.Logf("instructions without detection: %+v", exact)
	for id, a := range detected {
		t.Logf("%s: %+v", id, *a)
	}
	if whole.of == 0 || whole.strict*100 < whole.of*99 {
		t.Errorf("strict verdicts agree on %d of %d responses, want 99%%", whole.strict, whole.of)
	}
}

// needDetection lists the instructions that detect a language or sentences, and so may differ from lm-eval.
var needDetection = []string{
	"change_case:english_capital", "change_case:english_lowercase",
	"language:response_language", "length_constraints:number_sentences",
}
