package maths

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// signSpellings has a line for each sign: its usual spelling, and then its others.
const signSpellings = `- −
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
	\end{matrix} \end{pmatrix} \end{bmatrix} \end{array}`

// signsWithOneSpelling each stand for themselves.
const signsWithOneSpelling = `+ { } ^ _ , ; ! & \\ e \in \frac \sqrt \choose \mod \boxed
	\lfloor \rfloor \lceil \rceil \sum \prod \int \lim \to \gcd \lcm \max \min \log`

// symbolCommands are read as variables, named without the backslash.
const symbolCommands = `\varepsilon \vartheta \varphi \ell \angle \triangle \square \prime \nabla \varnothing \Re \Im`

// greekLetters holds each small letter followed by its name.
const greekLetters = `αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa
	λlambda μmu νnu ξxi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega`

var (
	// vocabulary maps each spelling to its token.
	vocabulary      = newVocabulary()
	longestSpelling = len(slices.MaxFunc(slices.Collect(maps.Keys(vocabulary)), byLength))
)

func newVocabulary() map[string]token {
	words := map[string]token{}
	define := func(spellings string, t token) {
		for spelling := range strings.FieldsSeq(spellings) {
			words[spelling] = t
		}
	}
	for line := range strings.Lines(signSpellings) {
		usual := strings.Fields(line)[0]
		define(line, token{sign: usual})
	}
	for sign := range strings.FieldsSeq(signsWithOneSpelling) {
		define(sign, token{sign: sign})
	}
	for name := range functions {
		define(name, token{sign: name})
	}
	define(`\, \: \; \quad \qquad \thinspace \medspace \thickspace`, token{sign: signSpace})
	define(`^\circ ^{\circ} ^\degree ^{\degree} ^° ^{°} ^T ^{T}`, token{sign: signMark})
	define(`tr eig orth norm rank diag eye ones zeros rows cols gcd lcm floor ceil matrix`, token{sign: signWord})
	define(`\pi π`, token{signName, named(kindConstant, "pi")})
	define(`I`, token{signName, named(kindConstant, "i")})
	define(`E`, token{signAtom, named(kindSymbol, "e")})
	define(`\infty`, token{signAtom, named(kindConstant, "infinity")})
	for command := range strings.FieldsSeq(symbolCommands) {
		define(command, symbolToken(strings.TrimPrefix(command, `\`)))
	}
	for entry := range strings.FieldsSeq(greekLetters) {
		letter, size := utf8.DecodeRuneInString(entry)
		name := entry[size:]
		capitalName := strings.ToUpper(name[:1]) + name[1:]
		symbol := symbolToken(name)
		define(string(letter), symbol)
		define(string(unicode.ToUpper(letter)), symbol)
		define(`\`+name, symbol)
		define(`\`+capitalName, symbol)
	}
	return words
}

func byLength(a, b string) int { return len(a) - len(b) }
