package maths

import "testing"

func TestExtract(t *testing.T) {
	for _, c := range []struct{ rule, text, want string }{
		{"nothing", "I cannot tell.", ""},
		{"empty", "", ""},
		{"Minerva's sentence beats a later box", `The final answer is $4$. I hope it is correct. \boxed{5}`, "4"},
		{"the same with a plain number", `The final answer is 4. I hope so. \boxed{5}`, "4"},
		{"a later final answer beats a box", `\boxed{5}. My final answer to this is $6$`, "6"},
		{"a later box beats a final answer", `The final answer is $6$, no: \boxed{5}`, "5"},
		{"a box beats a label", `\boxed{5} Answer: 7`, "5"},
		{"a label beats the bare word", "Answer: 7\nThat answer took 3 tries", "7"},
		{
			rule: "the word beats later maths",
			text: "The answer is 7.\nIt can be checked by putting it back in, which gives $x = 2$",
			want: "7",
		},
		{"the word prefers a right side", "The answer is 3 + 4 = 7", "7"},
		{"the last maths", `First $a$, then later \(b + 1\) here`, "b + 1"},
		{"display dollars", "so $$x\n+ 2$$ holds", "x + 2"},
		{"display brackets", "so \\[\n2y\n\\] holds", "2y"},
		{"spaced square brackets", "so [2y] holds", "2y"},
		{"a bare fraction", `about -\frac{2}{7} left`, `-\frac{2}{7}`},
		{"inline maths ends with its line", "so $x\ny$ holds", ""},
		{"an escaped dollar", `from \$x to \$y`, ""},
		{"arithmetic", "we get 3/4 of it", "3/4"},
		{"thousands", "it costs €1,234.50 now", "1234.50"},
		{"a decimal comma", "it is 3,5 long", "3.5"},
		{"bold", "we get **42** ways", "42"},
		{"digits inside a word", "model XJ2K", ""},
		{"joined spans", `roots $1$, $2$ and $3$`, "1 and 2 and 3"},
		{"boxes near each other", `\boxed{1} and then also \boxed{2}`, "1,2"},
		{"boxes apart", `\boxed{1}. Wait. That was wrong. \boxed{2}`, "2"},
		{"nested braces", `\boxed{\frac{1}{x^{2}}}`, `\frac{1}{x^{2}}`},
		{"a box without braces", `so $\boxed 9$`, "9"},
		{"what does not parse falls through", `we have $12$ then $\oops$`, "12"},
		{"what does not parse is kept as text", `\boxed{\oops}`, `\oops`},
	} {
		got := Extract(c.text)
		wantFound := c.want != ""
		if got.String() != c.want || got.Found() != wantFound {
			t.Errorf("%s: Extract(%q) = %q, found %v; want %q", c.rule, c.text, got, got.Found(), c.want)
		}
	}
}

func TestNormalise(t *testing.T) {
	for text, want := range map[string]string{
		`\left( 1, 2 \right]`:   `( 1, 2 ]`,
		`\displaystyle\dfrac12`: `\frac{1}{2}`,
		`\frac3{x} + \frac ab`:  `\frac{3}{x} + \frac{a}{b}`,
		`\frac{x}2`:             `\frac{x}{2}`,
		`3\sqrt2 + \sqrt x + 1`: `3\sqrt{2} + \sqrt{x} + 1`,
		`2^(n+1)`:               `2^{n+1}`,
		`\$1,\!000`:             `1,000`,
		`1{,}000`:               `1,000`,
		`.25`:                   `0.25`,
		`3/4`:                   `\frac{3}{4}`,
		`1 \text{ or } 2 and 3`: `1, 2, 3`,
		`12 \mathrm{cm}^2`:      `12`,
		`12 square inches`:      `12`,
		`\textbf{yes}`:          `\text{yes}`,
		`40 percent`:            `40\%`,
		`(0, infinity)`:         `(0, \infty)`,
		`\\pi`:                  `\pi`,
	} {
		if got := normalise(text); got != want {
			t.Errorf("normalise(%q) = %q, want %q", text, got, want)
		}
	}
}
