package ifeval

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// countCapitalTokens parts words by the Penn Treebank's conventions, as NLTK does: hyphens,
// slashes and single dots join, other punctuation separates, and DON'T is DO and N'T.
func countCapitalTokens(field string) int {
	n := 0
	for word := range strings.FieldsSeq(blankSeparators(field)) {
		word = strings.TrimRight(word, ".'")
		cut := secondHalf(word)
		for _, token := range []string{word[:cut], word[cut:]} {
			if allCapitals(token) {
				n++
			}
		}
	}
	return n
}

func blankSeparators(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch r {
		case ',', ':':
			next, _ := utf8.DecodeRuneInString(text[i+1:])
			if !unicode.IsDigit(next) {
				r = ' '
			}
		case '.', '-':
			if i+1 < len(text) && text[i+1] == text[i] {
				r = ' '
			}
		default:
			if !isWord(r) && strings.ContainsRune(";@#$%&?!*()[]{}<>\"`«»“”‘’„‒–—―", r) {
				r = ' '
			}
		}
		out.WriteRune(r)
	}
	return out.String()
}

var (
	clitics    = []string{"n't", "'s", "'m", "'d", "'ll", "'re", "'ve"}
	fusedWords = []string{"cannot", "gimme", "gonna", "gotta", "lemme", "wanna"} // each parts after three letters
)

// secondHalf returns where a contraction's second token starts, or else the word's length.
func secondHalf(word string) int {
	for _, clitic := range clitics {
		cut := len(word) - len(clitic)
		if cut > 0 && strings.EqualFold(word[cut:], clitic) {
			return cut
		}
	}
	for _, fused := range fusedWords {
		if len(word) == len(fused) && strings.EqualFold(word, fused) {
			return 3
		}
	}
	return len(word)
}
