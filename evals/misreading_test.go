package evals

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/badinput"
	"infercard/internal/llm"
	"infercard/internal/results"
)

// ownTask prepares a task of these questions, with more lines at its end.
func ownTask(t *testing.T, prompt, scorer, more string, rows ...record) (*QuestionSet, error) {
	const task = "prompt = '%s'\nscorer = '%s'\n[dataset]\nfile = 'q.jsonl'\n%s"
	files := map[string]string{"own.toml": fmt.Sprintf(task, prompt, scorer, more), "q.jsonl": jsonLines(rows...)}
	return tryPrepare(t, "own.toml", Source{Dir: writeFiles(t, files)})
}

// extracts holds each reply to the answer that the headline metric must find in it.
func extracts(t *testing.T, set *QuestionSet, want map[string]string) {
	t.Helper()
	for reply, answer := range want {
		got := set.Grade(set.Questions[0], llm.Reply{Content: reply}, false, nil).Extracted
		if got != answer {
			t.Errorf("%q: found %q, want %q", reply, got, answer)
		}
	}
}

func oneQuestion(t *testing.T, scorer string, gold any) *QuestionSet {
	t.Helper()
	row := record{"question": "Which?", "answer": gold, "choices": []string{"ash", "42 J", "elm", "fir", "oak", "yew"}}
	options := ""
	if scorer == "choice" {
		options = "[options]\nfrom = ['choices']"
	}
	set, err := ownTask(t, "{{question}}", scorer, options, row)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestThinkingInChannelsIsNeverGraded(t *testing.T) {
	const (
		analysis = "<|channel|>analysis<|message|>Oak, maybe.<|end|>"
		final    = "<|start|>assistant<|channel|>final"
	)
	set := oneQuestion(t, "exact", "elm")
	for reply, want := range map[string]string{
		"analysisOak, maybe.assistantfinalelm":                       results.Right,
		"analysis oak?assistantcommentary{}assistantfinal elm":       results.Right,
		"Oak, maybe.assistantfinalelm":                               results.Right,
		analysis + final + "<|message|>elm<|return|>":                results.Right,
		analysis + final + " <|constrain|>json<|message|>elm<|end|>": results.Right,
		analysis + "elm":                                                   results.Right,
		"<|channel>thought\nOak?<channel|>elm":                             results.Right,
		"◁think▷Oak?◁/think▷elm":                                           results.Right,
		"Oak?<|END_THINKING|><|START_RESPONSE|>elm<|END_RESPONSE|>":        results.Right,
		"analysisIt is elm":                                                results.NoAnswer,
		"<|channel|>analysis<|message|>elm":                                results.NoAnswer,
		analysis + "<|start|>assistant<|channel|>commentary<|message|>elm": results.NoAnswer,
	} {
		sample := set.Grade(set.Questions[0], llm.Reply{Content: reply}, false, nil)
		if sample.Outcome != want || !sample.Thought {
			t.Errorf("%q: got %s, thought %v; want %s", reply, sample.Outcome, sample.Thought, want)
		}
	}
	for _, reply := range []string{"analysis shows elm", "analysis", "The assistant final word", "elm<|end|>"} {
		extracts(t, set, map[string]string{reply: reply})
	}
}

func TestASymbolInAFormulaIsNoChoice(t *testing.T) {
	extracts(t, oneQuestion(t, "choice", "C"), map[string]string{
		`Answer: C, from \boxed{F = ma}`:               "C",
		`Answer: C, from $\boxed{A=\pi r^2}$`:          "C",
		`Answer: C, from \boxed{\mathbf{F} = q\vec E}`: "C",
		`Answer: C, as \boxed{E \propto 1/r}`:          "C",
		`Answer: C, that is \boxed{B^2}`:               "C",
		`Answer: C, that is \boxed{F/m}`:               "C",
		`Answer: C, that is \boxed{F(x)}`:              "C",
		`(C) fits. The answer is $D = 3t$`:             "C",
		`\boxed{F = ma}`:                               "",
		`The answer is B = 42 J`:                       "B",
		`\boxed{B: 42 J}`:                              "B",
		`\boxed{B \text{ (42 J)}}`:                     "B",
		`<answer>B</answer>`:                           "B",
		`The answer is B - 42 J`:                       "B",
	})
}

func TestAChoiceIsFoundInOtherWordings(t *testing.T) {
	extracts(t, oneQuestion(t, "choice", "C"), map[string]string{
		`Done. Answer("C")`:                     "C",
		`Done. Answer(C)`:                       "C",
		`final_answer('A')`:                     "A",
		`{'answer': 'A'}`:                       "A",
		`answer = "C"`:                          "C",
		`Answer：“C”`:                            "C",
		`Answer - C`:                            "C",
		`So the answer must be C.`:              "C",
		`The answer is therefore option C.`:     "C",
		`The answer to this question is C.`:     "C",
		`Trees differ. I'd go with C.`:          "C",
		`Trees differ, so C is correct.`:        "C",
		`If I pick B, it fails. Answer: C`:      "C",
		`Answer: C. Were B right, I'd pick B.`:  "C",
		`I choose a tree that sheds its leaves`: "",
		`Vitamin C is best taken with food`:     "",
	})
}

func TestANumberInsideAFormulaIsNotTheAnswer(t *testing.T) {
	set := oneQuestion(t, "maths", "6")
	for reply, want := range map[string]string{
		`The answer is $6\sqrt(5)$.`:         "0",
		`The answer is 6\sqrt{5}.`:           "0",
		`We had 6 sides. The answer is 6√5.`: "0",
		`The answer is 6π.`:                  "0",
		`The answer is 6 \pi.`:               "0",
		`The answer is 6x.`:                  "0",
		`The answer is 6².`:                  "0",
		`It is $\sqrt(5) \cdot 6$.`:          "0",
		`It is $\sqrt(5) + 6$.`:              "0",
		`The answer is 6.`:                   "1",
		`The answer is $6.`:                  "1",
		`The answer is 6 pies.`:              "1",
		`The answer is 6cm.`:                 "1",
		`The answer is 6^\circ.`:             "1",
		`So $\oops = 6$.`:                    "1",
	} {
		if got := marks(set, set.Questions[0], llm.Reply{Content: reply}); got != want {
			t.Errorf("%q: got %s, want %s", reply, got, want)
		}
	}
}

func TestTheLastStatedAnswerCounts(t *testing.T) {
	const early = "At first the answer is $4$. That misses some.\n\n"
	extracts(t, oneQuestion(t, "maths", "6"), map[string]string{
		early + "Final Answer: **6**":                       "6",
		early + "**Final Answer:** 6":                       "6",
		early + "**Final answer: 3/8**":                     "3/8",
		early + "## Final Answer\n\n**6**":                  "6",
		early + "So the answer is **6**.":                   "6",
		"Answer: 4\nNo.\nThe answer is 6.":                  "6",
		"\\boxed{4}\nNo.\nFinal answer: $6$":                "6",
		"Final answer: 4\nNo.\nAnswer: 6 sides":             "6",
		"The answer is 4.\nNo, the answer is 6, by a count": "6",
		"\\boxed{6}\nFinal answer: 2 cases give it":         "6",
	})
}

func TestAGoldNumberAsSpreadsheetsWriteIt(t *testing.T) {
	for _, c := range []struct{ scorer, gold, right, wrong string }{
		{"number", "1.25E+01", "12.5", "1"},
		{"number", "1e-07", "0.0000001", "7"},
		{"number", "−3", "-3", "3"},
		{"number", "–3.5 €", "−3.5", "3.5"},
		{"number", "1\u202f250", "1,250", "250"},
		{"number", "12.5 %", "12.5%", "5"},
		{"number", "1250", "The answer is 1.25E+03, of 2", "1.25E+02"},
		{"number", "0.05", `\boxed{5 \times 10^{-2}}`, `5 × 10^2`},
		{"maths", "1.25E+01", "$12.5$", "$1.25$"},
		{"maths", "2.5e-03", "$0.0025$", "$2.5$"},
		{"maths", "−3", "$-3$", "$3$"},
		{"maths", "2e+1", "$1+2e$", "$20$"},
	} {
		set := oneQuestion(t, c.scorer, c.gold)
		q := set.Questions[0]
		got := marks(set, q, llm.Reply{Content: c.right}) + marks(set, q, llm.Reply{Content: c.wrong})
		if got != "10" {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	for _, gold := range []string{"1,25E+01", "1e99999999", "12 5", "0,500", "3–4"} {
		_, err := ownTask(t, "{{question}}", "number", "", record{"question": "How many?", "answer": gold})
		if !badinput.Is(err) || !strings.Contains(err.Error(), "q.jsonl:1: the answer") {
			t.Errorf("%s: got %v", gold, err)
		}
	}
}

func TestAnEmptyQuestionIsRefused(t *testing.T) {
	const withOptions = "subject = 'topic'\n[options]\nfrom = ['x', 'y']"
	for _, c := range []struct{ prompt, more, column, want string }{
		{"Q: {{question}}", "", "question", "q.jsonl:2: question is empty"},
		{"Q: {{ticket}}", "", "ticket", "q.jsonl:2: ticket is empty"},
		{"{{hint}} {{Question}}", "", "question", "q.jsonl:2: Question is empty"},
		{"{{topic}}: {{ticket}} {{options}}", withOptions, "ticket", "q.jsonl:2: ticket is empty"},
		{"{{ticket}} {{hint}}", "", "hint", ""},
	} {
		for _, empty := range []any{nil, "", " \n"} {
			row := func() record {
				return record{"question": "Q", "ticket": "T", "hint": "H", "topic": "t", "x": 1, "y": 2, "answer": "A"}
			}
			emptied := row()
			emptied[c.column] = empty
			_, err := ownTask(t, c.prompt, "exact", c.more, row(), emptied)
			refused := badinput.Is(err) && strings.Contains(err.Error(), c.want)
			if refused != (c.want != "") {
				t.Errorf("%+v with %q: got %v", c, empty, err)
			}
		}
	}
}

func TestAnEmptyExampleIsRefused(t *testing.T) {
	const task = "prompt = '{{question}}'\nscorer = 'exact'\n[dataset]\nfile = 'q.csv'\n"
	const shots = "[shots]\ncount = 1\nfile = 'shots.csv'\nreply = '{{answer}}'"
	for row, want := range map[string]string{",2": "shots.csv:2: question is empty", "Two?,": "reply is empty"} {
		files := map[string]string{
			"own.toml":  task + shots,
			"q.csv":     "question,answer\nOne?,1",
			"shots.csv": "question,answer\n" + row,
		}
		_, err := tryPrepare(t, "own.toml", Source{Dir: writeFiles(t, files)})
		if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", row, err)
		}
	}
}

func TestASubjectOrIDTypedAnotherWayIsTheSame(t *testing.T) {
	var rows []record
	for i, topic := range []string{"Café law", "CAFÉ LAW", "cafe\u0301  law.", "Tax"} {
		rows = append(rows, record{"id": i, "question": "Which?", "answer": "elm", "topic": topic})
	}
	set, err := ownTask(t, "{{question}}", "exact", "id = 'id'\nsubject = 'topic'", rows...)
	if err != nil {
		t.Fatal(err)
	}
	dir := writeFiles(t, map[string]string{"replies.csv": "id,response\n0.0,elm\n1.0,elm\n2,oak"})
	_, scores, err := set.GradeFile(filepath.Join(dir, "replies.csv"), 1)
	if err != nil {
		t.Fatal(err)
	}
	if len(scores) != 2 || scores[1].Subject != "Café law" || *scores[1].Score != 2.0/3 {
		t.Errorf("got %+v", scores)
	}
}
