package maths

import (
	"strings"
	"testing"
)

// hugeReplies are wrong, whatever their size or depth.
func hugeReplies() map[string]string {
	const megabyte = 1 << 20
	fill := func(piece string) string { return strings.Repeat(piece, megabyte/len(piece)) }
	box := func(latex string) string { return `\boxed{` + latex + `}` }
	replies := map[string]string{
		"nested braces":     box(strings.Repeat("{", 10_000) + "1" + strings.Repeat("}", 10_000)),
		"nested boxes":      strings.Repeat(`\boxed{`, 10_000) + "1" + strings.Repeat("}", 10_000),
		"nested logarithms": box(strings.Repeat(`\log_2 `, 50) + "3"),
		"tower":             box(strings.Repeat("9^{", 25) + "9" + strings.Repeat("}", 25)),
		"tall tower":        box(strings.Repeat("9^{", 10_000) + "9" + strings.Repeat("}", 10_000)),
		"flat tower":        box(strings.Repeat("9^", 250) + "9"),
		"plain tower":       strings.Repeat("9^", 25) + "9",
		"factorials":        box("999" + strings.Repeat("!", 500)),
		"large fractions":   box(strings.Repeat(`7^{-2000}+11^{-1500}+`, 40) + "1"),
		"spaces after cues": strings.Repeat("final answer ", 20) + fill(" "),
		"long spans":        fill("$" + strings.Repeat(`\frac{1 and .\left(`, 200) + "$ x "),
		"costly spans":      fill("$" + strings.Repeat(`(\binom{9999}{999},999!),`, 30) + "+$ x "),
	}
	for _, piece := range []string{
		"$", "$x", `$\oops$ `, `\[`, `\(`, `\frac{1`, "{", "(", " [",
		"9", "1 ", "1+", " 1+", " 1,000",
		" ", "\n", "é", "\xff",
		`\boxed{`, `\boxed{1}`, `$\boxed{x}$ `,
		"answer", "answer: =", "final answer is ", "some words ",
	} {
		replies["1 MB of "+piece] = fill(piece)
	}
	return replies
}

func TestHugeRepliesAreWrong(t *testing.T) {
	gold := boxed("42")
	for name, reply := range hugeReplies() {
		if Equal(gold, Extract(reply)) {
			t.Errorf("%q is accepted", name)
		}
	}
}

func TestBoxIsFoundInHugeReply(t *testing.T) {
	filler := strings.Repeat("Then $x + 1$ is 3 more. ", 40_000)
	for _, reply := range []string{filler + `\boxed{42}`, `\boxed{42} ` + filler} {
		if got := Extract(reply); !Equal(boxed("42"), got) {
			t.Errorf("found %.40q, want 42", got)
		}
	}
}

func BenchmarkHugeReplies(b *testing.B) {
	gold := boxed("42")
	for name, reply := range hugeReplies() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Equal(gold, Extract(reply))
			}
		})
	}
}

// FuzzEqual checks that nothing panics or hangs, and that whatever is found accepts itself.
func FuzzEqual(f *testing.F) {
	for _, lines := range verdicts {
		for line := range strings.Lines(strings.TrimSpace(lines)) {
			at := strings.IndexAny(line, "~#")
			f.Add(line[:at], line[at+1:])
		}
	}
	f.Add("The final answer is 1,000%. I hope", `Answer: $1$ or \[2\] = (3+4)/5 [x] `)
	f.Fuzz(func(t *testing.T, gold, reply string) {
		Equal(boxed(gold), boxed(reply))
		if answer := Extract(reply); answer.Found() && !Equal(answer, Extract(reply)) {
			t.Errorf("%q does not accept itself", reply)
		}
	})
}
