package maths

import (
	"regexp"
	"strings"
)

var plainFraction = regexp.MustCompile(`^-?\d+/\d+`)

// withRestated adds to a tier's candidates the statements such as "Answer: **9**", so that the last one counts.
// It never fills an empty tier, where an early statement would beat a later one of a lower tier.
func (s *scanner) withRestated(cue string, found []candidate) []candidate {
	if len(found) == 0 {
		return nil
	}
	return append(found, s.all(cue, s.statement)...)
}

// statement matches "is" or a colon, and then maths that ends its line.
func (s *scanner) statement(at int) (candidate, bool) {
	isDecoration := func(b byte) bool { return b == '*' || isSpace(b) }
	verb := s.skipWhile(at, isDecoration)
	afterVerb := s.skip(verb, "is:", "is", ":")
	isHeading := strings.Contains(s.text[at:verb], "\n")
	if afterVerb == verb && !isHeading {
		return candidate{}, false
	}
	start := s.skipWhile(afterVerb, isDecoration)
	if c, ok := s.anySpans(start); ok {
		return c, s.endsLine(len(strings.TrimRight(s.text[:c.end], " \t\r\n")))
	}
	fraction := plainFraction.FindString(s.text[start:])
	if fraction != "" {
		end := start + len(fraction)
		return candidate{end: end, formulas: []formula{{text: fraction, notation: plainText}}}, s.endsLine(end)
	}
	return s.numberAt(start, s.endsLine)
}

// endsLine reports whether no more than emphasis and a full stop are left of the line.
func (s *scanner) endsLine(at int) bool {
	end := s.skipWhile(at, func(b byte) bool { return oneOf(b, "*. \t\r") })
	return end == len(s.text) || s.text[end] == '\n'
}
