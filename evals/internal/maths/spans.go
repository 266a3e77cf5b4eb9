package maths

import "strings"

const (
	boxOpener      = `\boxed{`
	maxJoinedSpans = 6
)

func (s *scanner) anySpans(at int) (candidate, bool) { return s.spans(at, false) }

func (s *scanner) spansAfterSpace(at int) (candidate, bool) {
	return s.spans(s.spanStart(at), false)
}

// spanStart skips white space. It stops one short of a square bracket, whose span begins with a space.
func (s *scanner) spanStart(at int) int {
	start := s.skipWhile(at, isSpace)
	if start > at && s.byteAt(start) == '[' {
		return start - 1
	}
	return start
}

// spans matches LaTeX spans joined by commas, "and" or "or". If boxed, each must hold a box.
func (s *scanner) spans(at int, boxed bool) (c candidate, ok bool) {
	for len(c.formulas) < maxJoinedSpans {
		from, to, end := s.span(at)
		if from >= to {
			break
		}
		if boxed && !s.holdsBox(from, to) {
			break
		}
		end = s.skipWhile(end, isSpace)
		c.end = s.skip(end, `\%`, "%", "percent", "Percent", "pct", "Pct")
		c.formulas = append(c.formulas, formula{text: s.text[from:to], percent: c.end > end})

		joint := s.skipWhile(c.end, isSpace)
		at = s.skip(joint, ",and", "and", ",or", "or", ",")
		if at == joint {
			break
		}
		at = s.spanStart(at)
	}
	return c, len(c.formulas) > 0
}

func (s *scanner) holdsBox(from, to int) bool {
	box := s.next(boxOpener, from)
	return box < to && s.next("}", box+len(boxOpener)+1) < to
}

// span matches one span: its content is text[from:to], which is empty if there is none.
func (s *scanner) span(at int) (from, to, end int) {
	b := s.byteAt(at)
	switch {
	case isSpace(b) && s.byteAt(at+1) == '[':
		return s.squareSpan(at + 2)
	case b != '$' && b != '\\' && b != '-':
		return 0, 0, 0
	case s.has(at, `\frac{`) || s.has(at, `-\frac{`):
		numerator := at + strings.IndexByte(s.text[at:], '{')
		denominator := s.bracedNumber(numerator)
		end = s.bracedNumber(denominator)
		return at, end, end
	case s.byteAt(at-1) == '\\': // the opener is escaped
		return 0, 0, 0
	case s.has(at, "$$"):
		return s.until(at+2, "$$", true)
	case s.has(at, `\[`):
		return s.until(at+2, `\]`, true)
	case s.has(at, `\(`):
		return s.until(at+2, `\)`, false)
	case b == '$' && !isDigit(s.byteAt(at-1)):
		return s.until(at+1, "$", false)
	}
	return 0, 0, 0
}

// squareSpan matches the rest of a span in square brackets, which must have a space after it.
func (s *scanner) squareSpan(start int) (from, to, end int) {
	to = s.skipWhile(start, func(b byte) bool { return !oneOf(b, "[]\n\x00") })
	if s.byteAt(to) != ']' || !isSpace(s.byteAt(to+1)) {
		return 0, 0, 0
	}
	return start, to, to + 2
}

// until matches the rest of a span that ends with closer.
func (s *scanner) until(start int, closer string, acrossLines bool) (from, to, end int) {
	if s.has(start, closer) {
		return 0, 0, 0
	}
	to = s.next(closer, start)
	isClosed := to < len(s.text) && s.byteAt(to-1) != '\\'
	if !isClosed {
		return 0, 0, 0
	}
	if !acrossLines && s.next("\n", start) < to {
		return 0, 0, 0
	}
	return start, to, to + len(closer)
}

// bracedNumber returns the end of a number in braces, or -1.
func (s *scanner) bracedNumber(at int) int {
	if s.byteAt(at) != '{' {
		return -1
	}
	digits := s.skip(at+1, "-")
	end := s.skipWhile(digits, isDigit)
	if end == digits {
		return -1
	}
	end = s.decimals(end, ".,")
	if s.byteAt(end) != '}' {
		return -1
	}
	return end + 1
}
