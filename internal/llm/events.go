package llm

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
)

// Shown is what was seen to arrive of a reply: the events that carried tokens, and the bytes of those.
type Shown struct{ Chunks, Bytes int }

// failedFinishes are the reasons with which a server breaks off a reply.
var failedFinishes = []string{"abort", "aborted", "error", "insufficient_system_resource"}

// An eventReader steps through a stream's events. It takes the stream as
// whole if it has a finish reason, a proper end and no error.
type eventReader struct {
	// data and chunk are the current event, and are valid until the next.
	data  []byte
	chunk chunk
	// failure is why the events ended, or nil if the stream was whole.
	failure *Failure
	// shown counts what the model has written so far.
	shown Shown

	lines    lines
	silence  silenceWatch
	sawEvent bool
	finished bool
}

func (r *eventReader) reset(body io.Reader, clock clock) {
	r.lines.reset(body, clock)
	r.failure = nil
	r.shown = Shown{}
	r.sawEvent = false
	r.finished = false
}

// next moves to the next event, and reports whether there is one.
func (r *eventReader) next() bool {
	for {
		line, err := r.lines.next()
		if err != nil {
			r.failure = r.checkEnd(err)
			return false
		}
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		if !isData {
			if message, isError := bytes.CutPrefix(line, []byte("error:")); isError {
				r.failure = bodyFailure(ErrorEvent, message)
				return false
			}
			continue // a stuck server may still send keep-alive comments, so they count as silence
		}
		r.sawEvent = true
		r.silence.heard(r.lines.arrived)
		r.data = bytes.TrimSpace(data)
		if len(r.data) == 0 {
			continue
		}
		if string(r.data) == "[DONE]" {
			r.failure = r.checkEnd(io.EOF)
			return false
		}
		r.failure = r.parse()
		return r.failure == nil
	}
}

func (r *eventReader) parse() *Failure {
	var ok bool
	r.chunk, ok = parseChunk(r.data)
	finish := r.chunk.finish
	if size := r.chunk.size(); size > 0 {
		r.shown.Chunks++
		r.shown.Bytes += size
	}
	switch {
	case !ok && r.lines.unended:
		return &Failure{Class: CutStream, Message: "the stream ended inside an event"}
	case !ok:
		return &Failure{Class: BadStream, Message: "an event is not a JSON object: " + ErrorMessage(r.data)}
	case r.chunk.isError:
		return bodyFailure(ErrorEvent, r.data)
	case len(finish) > 0 && slices.Contains(failedFinishes, strings.ToLower(string(finish))):
		return &Failure{Class: ErrorEvent, Message: "the server ended the reply with the reason " + string(finish)}
	}
	if len(finish) > 0 {
		r.finished = true
	}
	return nil
}

// checkEnd says what is wrong with a stream that ended with err.
func (r *eventReader) checkEnd(err error) *Failure {
	switch {
	case errors.Is(err, errLongLine):
		return &Failure{Class: BadStream, Message: err.Error()}
	case !errors.Is(err, io.EOF):
		return &Failure{Class: CutStream, Message: "the stream broke: " + err.Error()}
	case !r.sawEvent:
		return &Failure{Class: BadStream, Message: "the reply is not a stream of events"}
	case !r.finished:
		return &Failure{Class: CutStream, Message: "the stream ended with no finish reason"}
	}
	return nil
}

// drain waits briefly for the end of a body, because only then is its connection reused.
func drain(body io.ReadCloser) {
	giveUp := time.AfterFunc(100*time.Millisecond, func() { body.Close() })
	defer giveUp.Stop()
	_, _ = io.Copy(io.Discard, body)
}
