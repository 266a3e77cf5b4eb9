package maths

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func anyEnd(int) bool { return true }

// plain matches arithmetic or a number outside LaTeX: the longest whose end is accepted.
func (s *scanner) plain(at int, accept func(end int) bool) (candidate, bool) {
	if c, ok := s.arithmetic(at, accept); ok {
		return c, true
	}
	return s.number(at, accept)
}

// lead steps over what must precede plain maths: the start of the text, a space or an equals
// sign, and perhaps Markdown's bold.
func (s *scanner) lead(at int) (int, bool) {
	if b := s.byteAt(at); isSpace(b) || b == '=' {
		at++
	} else if at != 0 {
		return 0, false
	}
	return s.skip(at, "**"), true
}

// arithmetic matches digits with at least one operator, up to a space or punctuation.
func (s *scanner) arithmetic(at int, accept func(end int) bool) (candidate, bool) {
	start, ok := s.lead(at)
	if !ok {
		return candidate{}, false
	}
	digit := s.skip(s.skip(s.skip(start, "-"), "("), "-")
	if !isDigit(s.byteAt(digit)) {
		return candidate{}, false
	}
	isOperand := func(b byte) bool { return isDigit(b) || isSpace(b) || b == '.' }
	skipOperator := func(at int) int { return s.skip(at, "+", "-", "*", "/", "^", "(", ")", "×", "÷") }
	operator := s.skipWhile(digit, isOperand)
	shortest := skipOperator(operator) + 1
	stop := operator
	for next := skipOperator(stop); next > stop && s.stepsLeft > 0; next = skipOperator(stop) {
		s.stepsLeft -= attemptSteps
		stop = s.skipWhile(next, isOperand)
	}
	for ; stop >= shortest; stop-- {
		end := s.skip(stop, "**")
		if b := s.byteAt(end); isSpace(b) || oneOf(b, ".,:)$") {
			end++
		} else if end < len(s.text) {
			continue
		}
		if accept(end) {
			return candidate{end: end, formulas: []formula{{text: s.text[start:stop], notation: plainText}}}, true
		}
	}
	return candidate{}, false
}

// number matches a number, perhaps with a currency, thousands, a decimal comma or a percent sign.
func (s *scanner) number(at int, accept func(end int) bool) (candidate, bool) {
	start, ok := s.lead(at)
	if !ok {
		return candidate{}, false
	}
	if r, size := utf8.DecodeRuneInString(s.text[start:]); unicode.Is(unicode.Sc, r) {
		start += size
	}
	digits := s.skip(start, "-")
	whole := s.skipWhile(digits, isDigit)
	if whole == digits && (digits > start || s.decimals(whole, ".") == whole) {
		return candidate{}, false
	}
	grouped := s.thousands(digits, whole)
	stop, comma := s.decimals(whole, ".,"), "."
	if grouped > whole {
		stop, comma = s.decimals(grouped, "."), ""
	}
	for ; stop > digits; stop-- {
		if !isDigit(s.byteAt(stop - 1)) {
			continue
		}
		sign := s.skipWhile(stop, isSpace)
		end := s.skip(sign, "%", "percent", "Percent", "pct", "Pct")
		percent := end > sign && accept(end)
		if !percent {
			end = stop
		}
		if accept(end) {
			text := strings.ReplaceAll(strings.ReplaceAll(s.text[start:stop], " ", ""), ",", comma)
			return candidate{end: end, formulas: []formula{{text, plainText, percent}}}, true
		}
	}
	return candidate{}, false
}

// thousands steps over the groups of three digits that follow text[from:at].
func (s *scanner) thousands(from, at int) int {
	if at == from || at-from > 3 || s.byteAt(from) == '0' {
		return at
	}
	for oneOf(s.byteAt(at), " ,") && s.skipWhile(at+1, isDigit) >= at+4 {
		at += 4
	}
	return at
}

// decimals steps over one of the marks and the digits after it.
func (s *scanner) decimals(at int, marks string) int {
	if oneOf(s.byteAt(at), marks) && isDigit(s.byteAt(at+1)) {
		return s.skipWhile(at+1, isDigit)
	}
	return at
}
