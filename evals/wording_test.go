package evals

import (
	"slices"
	"testing"

	"infercard/evals/internal/scorer"
	"infercard/internal/results"
	"infercard/internal/task"
)

func TestAModelsOwnMarksAreNotGraded(t *testing.T) {
	extracts(t, oneQuestion(t, "exact", "elm"), map[string]string{
		"<thought>Oak?</thought>\nelm":                                      "elm",
		"<thought>It is elm":                                                "",
		"<reasoning>Oak?</reasoning><reasoning>No.</reasoning>elm":          "elm",
		"elm <reasoning>oak</reasoning> ash":                                "elm <reasoning>oak</reasoning> ash",
		"<think>Oak?</think><|begin_of_box|>elm<|end_of_box|>":              "elm",
		"Oak?<|end_of_thought|><|begin_of_solution|>elm<|end_of_solution|>": "elm",
	})
}

func TestAChoiceMayBeCalledAnything(t *testing.T) {
	extracts(t, oneQuestion(t, "choice", "C"), map[string]string{
		"Hence the correct expression is C.":                          "C",
		"(A) is too small and (B) too large. The closest value is C.": "C",
		"The most suitable tree for this soil would be **C**":         "C",
		"The best description is C, since it grows there. Done.":      "C",
		"The odd one out is A.":                                       "A",
		"The best guess is B. On reflection, (C) fits.":               "C",
		"The answer is (C). The correct symbol is F.":                 "C",
		"The correct formula is F = ma":                               "",
		"The best tree is a tall one.":                                "",
		"The correct statement is not B.":                             "",
	})
}

func TestANeedleIsFoundOnlyByASingleCode(t *testing.T) {
	needle := scorer.New(&task.Task{}, task.Metric{Scorer: results.NeedleScorer})
	grade, err := needle(&scorer.Key{Gold: "4815162"})
	if err != nil {
		t.Fatal(err)
	}
	for reply, want := range map[string]bool{
		"4815162": true,
		"Note 12 gives 4,815,162, so it is 4815162.": true,
		"2342108 or 4815162":                         false,
		"4815162\n2342108":                           false,
		"2342108,9000001, 4815162":                   false,
		"The answer is 4815162, 2342108 or 9000001.": false,
		"48151623": false,
	} {
		if got := grade(scorer.Reply{Text: reply}); !slices.Equal(got.Correct, []bool{want}) {
			t.Errorf("%q: got %+v", reply, got)
		}
	}
}
