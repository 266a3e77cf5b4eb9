package evals

import (
	"path/filepath"
	"strings"
	"testing"

	"infercard/internal/dataset"
	"infercard/internal/llm"
	"infercard/internal/testenv"
)

// IFEval's agreement is tested in its own package, instruction by instruction.
func TestAgreementWithTheReferenceScorers(t *testing.T) {
	datasets := testenv.Shared(t, "data/datasets")
	for _, c := range []struct {
		task, metric, reference string
		bar                     float64
	}{
		{"gsm8k", "exact_match", "ref_flexible", 1},
		{"gsm8k", "exact_match_strict", "ref_strict", 1},
		{"mmlu_pro", "exact_match", "ref_correct", 1},
		{"math500", "math_verify", "ref_math_verify", 0.99},
	} {
		t.Run(c.task+"/"+c.metric, func(t *testing.T) {
			t.Parallel()
			set := mustPrepare(t, c.task, datasets)
			questions := set.byID()
			files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/responses"), c.task, "*.jsonl"))
			agreed, total := 0, 0
			for _, file := range files {
				rows, err := dataset.ReadAll(file, nil, nil)
				if err != nil {
					t.Fatal(err)
				}
				for _, row := range rows {
					response := dataset.AsText(row.Fields["response"])
					hasThinking := strings.Contains(response, "<think>") || strings.Contains(response, "</think>")
					if row.Fields["same_as_staged"] == false || hasThinking {
						continue
					}
					q := questions[dataset.AsText(row.Fields["id"])]
					sample := set.Grade(q, llm.Reply{Content: response}, false, nil)
					total++
					if sample.Metrics[c.metric][0] == row.Fields[c.reference] {
						agreed++
					}
				}
			}
			t.Logf("agrees on %d of %d", agreed, total)
			if total < 1000 || float64(agreed) < c.bar*float64(total) {
				t.Errorf("the bar is %v", c.bar)
			}
		})
	}
}

func TestEveryGoldAnswerAcceptsItself(t *testing.T) {
	datasets := testenv.Shared(t, "data/datasets")
	for task, reply := range map[string]string{
		"math500":       `\boxed{#}`,
		"gsm8k":         "#### #",
		"mmlu_pro":      "the answer is (#)",
		"arc_challenge": "The best answer is #",
	} {
		set := mustPrepare(t, task, datasets)
		if len(set.Questions) != set.Task.Dataset.Size {
			t.Errorf("%s has %d questions, and says %d", task, len(set.Questions), set.Task.Dataset.Size)
		}
		for _, q := range set.Questions {
			gold := q.key.Gold
			if task == "math500" {
				gold, _ = q.key.Row.String("answer")
			}
			at := strings.LastIndex(reply, "#")
			got := marks(set, q, llm.Reply{Content: reply[:at] + gold + reply[at+1:]})
			if strings.Contains(got, "0") {
				t.Errorf("%s %s: %q gets %s", task, q.ID, gold, got)
			}
		}
	}
}

func BenchmarkMegabyteReply(b *testing.B) {
	for _, name := range referenceTasks {
		set := inventedSet(b, name)
		for _, piece := range []string{"1 ", "answer is (", "word "} {
			reply := llm.Reply{Content: strings.Repeat(piece, 1<<20/len(piece))}
			b.Run(name+"/"+piece, func(b *testing.B) {
				for b.Loop() {
					set.Grade(set.Questions[0], reply, false, nil)
				}
			})
		}
	}
}
