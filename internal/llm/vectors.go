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
	got := 0
	reply := scanner{data: s.whole.Bytes()}
	for inside := reply.enter('{'); inside && reply.more(); {
		switch string(reply.key()) {
		case "data":
			for list := reply.enter('['); list && reply.more(); got++ {
				reply.value()
			}
		case "usage":
			result.Usage.read(&reply)
		default:
			reply.value()
		}
	}
	if reply.bad || got != want {
		return &Failure{Class: BadStream, Message: fmt.Sprintf("the reply holds %d of %d embeddings: %s", got, want, ErrorMessage(s.whole.Bytes()))}
	}
	result.Usage.Output = -1
	s.token(arrived, lag, result)
	return nil
}
