package ifeval

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// treebankTokens yields words by the Penn Treebank's conventions, as NLTK does: hyphens,
// slashes and single dots join, other punctuation separates, and DON'T is DO and N'T.
func treebankTokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsSeq(blankSeparators(text)) {
			word = strings.TrimRight(word, ".'")
			cut := secondHalf(word)
			if !yield(word[:cut]) || cut < len(word) && !yield(word[cut:]) {
				return
			}
		}
	}
}

func blankSeparators(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch r {
		case ',', ':':
			if next, _ := utf8.DecodeRuneInString(text[i+1:]); !unicode.IsDigit(next) {
				r = ' '
			}
		case '.', '-':
			if i+1 < len(text) && text[i+1] == text[i] {
				r = ' '
			}
		default:
			if isSpace(r) || strings.ContainsRune(";@#$%&?!*()[]{}<>\"`«»“”‘’„‒–—―", r) {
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
		if cut := len(word) - len(clitic); cut > 0 && strings.EqualFold(word[cut:], clitic) {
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
