package ifeval

import (
	"strings"
	"unicode"
)

// Character classes here are Python's, which are wider than those of Go's regexp.

// spaceClass is isSpace as a pattern.
const spaceClass = `[\t-\r\x1c-\x1f\x85\p{Z}]`

func isSpace(r rune) bool {
	isSeparator := 0x1c <= r && r <= 0x1f // ASCII's file, group, record and unit separators
	return isSeparator || unicode.IsSpace(r)
}

// isWord leaves out combining marks, so a word in an Indic script counts as several.
func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' }

func trim(text string) string { return strings.TrimFunc(text, isSpace) }

func isBlank(text string) bool { return trim(text) == "" }

func isCapital(r rune) bool { return unicode.IsUpper(r) || unicode.Is(unicode.Other_Uppercase, r) }

func isSmall(r rune) bool { return unicode.IsLower(r) || unicode.Is(unicode.Other_Lowercase, r) }

func allCapitals(text string) bool { return onlyCase(text, isCapital, isSmall) }

func allLowerCase(text string) bool { return onlyCase(text, isSmall, isCapital) }

func onlyCase(text string, wanted, other func(rune) bool) bool {
	isUnwanted := func(r rune) bool { return other(r) || unicode.IsTitle(r) }
	return strings.ContainsFunc(text, wanted) && !strings.ContainsFunc(text, isUnwanted)
}

// fold maps letters that differ only in case to one letter, such as both forms of sigma.
func fold(text string) string {
	return strings.ToLower(strings.ToUpper(text))
}
