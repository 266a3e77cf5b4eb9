package maths

import (
	"regexp"
	"strings"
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

// styles are the commands that make one name of their argument.
const styles = `text|mbox|bar|overline|vec|overrightarrow|hat|tilde|widetilde|d?dot|bm|boldsymbol|math[a-z]+`

var (
	numberToken       = regexp.MustCompile(`^(\d*\.?\d+(?:E[+-]?\d+)?)(\s?\\?%)?`)
	differentialToken = regexp.MustCompile(`^d\s*(?:([a-zA-Z])|\\([a-zA-Z]+))`)
	arrayToken        = regexp.MustCompile(`^\\begin\{array\}\{[clr]*\}`)
	styledToken       = regexp.MustCompile(`^\\(` + styles + `)\s?\{([^}]*)\}`)
	withoutSpaces     = strings.NewReplacer(" ", "")
	withoutPadding    = strings.NewReplacer(" ", "", "(", "", ")", "")
)

// lex returns nil if the text is too long or holds something unknown.
func lex(text string) []token {
	var tokens []token
	for text != "" {
		t, size := nextToken(text)
		if size == 0 || len(tokens) == maxTokens {
			return nil
		}
		text = text[size:]
		if t.sign != signSpace {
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
		isPercent := m[2] != ""
		switch {
		case number == nil:
			return token{}, 0
		case isPercent:
			return token{signAtom, branch(kindPercent, number)}, len(m[0])
		}
		return token{signNumber, number}, len(m[0])
	}
	if m := styledToken.FindStringSubmatch(text); m != nil && !strings.HasPrefix(text, `\mathbb{R}`) {
		return symbolToken(styledName(m[1], m[2])), len(m[0])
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
		return symbolToken(strings.ToLower(text[:1])), 1
	}
	if opener := arrayToken.FindString(text); opener != "" {
		return token{sign: `\begin{matrix}`}, len(opener)
	}
	return token{}, 0
}

func symbolToken(name string) token { return token{signName, named(kindSymbol, name)} }

// styledName keeps the style in the name, so that \vec{a} is not a. Plain text has no style.
func styledName(style, content string) string {
	if style == "text" || style == "mbox" {
		return strings.ToLower(withoutPadding.Replace(content))
	}
	return strings.ToLower(style + "{" + withoutSpaces.Replace(content) + "}")
}
