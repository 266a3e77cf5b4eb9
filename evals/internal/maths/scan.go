package maths

import (
	"slices"
	"strings"
	"unicode"
)

const (
	maxScanSteps = 2_000_000 // for one pattern over one text; looking ahead one character is a step
	attemptSteps = 8         // what it costs to try a pattern, or one of its operators
)

type notation int

const (
	latexSpan     notation = iota // between delimiters; all of its boxes count
	looseBoxes                    // running text; only its last boxes count
	plainText                     // a number or arithmetic
	unreadFormula                 // a formula in which only a number was recognised
)

type formula struct {
	text     string
	notation notation
	percent  bool // a percent sign follows it
}

// candidate is a stretch of the text that may be the answer.
type candidate struct {
	start, end int
	formulas   []formula
}

// A matcher tries a pattern at one position.
type matcher func(at int) (candidate, bool)

type scanner struct {
	text      string
	lower     string           // text with ASCII letters in lower case, so offsets agree
	positions map[string][]int // where each delimiter occurs, filled on demand
	stepsLeft int
}

func newScanner(text string) *scanner {
	text = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, text)
	lower := []byte(text)
	for i, b := range lower {
		if isCapital(b) {
			lower[i] += 'a' - 'A'
		}
	}
	return &scanner{text: text, lower: string(lower), positions: map[string][]int{}}
}

// all returns the matches, from left to right and not overlapping, that begin with cue in any case.
// The matcher starts after the cue.
func (s *scanner) all(cue string, match matcher) []candidate {
	var found []candidate
	s.stepsLeft = maxScanSteps
	for at := 0; at < len(s.text) && s.stepsLeft > 0; {
		at = s.seek(cue, at)
		if at == len(s.text) {
			break
		}
		c, ok := match(at + len(cue))
		if !ok {
			at++
			continue
		}
		c.start = at
		at = c.end
		// No more than the last few thousand can ever be read.
		if keep := maxReadBytes / minFormulaCost; len(found) == 2*keep {
			found = slices.Delete(found, 0, keep)
		}
		found = append(found, c)
	}
	return found
}

// seek returns where the cue next occurs or, without a cue, the next place where maths could
// start. At the end it returns the length of the text.
func (s *scanner) seek(cue string, at int) int {
	if cue != "" {
		if ahead := strings.Index(s.lower[at:], cue); ahead >= 0 {
			return at + ahead
		}
		return len(s.text)
	}
	for at < len(s.text) && !s.mayStartMaths(at) {
		at++
	}
	return at
}

func (s *scanner) mayStartMaths(at int) bool {
	b, next := s.text[at], s.byteAt(at+1)
	switch {
	case at == 0, b == '$', b == '\\', b == '-':
		return true
	case isSpace(b), b == '=':
		return !isSpace(next) && !isLetter(next)
	}
	return false
}

// byteAt returns 0 outside the text.
func (s *scanner) byteAt(at int) byte {
	if at < 0 || at >= len(s.text) {
		return 0
	}
	return s.text[at]
}

func (s *scanner) has(at int, literal string) bool {
	return at <= len(s.text) && strings.HasPrefix(s.text[at:], literal)
}

// skip steps over the first of the literals that is at this position, if any is.
func (s *scanner) skip(at int, literals ...string) int {
	for _, literal := range literals {
		if s.has(at, literal) {
			return at + len(literal)
		}
	}
	return at
}

func (s *scanner) skipWhile(at int, in func(byte) bool) int {
	for ; s.stepsLeft > 0 && in(s.byteAt(at)); at++ {
		s.stepsLeft--
	}
	return at
}

// next returns where the delimiter next occurs, at or after from, or the length of the text.
func (s *scanner) next(delimiter string, from int) int {
	positions, ok := s.positions[delimiter]
	if !ok {
		positions = s.positionsOf(delimiter)
		s.positions[delimiter] = positions
	}
	if i, _ := slices.BinarySearch(positions, from); i < len(positions) {
		return positions[i]
	}
	return len(s.text)
}

// positionsOf leaves out a lone dollar sign that is escaped.
func (s *scanner) positionsOf(delimiter string) []int {
	var positions []int
	for at := 0; ; at++ {
		ahead := strings.Index(s.text[at:], delimiter)
		if ahead < 0 {
			return positions
		}
		at += ahead
		isEscaped := delimiter == "$" && s.byteAt(at-1) == '\\'
		if !isEscaped {
			positions = append(positions, at)
		}
	}
}

func isDigit(b byte) bool   { return '0' <= b && b <= '9' }
func isCapital(b byte) bool { return 'A' <= b && b <= 'Z' }
func isSmall(b byte) bool   { return 'a' <= b && b <= 'z' }
func isLetter(b byte) bool  { return isSmall(b) || isCapital(b) }

func isSpace(b byte) bool {
	switch b {
	case ' ', '\t', '\n', '\v', '\f', '\r':
		return true
	}
	return false
}

func oneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }
