package llm

import (
	"fmt"
	"io"
)

// maxVectorBytes is the largest reply to an embedding request.
const maxVectorBytes = 256 << 20

// readVectors times an embedding reply by its last byte, and counts its vectors without decoding them.
func (s *Stream) readVectors(body io.Reader, want int, clock clock, result *Result) *Failure {
	s.whole.Reset()
	if _, err := s.whole.ReadFrom(io.LimitReader(body, maxVectorBytes)); err != nil {
		return &Failure{Class: CutStream, Message: "the reply broke off: " + err.Error()}
	}
	arrived, lag := clock()
	got, ok := parseVectors(s.whole.Bytes(), &result.Usage)
	if !ok || got != want {
		message := fmt.Sprintf("the reply holds %d of %d embeddings: %s", got, want, ErrorMessage(s.whole.Bytes()))
		return &Failure{Class: BadStream, Message: message}
	}
	result.Usage.Output = -1
	s.recordToken(arrived, lag, result)
	return nil
}

// parseVectors counts a reply's vectors, and reads its usage.
func parseVectors(reply []byte, usage *Usage) (vectors int, ok bool) {
	s := scanner{data: reply}
	if !s.enter('{') {
		return 0, false
	}
	for s.more() {
		switch string(s.key()) {
		case "data":
			vectors += countElements(&s)
		case "usage":
			usage.read(&s)
		default:
			s.value()
		}
	}
	return vectors, !s.bad
}

func countElements(s *scanner) int {
	if !s.enter('[') {
		return 0
	}
	elements := 0
	for s.more() {
		s.value()
		elements++
	}
	return elements
}
