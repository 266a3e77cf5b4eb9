package maths

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxTokens = 600

// A token is an operand that is whole in itself, or else the usual spelling of a sign or command.
type token struct {
	sign string
	atom *node
}

// The signs that stand for a class of tokens.
const (
	signNumber = "number"
	signName   = "name" // may take a subscript or arguments
	signAtom   = "atom"
	signSpace  = "space"
	signMark   = "mark" // degrees or a transpose, which are ignored
	signEnd    = "end"
	signWord   = "word" // reserved, and so fails to parse
)

// vocabulary maps each spelling to its token.
var vocabulary, longestSpelling = func() (map[string]token, int) {
	words := map[string]token{}
	// Each line is a sign and its other spellings.
	for line := range strings.Lines(`- −
		* × ⋅ ∗ ∙ \times \cdot
		/ ÷ ∕ : \div \over
		= == ≡ \equiv
		< \lt
		> \gt
		<= ≤ \le \leq \leqslant
		>= ≥ \ge \geq \geqslant
		!= ≠ \ne \neq \not\equiv
		\approx ≈ ≃ ≅
		\pm ± ∓ \mp
		\cup ∪
		\cap ∩
		\setminus ∖
		\emptyset ∅ \{\}
		\mathbb{R} ℝ
		( \( \lgroup
		) \) \rgroup
		[ \lbrack
		] \rbrack
		\{ \lbrace
		\} \rbrace
		| \vert \lvert \rvert
		\binom \dbinom \tbinom
		\begin{matrix} \begin{pmatrix} \begin{bmatrix}
		\end{matrix} \end{pmatrix} \end{bmatrix} \end{array}`) {
		spellings := strings.Fields(line)
		for _, spelling := range spellings {
			words[spelling] = token{sign: spellings[0]}
		}
	}
	define := func(spellings string, as func(spelling string) token) {
		for _, spelling := range strings.Fields(spellings) {
			words[spelling] = as(spelling)
		}
	}
	class := func(sign string, atom *node) func(string) token {
		return func(string) token { return token{sign, atom} }
	}
	define(`+ { } ^ _ , ; ! & \\ e \in \frac \sqrt \choose \mod \boxed \lfloor \rfloor \lceil \rceil
		\sum \prod \int \lim \to \gcd \lcm \max \min \log`, func(s string) token { return token{sign: s} })
	for name := range functions {
		words[name] = token{sign: name}
	}
	define(`\, \: \; \quad \qquad \thinspace \medspace \thickspace`, class(signSpace, nil))
	define(`^\circ ^{\circ} ^\degree ^{\degree} ^° ^{°} ^T ^{T}`, class(signMark, nil))
	define(`tr eig orth norm rank diag eye ones zeros rows cols gcd lcm floor ceil matrix`, class(signWord, nil))
	define(`\pi π`, class(signName, named(kindConstant, "pi")))
	define(`I`, class(signName, named(kindConstant, "i")))
	define(`E`, class(signAtom, named(kindSymbol, "e")))
	define(`\infty`, class(signAtom, named(kindConstant, "infinity")))
	define(`\varepsilon \vartheta \varphi \ell \angle \triangle \square \prime \nabla \varnothing \Re \Im`,
		func(s string) token { return token{signName, named(kindSymbol, s[1:])} })
	for pair := range strings.FieldsSeq(`αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa
		λlambda μmu νnu ξxi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega`) {
		letter, size := utf8.DecodeRuneInString(pair)
		name := pair[size:]
		spellings := []string{string(letter), string(unicode.ToUpper(letter)), `\` + name, `\` + strings.ToUpper(name[:1]) + name[1:]}
		define(strings.Join(spellings, " "), class(signName, named(kindSymbol, name)))
	}
	longest := 0
	for spelling := range words {
		longest = max(longest, len(spelling))
	}
	return words, longest
}()

var (
	numberToken       = regexp.MustCompile(`^(\d*\.?\d+(?:E[+-]?\d+)?)(\s?\\?%)?`)
	differentialToken = regexp.MustCompile(`^d\s*(?:([a-zA-Z])|\\([a-zA-Z]+))`)
	arrayToken        = regexp.MustCompile(`^\\begin\{array\}\{[clr]*\}`)
	styledToken       = regexp.MustCompile(
		`^\\(text|mbox|bar|overline|vec|overrightarrow|hat|tilde|widetilde|d?dot|bm|boldsymbol|math[a-z]+)\s?\{([^}]*)\}`)
	withoutSpaces  = strings.NewReplacer(" ", "")
	withoutPadding = strings.NewReplacer(" ", "", "(", "", ")", "")
)

// lex returns nil if the text is too long or holds something unknown.
func lex(text string) []token {
	var tokens []token
	for text != "" {
		t, size := nextToken(text)
		if size == 0 || len(tokens) == maxTokens {
			return nil
		}
		if text = text[size:]; t.sign != signSpace {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

// nextToken takes the longest token, so \pir is \pi and r. A size of 0 means that there is none.
func nextToken(text string) (token, int) {
	if isSpace(text[0]) {
		return token{sign: signSpace}, 1
	}
	if m := numberToken.FindStringSubmatch(text); m != nil {
		number := newNumber(m[1])
		switch {
		case number == nil:
			return token{}, 0
		case m[2] != "":
			return token{signAtom, branch(kindPercent, number)}, len(m[0])
		}
		return token{signNumber, number}, len(m[0])
	}
	if m := styledToken.FindStringSubmatch(text); m != nil && !strings.HasPrefix(text, `\mathbb{R}`) {
		name := m[1] + "{" + withoutSpaces.Replace(m[2]) + "}"
		if m[1] == "text" || m[1] == "mbox" {
			name = withoutPadding.Replace(m[2])
		}
		return token{signName, named(kindSymbol, strings.ToLower(name))}, len(m[0])
	}
	for size := min(len(text), longestSpelling); size > 0; size-- {
		if t, ok := vocabulary[text[:size]]; ok {
			return t, size
		}
	}
	if m := differentialToken.FindStringSubmatch(text); m != nil {
		return token{signAtom, named(kindSymbol, "d"+m[1]+m[2])}, len(m[0])
	}
	if isLetter(text[0]) {
		return token{signName, named(kindSymbol, strings.ToLower(text[:1]))}, 1
	}
	return token{sign: `\begin{matrix}`}, len(arrayToken.FindString(text))
}
