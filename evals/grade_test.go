package evals

import (
	"strings"
	"testing"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// Each case gives the verdicts of the task's metrics, the headline one first.
var readings = map[string][]struct {
	question    int
	reply, want string
}{
	"gsm8k": { // flexible, strict, by value
		{0, "So 2*9 = 18.\n#### 18", "111"},
		{0, "She makes $18.", "101"},
		{0, "It is $18.00", "001"},
		{0, `\boxed{18} after 2 days`, "001"},
		{0, "The answer is 18...", "001"},
		{0, "The answer is 9 + 9 = 18", "101"},
		{0, "18, or is it 19", "000"},
		{0, "36/2", "001"},
		{0, "none", "000"},
		{0, "#### 1. Eggs\n9 left\n#### 2. Money\nShe makes 18 dollars.", "101"},
		{0, "Answer:\n1. 9 eggs\n2. Total is 18", "101"},
		{0, `\boxed{9 \times 2 = 18}`, "101"},
		{0, "She makes **$18** a day from 9 eggs.", "001"},
		{0, "**Step 1:** she has 9, and makes 9 * 2 = 18", "101"},
		{0, "The area is 18 m^2.", "001"},
		{1, `Final answer: $-1\,500$`, "001"},
		{0, strings.Repeat("7 ", 40_000) + "18", "101"},
		{0, "from 12-18", "001"},
		{1, "#### -1,500", "111"},
		{1, "-$1500", "101"},
		{1, "1500", "000"},
		{1, `\boxed{-1{,}500}`, "001"},
	},
	"mmlu_pro": { // the first "answer is", then any marking
		{1, "the answer is (B)", "11"},
		{1, "The answer is B.", "11"},
		{1, "the answer is **B**", "01"},
		{1, `\boxed{B}`, "01"},
		{1, `$\boxed{\text{(B)}}$`, "01"},
		{1, "Answer: B", "01"},
		{1, "the answer is (A)? No, the answer is (B)", "01"},
		{1, "**B. yes**", "01"},
		{1, "b", "01"},
		{1, "Yes.", "01"},
		{1, "**B. yes** is right.\n- **A. no** is not\n- **C. maybe** is vague", "01"},
		{1, "B. yes\n\nOption (A) is wrong.", "01"},
		{1, "It is not (B).", "00"},
		{1, "A. no: wrong\nB. yes: fine\nSo **B**", "01"},
		{1, "**Final Answer**\n\nB", "01"},
		{1, "<answer>B</answer>", "01"},
		{1, "Option B is correct.", "01"},
		{1, "The answer is b", "01"},
		{1, "The answer is: yes", "01"},
		{0, "The answer is I because it is.", "11"},
		{0, "the answer is Impossible to say", "10"},
		{0, "the answer is I think unclear", "10"},
		{0, "the answer is I.", "11"},
		{1, "the answer is (C)", "00"},
	},
	"arc_challenge": {
		{0, "The best answer is C", "11"},
		{0, "Lava melts rock.\n\nThe best answer is: **c**", "11"},
		{0, "C", "11"},
		{0, "The best answer is A. No: the best answer is (C).", "11"},
		{0, `\boxed{C}`, "01"},
		{0, "C. lava", "01"},
		{0, "The best answer is clearly ice", "00"},
	},
	"math500": {
		{0, `So $\boxed{0.5}$`, "1"},
		{0, `The final answer is $\frac{2}{4}$.`, "1"},
		{0, `\boxed{2}`, "0"},
	},
	"ifeval": { // strict by prompt and by instruction, then loose
		{0, `"Fine"`, "111111"},
		{0, "Sure, here:\n\"Fine\"", "000111"},
		{0, "Fine", "010010"},
		{0, " ", "000000"},
	},
}

func TestReadings(t *testing.T) {
	for task, cases := range readings {
		set := inventedSet(t, task)
		for _, c := range cases {
			q := set.Questions[c.question]
			// Thinking never changes a verdict, however it comes, even where it holds a right answer.
			draft := cases[0].reply
			for _, reply := range []llm.Reply{
				{Content: c.reply},
				{Content: "<think>" + draft + "</think>\n\n" + c.reply},
				{Content: draft + "</think>" + c.reply},
				{Content: c.reply, Reasoning: draft},
			} {
				if got := marks(set, q, reply); got != c.want {
					t.Errorf("%s, %+v: got %s, want %s", task, reply, got, c.want)
				}
			}
		}
	}
}

func TestGPQAReadings(t *testing.T) {
	set := inventedSet(t, "gpqa_diamond")
	q := set.Questions[0]
	for reply, want := range map[string]string{
		"Not (Z). So (#)":                  "11",
		"It is the 42 Blue Zorb, not grey": "10",
		"Answer: #":                        "11",
		`\boxed{#}`:                        "01",
		`\boxed{#}, in kelvin (K)`:         "01",
		"**#**":                            "01",
		"green zorb":                       "00",
	} {
		content := strings.ReplaceAll(reply, "#", q.key.Gold)
		if got := marks(set, q, llm.Reply{Content: content}); got != want {
			t.Errorf("%q: got %s, want %s", reply, got, want)
		}
	}
}

func TestOutcomesAreKeptApart(t *testing.T) {
	set := inventedSet(t, "gsm8k")
	var samples []results.Sample
	for _, c := range []struct {
		reply    llm.Reply
		thinking bool
		want     string
	}{
		{llm.Reply{Content: "18", FinishReason: "stop"}, false, results.Right},
		{llm.Reply{Content: "18\nQuestion: and 5 more?", FinishReason: "length"}, false, results.Right},
		{llm.Reply{Content: "<think>Question: hm</think>18", FinishReason: "stop"}, true, results.Right},
		{llm.Reply{Content: "17", FinishReason: "stop"}, false, results.Wrong},
		{llm.Reply{FinishReason: "stop"}, false, results.NoAnswer},
		{llm.Reply{Reasoning: "18", FinishReason: "stop"}, true, results.NoAnswer},
		{llm.Reply{Content: "<think>it is 18", FinishReason: "stop"}, false, results.NoAnswer},
		{llm.Reply{Content: "<think>it is 18", FinishReason: "length"}, false, results.CutOff},
		{llm.Reply{Content: "hm, it may be 18", FinishReason: "length"}, true, results.CutOff},
		{llm.Reply{Content: "2 times", FinishReason: "length"}, false, results.CutOff},
	} {
		sample := set.Grade(set.Questions[0], c.reply, c.thinking, set.Task.Stop)
		samples = append(samples, sample)
		if sample.Outcome != c.want {
			t.Errorf("%+v: got %s, want %s", c.reply, sample.Outcome, c.want)
		}
	}
	samples = append(samples, results.Sample{Outcome: results.RequestFailed})
	s := summary.Score(results.Score{}, "exact_match", samples)
	outcomesMatch := *s.NoAnswer == 3 && *s.CutOff == 3 && *s.Failed == 1
	thinkingMatches := *s.OnlyThinking == 2 && *s.Thought == 5
	if *s.Score != 0.3 || *s.N != 10 || !outcomesMatch || !thinkingMatches {
		t.Errorf("got %s", results.MarshalRow(s))
	}
}
