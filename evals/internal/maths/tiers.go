package maths

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// How many characters may stand between a cue and its answer.
const (
	finalAnswerGap = 100
	equalsGap      = 100
	answerGap      = 50
)

// tiers lists the ways of finding candidates, the most trusted first.
func (s *scanner) tiers() []func() []candidate {
	return []func() []candidate{
		s.minervaSentences,
		func() []candidate { return s.withRestated("final answer", append(s.finalAnswers(), s.boxes()...)) },
		func() []candidate { return s.withRestated("answer", s.after("answer:")) },
		func() []candidate { return s.withRestated("answer", s.after("answer")) },
		s.anyMaths,
	}
}

// minervaSentences finds "final answer is X. I hope".
func (s *scanner) minervaSentences() []candidate {
	const cue = "final answer is"
	beforeIHope := func(at int) bool {
		at = s.skip(at, ".")
		at = s.skip(at, " ", "\n", "\t")
		return s.has(at, "I hope")
	}
	latex := s.all(cue, func(at int) (candidate, bool) {
		c, ok := s.spansAfterSpace(s.skip(at, ":"))
		return c, ok && beforeIHope(c.end)
	})
	plain := s.all(cue, func(at int) (candidate, bool) {
		afterSpace := s.skipWhile(s.skip(at, ":"), isSpace)
		return s.plain(afterSpace-1, beforeIHope) // plain maths starts at the space before it
	})
	return append(latex, plain...)
}

// finalAnswers finds "final answer ... is X".
func (s *scanner) finalAnswers() []candidate {
	afterIs := func(match matcher) matcher {
		return func(at int) (candidate, bool) {
			word := s.skipWhile(at, isSpace)
			if word == at || !s.has(word, "is") {
				return candidate{}, false
			}
			return match(s.skip(word+len("is"), ":"))
		}
	}
	const cue = "final answer"
	anyPlain := func(at int) (candidate, bool) { return s.plain(at, anyEnd) }
	latex := s.all(cue, s.within(finalAnswerGap, true, afterIs(s.spansAfterSpace)))
	plain := s.all(cue, s.within(finalAnswerGap, false, afterIs(anyPlain)))
	return append(latex, plain...)
}

// boxes finds the spans that hold a box, and the text from the first box to the last brace.
func (s *scanner) boxes() []candidate {
	start := strings.Index(s.text, boxOpener)
	end := strings.LastIndexByte(s.text, '}') + 1
	if start < 0 || end <= start+len(boxOpener)+1 {
		return nil
	}
	spans := s.all("", func(at int) (candidate, bool) { return s.spans(at, true) })
	loose := formula{text: s.text[start:end], notation: looseBoxes}
	return append(spans, candidate{start: start, end: end, formulas: []formula{loose}})
}

// after finds maths that closely follows the cue. Of plain numbers, one after the line's last
// equals sign comes first, and one before an equals sign does not count.
func (s *scanner) after(cue string) []candidate {
	notLeftSide := func(at int) bool { return s.byteAt(s.skipWhile(at, isSpace)) != '=' }
	nearest := s.within(answerGap, false, func(at int) (candidate, bool) { return s.plain(at, notLeftSide) })
	plain := func(at int) (candidate, bool) {
		for sign := s.ahead(at, equalsGap, false); sign >= at; sign-- {
			if s.byteAt(sign) != '=' {
				continue
			}
			afterSpace := s.skipWhile(sign+1, isSpace)
			c, ok := s.plain(afterSpace-1, notLeftSide)
			if ok && isSpace(s.byteAt(sign+1)) {
				return c, true
			}
		}
		return nearest(at)
	}
	latex := s.all(cue, s.within(answerGap, true, s.anySpans))
	return append(latex, s.all(cue, plain)...)
}

func (s *scanner) anyMaths() []candidate {
	return slices.Concat(
		s.all("", s.anySpans),
		s.all("", func(at int) (candidate, bool) { return s.arithmetic(at, anyEnd) }),
		s.all("", func(at int) (candidate, bool) { return s.number(at, anyEnd) }))
}

// within tries match at each of the next characters, the nearest first.
func (s *scanner) within(characters int, acrossLines bool, match matcher) matcher {
	return func(at int) (candidate, bool) {
		last := s.ahead(at, characters, acrossLines)
		for ; at <= last; at++ {
			s.stepsLeft -= attemptSteps
			if c, ok := match(at); ok {
				return c, true
			}
		}
		return candidate{}, false
	}
}

// ahead returns the position so many characters on, or the end of the text or line if nearer.
func (s *scanner) ahead(at, characters int, acrossLines bool) int {
	for ; characters > 0 && at < len(s.text); characters-- {
		if !acrossLines && s.text[at] == '\n' {
			break
		}
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
		s.stepsLeft--
	}
	return at
}
