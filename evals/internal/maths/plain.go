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
	b := s.byteAt(at)
	switch {
	case isSpace(b) || b == '=':
		return s.skip(at+1, "**"), true
	case at == 0:
		return s.skip(at, "**"), true
	}
	return 0, false
}

// arithmetic matches digits with at least one operator, up to a space or punctuation.
func (s *scanner) arithmetic(at int, accept func(end int) bool) (candidate, bool) {
	start, ok := s.lead(at)
	if !ok {
		return candidate{}, false
	}
	digit := s.skip(start, "-")
	digit = s.skip(digit, "(")
	digit = s.skip(digit, "-")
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
		b := s.byteAt(end)
		if isSpace(b) || oneOf(b, ".,:)$") {
			end++
		} else if end < len(s.text) {
			continue
		}
		if accept(end) {
			found := formula{text: s.text[start:stop], notation: plainText}
			return candidate{end: end, formulas: []formula{found}}, true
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
	return s.numberAt(start, accept)
}

// numberAt is number, whatever precedes it.
func (s *scanner) numberAt(start int, accept func(end int) bool) (candidate, bool) {
	if r, size := utf8.DecodeRuneInString(s.text[start:]); unicode.Is(unicode.Sc, r) {
		start += size
	}
	digits := s.skip(start, "-")
	whole := s.skipWhile(digits, isDigit)
	if whole == digits { // then only an unsigned decimal, such as .5, is a number
		isSigned := digits > start
		if isSigned || s.decimals(whole, ".") == whole {
			return candidate{}, false
		}
	}
	grouped := s.thousands(digits, whole)
	stop := s.decimals(whole, ".,")
	commaMeans := "."
	if grouped > whole {
		stop = s.decimals(grouped, ".")
		commaMeans = ""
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
			text := strings.ReplaceAll(s.text[start:stop], " ", "")
			text = strings.ReplaceAll(text, ",", commaMeans)
			found := formula{text: text, notation: plainText, percent: percent}
			around := s.formulaAround(start, stop)
			if len(around) > stop-start {
				found = formula{text: around, notation: unreadFormula}
			}
			return candidate{end: end, formulas: []formula{found}}, true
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
