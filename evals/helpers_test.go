package evals

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/llm"
	"infercard/internal/task"
)

// A record is one line of a JSONL file.
type record = map[string]any

func jsonLines(records ...record) string {
	var text strings.Builder
	for _, r := range records {
		if err := json.NewEncoder(&text).Encode(r); err != nil {
			panic(err)
		}
	}
	return text.String()
}

// mmluShots gives five like examples of one category.
func mmluShots(category, question, answer string, options ...string) string {
	return strings.Repeat(jsonLines(record{
		"question":    question,
		"options":     options,
		"answer":      answer,
		"cot_content": "A: Let's think step by step. The answer is (" + answer + ").",
		"category":    category,
	}), 5)
}

var (
	mathShots = mmluShots("math", "Even?", "B", "1", "2")
	lawShots  = mmluShots("law", "Fair?", "A", "yes", "no")
)

const (
	gpqaWrong  = "Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3"
	gpqaHeader = "Pre-Revision Question,Question,Correct Answer," + gpqaWrong + "\n"
	gpqaRow    = `old,Which zorb?,[4.2] blue zorb ,[1.1] red zorb,green zorb,"grey, old zorb"` + "\n"
)

// referenceTasks follow lm-eval's, and have invented data.
var referenceTasks = []string{"arc_challenge", "gpqa_diamond", "gsm8k", "ifeval", "math500", "mmlu_pro"}

// invented stands in for each built-in task's data, in its real columns.
var invented = map[string]string{
	"gsm8k/test.jsonl": jsonLines(
		record{"question": "Two nines?", "answer": "2*9 = <<2*9=18>>18\n#### 18"},
		record{"question": "A grand and a half, owed?", "answer": "#### -1,500"},
	),
	"gsm8k/train.jsonl": strings.Repeat(jsonLines(record{"question": "One?", "answer": "So.\n#### 1"}), 5),
	"mmlu_pro/test.jsonl": jsonLines(
		record{
			"question_id": 7,
			"question":    "Largest?",
			"options":     []string{"1 ", "2", "3", "4", "5", "6", "7", "8", "9"},
			"answer":      "I",
			"category":    "math",
		},
		record{
			"question_id": 9,
			"question":    "Legal?",
			"options":     []string{"no", "yes", "maybe"},
			"answer":      "B",
			"category":    "law",
		},
	),
	"mmlu_pro/validation.jsonl":     mathShots + lawShots,
	"gpqa_diamond/gpqa_diamond.csv": gpqaHeader + strings.Repeat(gpqaRow, 200),
	"math500/test.jsonl": jsonLines(record{
		"problem":   "Half of $1$?",
		"solution":  `It is $\boxed{\frac{1}{2}}$.`,
		"subject":   "Algebra",
		"unique_id": "test/a/1.json",
	}),
	"ifeval/input_data.jsonl": jsonLines(record{
		"key":                 5,
		"prompt":              "Quote, with no comma.",
		"instruction_id_list": []string{"punctuation:no_comma", "startend:quotation"},
		"kwargs":              []record{{"num_words": nil}, {}},
	}),
	"arc_challenge/test.jsonl": jsonLines(record{
		"id":        "X_1",
		"question":  "Hottest?",
		"choices":   record{"text": []string{"ice", "rain", "lava"}, "label": []string{"1", "2", "3"}},
		"answerKey": "3",
	}),
}

func writeFiles(t testing.TB, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func tryPrepare(t testing.TB, name string, source Source) (*QuestionSet, error) {
	loaded, err := task.Load(name, source.Dir)
	if err != nil {
		return nil, err
	}
	return source.Prepare(t.Context(), loaded)
}

func mustPrepare(t testing.TB, name, dir string) *QuestionSet {
	t.Helper()
	set, err := tryPrepare(t, name, Source{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func inventedSet(t testing.TB, name string) *QuestionSet {
	return mustPrepare(t, name, writeFiles(t, invented))
}

// marks grades a reply, and writes 1 or 0 for each verdict, in the order of the task's metrics.
func marks(set *QuestionSet, q Question, reply llm.Reply) (text string) {
	sample := set.Grade(q, reply, false, nil)
	for _, metric := range set.Task.MetricNames() {
		for _, correct := range sample.Metrics[metric] {
			if correct {
				text += "1"
			} else {
				text += "0"
			}
		}
	}
	return text
}
