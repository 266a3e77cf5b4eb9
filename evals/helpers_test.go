package evals

import (
	"os"
	"path/filepath"
	"testing"

	"infercard/internal/results"
)

// invented stands in for each built-in task's data, in its real columns.
var invented = map[string]string{
	"gsm8k/test.jsonl": `{"question": "Two nines?", "answer": "2*9 = <<2*9=18>>18\n#### 18"}
{"question": "A grand and a half, owed?", "answer": "#### -1,500"}`,
	"gsm8k/train.jsonl": repeat(`{"question": "One?", "answer": "So.\n#### 1"}`, 5),
	"mmlu_pro/test.jsonl": `{"question_id": 7, "question": "Largest?", "options": ["1 ", "2", "3", "4", "5", "6", "7", "8", "9"], "answer": "I", "category": "math"}
{"question_id": 9, "question": "Legal?", "options": ["no", "yes", "maybe"], "answer": "B", "category": "law"}`,
	"mmlu_pro/validation.jsonl": repeat(`{"question": "Even?", "options": ["1", "2"], "answer": "B", "cot_content": "A: Let's think step by step. The answer is (B).", "category": "math"}`, 5) +
		repeat(`{"question": "Fair?", "options": ["yes", "no"], "answer": "A", "cot_content": "A: Let's think step by step. The answer is (A).", "category": "law"}`, 5),
	"gpqa_diamond/gpqa_diamond.csv": "Pre-Revision Question,Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3\n" +
		repeat(`old,Which zorb?,[4.2] blue zorb ,[1.1] red zorb,green zorb,"grey, old zorb"`, 200),
	"math500/test.jsonl":       `{"problem": "Half of $1$?", "solution": "It is $\\boxed{\\frac{1}{2}}$.", "subject": "Algebra", "unique_id": "test/a/1.json"}`,
	"ifeval/input_data.jsonl":  `{"key": 5, "prompt": "Quote, with no comma.", "instruction_id_list": ["punctuation:no_comma", "startend:quotation"], "kwargs": [{"num_words": null}, {}]}`,
	"arc_challenge/test.jsonl": `{"id": "X_1", "question": "Hottest?", "choices": {"text": ["ice", "rain", "lava"], "label": ["1", "2", "3"]}, "answerKey": "3"}`,
}

func repeat(line string, times int) (text string) {
	for range times {
		text += line + "\n"
	}
	return text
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

func tryExam(t testing.TB, name string, source Source) (*QuestionSet, error) {
	task, err := Load(name, source.Dir)
	if err != nil {
		return nil, err
	}
	return task.Prepare(t.Context(), source)
}

func examFrom(t testing.TB, name, dir string) *QuestionSet {
	t.Helper()
	exam, err := tryExam(t, name, Source{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return exam
}

func inventedExam(t testing.TB, name string) *QuestionSet {
	return examFrom(t, name, writeFiles(t, invented))
}

// marks writes a sample's verdicts as a character for each, in the order of the task's metrics.
func marks(exam *QuestionSet, sample results.Sample) (text string) {
	for _, metric := range exam.Task.MetricNames() {
		for _, correct := range sample.Metrics[metric] {
			text += map[bool]string{true: "1", false: "0"}[correct]
		}
	}
	return text
}
