package llm

import (
	"strconv"
	"unicode"
	"unicode/utf8"
)

// bytesForAToken is a guess, for output that is not plain text.
const bytesForAToken = 4

// words is about the fewest tokens that the event's output can hold. An event that shows anything holds one.
func (c *chunk) words() int {
	return max(1, wordsIn(c.text)+wordsIn(c.reasoning)+c.otherBytes/bytesForAToken)
}

// The classes of character between which tokenizers split.
const (
	space = iota
	letter
	digit
	symbol
	// wide is a character of a script that has no spaces, or an emoji.
	wide
)

// wordsIn counts the words, numbers and runs of symbols in a JSON string's text, and each wide character.
// A symbol before a word is part of it.
func wordsIn(escaped []byte) (words int) {
	last := space
	for at := 0; at < len(escaped); {
		class, size := classAt(escaped[at:])
		joinsLast := class == last && class != wide || class == letter && last == symbol
		if class != space && !joinsLast {
			words++
		}
		last = class
		at += size
	}
	return words
}

// classAt reads one character, or one escape.
func classAt(text []byte) (class, size int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case r == '\\' && len(text) >= len(`\u0000`) && text[1] == 'u':
		code, _ := strconv.ParseUint(string(text[2:6]), 16, 16) // a broken escape counts as a symbol
		r, size = rune(code), len(`\u0000`)
	case r == '\\' && len(text) > 1 && unicode.IsLetter(rune(text[1])): // such as a line's end
		return space, 2
	}
	const firstWide = 0x2E80
	switch {
	case r >= firstWide:
		return wide, size
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter, size
	case unicode.IsDigit(r):
		return digit, size
	case unicode.IsSpace(r):
		return space, size
	}
	return symbol, size
}
