package maths

import (
	"regexp"
	"strings"
)

// rewrite is a replacement that is tried only on text that holds its hint, which saves time.
type rewrite struct {
	hint    string
	pattern *regexp.Regexp
	with    string
}

func rule(hint, pattern, with string) rewrite {
	return rewrite{hint: hint, pattern: regexp.MustCompile(pattern), with: with}
}

var (
	// spellings remove decoration and unify the ways of writing one thing.
	spellings = []rewrite{
		rule(`\mathrm`, `\\mathrm\{(?:([Td])|th)\}`, "$1"),
		rule(`\left`, `\\left\[\\begin\{matrix\}`, `\begin{bmatrix}`),
		rule(`\right`, `\\end\{matrix\}\\right\]`, `\end{bmatrix}`),
		rule("left", `\\m?left(\\?[{|]|[\[(]|\\(?:l?vert|l(?:group|brace|brack|ceil|floor|angle)))`, "$1"),
		rule("right", `\\m?right(\\?[}|]|[\])]|\\(?:r?vert|r(?:group|brace|brack|ceil|floor|angle)))`, "$1"),
		rule(")_{", `\(([\w+*/\\ -]+?)\)_\{([\w+*/\\ -]+?)\}`, `\frac{($1)!}{(($1)-($2))!}`), // falling factorial
		rule(`\`, `\\!\s*|\\text\s*\{\s*\}|\\\$|\\displaystyle`, ""),
		rule("", `[$"']`, ""),
		rule(`\text`, `,?\s*\\text\{\s*(?:and|or)\s*\}`, ","),
		rule(`\text`, `\\text\{(?:percent(?:age)?|pct)\}`, "%"),
		rule(`\`, `\\(?:math(?:rm|it|bf)|text(?:normal|bf|it|rm))`, `\text`),
		rule("frac", `\\[dtc]frac`, `\frac`),
		rule(".", `([\s{])\.`, "${1}0."),
		rule("~=", `~=`, `\approx`),
		rule("{", `\s*\{\s*,\s*\}`, ","),
		rule("and", `(?:,\s*|\s+|^|([^a-zA-Z]))and([^a-zA-Z]|$)`, "$1,$2"),
		rule("or", `(?:,\s*|\s+|^|([^a-zA-Z]))or([^a-zA-Z]|$)`, "$1,$2"),
		rule(`\`, `(^|[^\\])(?:\\\s)+`, "$1 "),
		rule("inf", `(^|[^\\])inf(?:inity)?`, `$1\infty`),
		rule(`\ldots`, `,?\\ldots`, " "),
		rule("p", `\s*\b(?:percent(?:age)?|pct)\b`, `\%`),
		rule(" sqrt", ` sqrt`, `\sqrt`),
		rule("", `[\n\t]`, " "),
	}
	doubledBackslash = regexp.MustCompile(`\\(\\[a-zA-Z])`)

	// repairs put in the braces that an operator lacks.
	repairs = []rewrite{
		rule("", `^\.`, "0."),
		rule("0.5", `^0\.5$`, `\frac{1}{2}`),
		rule("^", `\^\s?\((.*?)\)`, "^{$1}"),
		rule("sqrt", `sqrt\s?\((.*?)\)`, `\sqrt{$1}`),
		rule(`\frac`, `\\frac\s?(\d)\s?(\d+)`, `\frac{$1}{$2}`),
		rule(`\log_`, `\\log_\s?(\d)\s?(\d+)`, `\log_{$1}{$2}`),
		rule(`\frac`, `\\frac\s?\{(.*?)\}\s?(\d)`, `\frac{$1}{$2}`),
		rule(`\sqrt`, `\\sqrt\s*([^\s{\[])`, `\sqrt{$1}`),
		rule(`\frac`, `\\frac\s*([^\s{])\s?\{`, `\frac{$1}{`),
		rule(`\frac`, `\\frac\s*([^\s{])([^{])`, `\frac{$1}{$2}`),
		rule(" ", `(\\frac|\\sqrt)\s+`, "$1"),
		rule("/", `^(-?\d+)/(-?\d+)$`, `\frac{$1}{$2}`),
	}
)

// normalise rewrites LaTeX into the smaller language that the parser reads.
func normalise(text string) string {
	text = apply(spellings, text)
	if !strings.Contains(text, "matrix") {
		text = doubledBackslash.ReplaceAllString(text, "$1")
	}
	text = dropUnits(text)
	text = apply(repairs, text)
	return strings.TrimSpace(text)
}

func apply(rules []rewrite, text string) string {
	for _, r := range rules {
		if strings.Contains(text, r.hint) {
			text = r.pattern.ReplaceAllString(text, r.with)
		}
	}
	return text
}
