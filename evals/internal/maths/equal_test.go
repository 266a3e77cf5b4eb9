package maths

import (
	"strings"
	"testing"
)

func boxed(latex string) Answer { return Extract(`\boxed{` + latex + `}`) }

// verdicts holds a line for each case: the gold, "~" if the answer is right or "#" if not, the answer.
var verdicts = map[string]string{
	"numbers": `
		\frac{1}{3} ~ \frac{2}{6}
		\frac{1}{3} ~ 0.333333
		\frac{1}{3} # 0.333
		\sqrt{2} ~ 1.414214
		18 ~ 18.00
		18 # 18.0000001
		18 # -18
		7 ~ 007
		1500 ~ 1.5E3
		1234567 ~ 1,234,567
		\frac{7}{2} ~ 3\frac{1}{2}
		-\frac{7}{2} ~ -3\frac{1}{2}
		\frac{3}{4} ~ 3:4
		2^{100} ~ 4^{50}
		2^{100} # 2^{100} + 1
		0 # \frac{1}{0}
		120 ~ 5!
		10 ~ \binom{5}{2}
		10 ~ {5 \choose 2}
		6 ~ \gcd(12, 18)
		36 ~ \lcm(12, 18)
		3 ~ \max(1, 3, 2)
		2 ~ 17 \mod 5
		3 ~ \lfloor \pi \rfloor
		4 ~ \lceil \pi \rceil
		5 ~ |2 - 7|
		\infty # -\infty`,
	"decoration": `
		90^\circ ~ 90
		90^\circ # \frac{\pi}{2}
		5 ~ 5 \text{ cm}
		5 ~ \$5
		0.1 ~ 10\%
		10\% # 10
		52_8 ~ 52_{9}
		5 ~ \text{5}`,
	"expressions": `
		\sqrt{8} ~ 2\sqrt{2}
		\sqrt{8} # 2\sqrt{3}
		\sqrt[3]{27} ~ 3
		\frac{1}{\sqrt{3}} ~ \frac{\sqrt{3}}{3}
		(x+1)^2 ~ x^2 + 2x + 1
		(x+1)^2 # x^2 + 1
		x + 1 # y + 1
		x_1 + 1 # x_2 + 1
		2x # 2|x|
		a(b+1) ~ ab + a
		2f(x) ~ f(x) + f(x)
		2f(x) # 2f(y)
		\cot x ~ \frac{\cos x}{\sin x}
		\sin 2x ~ 2 \sin x \cos x
		1 ~ \sin^2 x + \cos^2 x
		0 ~ \sin \pi
		0 # \frac{\pi}{10^{30}}
		\frac{\pi}{4} ~ \tan^{-1}(1)
		3 ~ \log_2 8
		2 ~ \ln e^2
		3 + 4i ~ 4i + 3
		3 + 4i # 3 - 4i
		\sum_{k=1}^{n} k ~ \sum_{k = 1}^n k
		\sum_{k=1}^{n} k # \sum_{k=2}^{n} k`,
	"relations": `
		x = 5 ~ 5
		5 ~ x = 5
		5 ~ x = 2 + 3 = 5
		5 ~ \oops = 2 + 3 = 5
		x = 5 # y = 5
		x + 1 = 5 # 5
		y = 2x + 3 ~ 2x - y + 3 = 0
		x + 2y = 3 ~ 2x + 4y = 6
		x + 2y = 3 # 2x + 4y = 7
		x < 3 ~ 3 > x
		x < 3 # x \le 3
		1 < x < 3 ~ 1<x<3
		\sqrt{2} ~ \sqrt{2} \approx 1.41
		1.41 ~ x \approx 1.41`,
	"collections": `
		1, 2, 3 ~ 3, 1, 2
		1, 2, 3 # 1, 2
		1, 2 ~ \{2, 1\}
		1, -2 ~ x = -2, x = 1
		1, -2 ~ x = -2, 1
		1 \pm \sqrt{2} ~ 1 - \sqrt{2}, 1 + \sqrt{2}
		\pm 3 # 3
		(1, 2) ~ 1, 2
		(1, 2) # (2, 1)
		(1, 2) # {(1, 2)}
		(3, 1, 2) # (1, 2, 3)
		(3, 1) ~ (x, y) = (3, 1)
		(2, 1), (4, 3) ~ 4, 3; 2, 1
		\emptyset ~ \{\}`,
	"intervals": `
		(1, 2] ~ (1, \frac{4}{2}]
		(1, 2] # [1, 2]
		x \in [1, 2] ~ [1, 2]
		(0, 1) \cup (2, \infty) ~ (2, \infty) \cup (0, 1)
		(0, 1) \cup (1, 2) # (0, 2)
		(0, 1] \cup (1, 2) ~ (0, 2)
		(0, 1) \cup (1, 2) ~ (0, 2) \setminus \{1\}
		[1, 2] ~ [0, 2] \cap [1, 3]
		(-\infty, \infty) ~ \mathbb{R}
		1 < x \le 2 ~ (1, 2]
		x \ge 2 ~ [2, \infty)
		x > 2 # [2, \infty)
		(1, 2] # 1 < x \le 2`,
	"matrices": `
		\begin{pmatrix} 1/2 \\ 2 \end{pmatrix} ~ \begin{bmatrix} 0.5 \\ 2 \end{bmatrix}
		\begin{pmatrix} 1/2 \\ 2 \end{pmatrix} ~ \frac{1}{2} \begin{pmatrix} 1 \\ 4 \end{pmatrix}
		\begin{pmatrix} 1 \\ 2 \end{pmatrix} ~ v = \begin{pmatrix} 1 \\ 2 \\ \end{pmatrix}
		\begin{pmatrix} 1 \\ 2 \end{pmatrix} # \begin{pmatrix} 1 & 2 \end{pmatrix}
		\begin{pmatrix} 1 \\ 2 \end{pmatrix} # (1, 2)`,
	"words": `
		\text{Maria} ~ maria
		\text{odd} ~ odd
		\text{odd} # \text{even}
		\text{(C)} ~ C
		\text{(E)} ~ (E)
		\text{(C)} # D
		\oops ~ \oops
		\oops # \unknown`,
}

func TestEqual(t *testing.T) {
	for rule, lines := range verdicts {
		for line := range strings.Lines(strings.TrimSpace(lines)) {
			at := strings.IndexAny(line, "~#")
			gold, answer := boxed(line[:at]), boxed(line[at+1:])
			want := line[at] == '~'
			if got := Equal(gold, answer); got != want {
				t.Errorf("%s: Equal(%s, %s) = %v", rule, gold, answer, got)
			}
		}
	}
}

func TestEqualOutsideBoxes(t *testing.T) {
	for _, c := range []struct {
		gold, reply string
		want        bool
	}{
		{"14", "we get 2 + 3*2^2 apples", true},
		{"-4", "we get -2^2 apples", true},
		{"0.25", "about 25 percent", true},
		{"0.25", "about $25$%", true},
		{"1, 2", "either $2$ or $1$", true},
		{"1", "either $1$ or $2$", false},
		{"1", "no idea", false},
	} {
		if got := Equal(boxed(c.gold), Extract(c.reply)); got != c.want {
			t.Errorf("Equal(%s, %q) = %v", c.gold, c.reply, got)
		}
	}
	if Equal(Answer{}, Answer{}) {
		t.Error("two missing answers are equal")
	}
}
