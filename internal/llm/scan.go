package llm

import "bytes"

// A scanner walks one JSON text without allocating. It checks structure only as
// far as it must to find values; bad is set when the structure is broken.
type scanner struct {
	data []byte
	at   int
	bad  bool
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' {
			return c
		}
	}
	return 0
}

// enter steps into the next value if it opens with the bracket, and else over it.
func (s *scanner) enter(bracket byte) bool {
	if s.peek() != bracket {
		s.value()
		return false
	}
	s.at++
	return true
}

// more steps to the next member or element, or else out of the closing bracket.
func (s *scanner) more() bool {
	switch s.peek() {
	case ',':
		s.at++
	case '}', ']':
		s.at++
		return false
	case 0:
		s.bad = true
	}
	return !s.bad
}

// key reads a member's name and its colon.
func (s *scanner) key() []byte {
	if s.peek() != '"' {
		s.bad = true
		return nil
	}
	name := s.text()
	if s.peek() != ':' {
		s.bad = true
		return nil
	}
	s.at++
	return name
}

// text returns the next value, escapes and all, if it is a string. It steps over any other.
func (s *scanner) text() []byte {
	if s.peek() != '"' {
		s.value()
		return nil
	}
	start := s.at + 1
	for end := start; ; end++ {
		next := bytes.IndexByte(s.data[end:], '"')
		if next < 0 {
			s.at = len(s.data)
			s.bad = true
			return nil
		}
		end += next
		backslashes := 0
		for s.data[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 { // the quote is not escaped
			s.at = end + 1
			return s.data[start:end]
		}
	}
}

// value steps over the next value, and returns it as it is written.
func (s *scanner) value() []byte {
	s.peek() // steps over white space
	start := s.at
	for depth := 0; s.at < len(s.data); {
		switch s.data[s.at] {
		case '"':
			s.text()
			continue
		case '{', '[':
			depth++
		case '}', ']', ',':
			if depth == 0 {
				if s.at == start { // the value is missing
					s.bad = true
				}
				return s.data[start:s.at]
			}
			if s.data[s.at] != ',' {
				depth--
			}
		}
		s.at++
	}
	s.bad = true // every value that we read lies inside an object
	return nil
}

// filledSize steps over the next value, and gives the bytes inside it, if it is a text, list or object.
func (s *scanner) filledSize() int {
	switch s.peek() {
	case '"':
		return len(s.text())
	case '[', '{':
		return len(bytes.Trim(s.value(), "[]{} \t"))
	}
	s.value()
	return 0
}

// maxCountDigits keeps a count from overflowing.
const maxCountDigits = 9

// count reads a whole number that is not negative. Anything else gives -1.
func (s *scanner) count() int {
	digits := bytes.TrimSpace(s.value())
	if len(digits) == 0 || len(digits) > maxCountDigits {
		return -1
	}
	n := 0
	for _, digit := range digits {
		if digit < '0' || digit > '9' {
			return -1
		}
		n = n*10 + int(digit-'0')
	}
	return n
}
