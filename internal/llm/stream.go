package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"infercard/internal/wiretime"
)

// A Stream sends one request at a time and times its tokens. Reusing it for the
// next request reuses its buffer, so that an ordinary chunk allocates nothing.
type Stream struct {
	Client *Client
	// OnToken, if set, is called for each chunk that carries tokens.
	OnToken func(arrived time.Time)
	// onEvent, if set, is given each sound event, and may end the stream.
	onEvent func(event []byte) *Failure

	lines lines
	whole bytes.Buffer // for a reply that is not a stream
	quiet atomic.Int64 // when the last event came, as a time.Duration since began
	began time.Time
}

var errSilence = errors.New("silence")

// Do sends the request and reads its stream to the end. It never retries.
func (s *Stream) Do(ctx context.Context, request Request) Result {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	result := Result{Usage: noUsage}
	wire := wiretime.NewWatch()
	prepared, err := s.Client.newRequest(wire.Trace(watched), http.MethodPost, request.Path, bytes.NewReader(request.Body))
	if err != nil {
		result.Failure = connectionFailure(err)
		return result
	}
	s.began = time.Now()
	s.watchSilence(watched, s.began, cancel)
	response, err := s.Client.HTTP.Do(prepared)
	if result.Sent = wire.Sent(); err != nil {
		result.Failure = connectionFailure(err)
	} else {
		result.Failure = s.readReply(response, request.Vectors, wire.Arrived, &result)
	}
	result.End = time.Now()

	broken := result.Failure != nil && (result.Failure.Class == Connection || result.Failure.Class == CutStream || result.Failure.Class == Timeout)
	switch {
	case broken && errors.Is(context.Cause(watched), errSilence):
		result.Failure = &Failure{Class: Timeout, Message: fmt.Sprintf("the server was silent for %v", s.Client.Silence)}
	case broken && ctx.Err() != nil:
		result.Failure, result.Cancelled = nil, true
	}
	return result
}

// watchSilence wakes only when the limit could have passed, so a chunk costs no timer.
func (s *Stream) watchSilence(ctx context.Context, sent time.Time, cancel context.CancelCauseFunc) {
	s.quiet.Store(0)
	var timer atomic.Pointer[time.Timer]
	var check func()
	check = func() {
		left := s.Client.Silence - (time.Since(sent) - time.Duration(s.quiet.Load()))
		if left <= 0 {
			cancel(errSilence)
		} else if ctx.Err() == nil {
			timer.Store(time.AfterFunc(left, check))
		}
	}
	check()
	context.AfterFunc(ctx, func() {
		if running := timer.Load(); running != nil {
			running.Stop()
		}
	})
}

func (s *Stream) readReply(response *http.Response, vectors int, clock clock, result *Result) *Failure {
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return statusFailure(response)
	}
	if vectors > 0 {
		return s.readVectors(response.Body, vectors, clock, result)
	}
	if failure := s.read(response.Body, clock, result); failure != nil {
		return failure
	}
	// The connection is reused only once its body has ended. Do not wait long for that.
	giveUp := time.AfterFunc(100*time.Millisecond, func() { response.Body.Close() })
	defer giveUp.Stop()
	_, _ = io.Copy(io.Discard, response.Body)
	return nil
}

// read takes a stream as served if it has tokens, a finish reason, a proper end and no error.
func (s *Stream) read(body io.Reader, clock clock, result *Result) *Failure {
	s.lines.reset(body, clock)
	var finished, sawEvent bool
	for {
		line, err := s.lines.next()
		if err != nil {
			return endOfStream(err, sawEvent, finished, result)
		}
		event, isData := bytes.CutPrefix(line, []byte("data:"))
		if !isData {
			if message, isError := bytes.CutPrefix(line, []byte("error:")); isError {
				return &Failure{Class: ErrorEvent, Message: ErrorMessage(message)}
			}
			continue // comments keep a connection open, but do not end a silence
		}
		sawEvent = true
		s.quiet.Store(int64(s.lines.arrived.Sub(s.began)))
		if event = bytes.TrimSpace(event); string(event) == "[DONE]" {
			return endOfStream(io.EOF, sawEvent, finished, result)
		} else if len(event) == 0 {
			continue
		}
		c, ok := parseChunk(event)
		switch {
		case !ok && s.lines.unended:
			return &Failure{Class: CutStream, Message: "the stream ended inside an event"}
		case !ok:
			return &Failure{Class: BadStream, Message: "an event is not a JSON object: " + ErrorMessage(event)}
		case c.isError:
			return &Failure{Class: ErrorEvent, Message: ErrorMessage(event)}
		case string(c.finish) == "abort" || string(c.finish) == "error":
			return &Failure{Class: ErrorEvent, Message: "the server ended the reply with the reason " + string(c.finish)}
		}
		finished = finished || len(c.finish) > 0
		s.record(c, result)
		if s.onEvent != nil {
			if failure := s.onEvent(event); failure != nil {
				return failure
			}
		}
	}
}

func (s *Stream) record(c chunk, result *Result) {
	if c.moreOutput {
		c.usage.Output += max(0, result.Usage.Output)
	}
	if c.usage.Input > 0 || c.usage.Output > 0 { // Ollama sends zeros until the last chunk
		result.Usage, result.Fingerprint = c.usage, string(c.fingerprint)
	}
	if c.hasToken {
		s.token(s.lines.arrived, s.lines.lag, result)
	}
}

func (s *Stream) token(arrived time.Time, lag time.Duration, result *Result) {
	if result.addChunk(arrived, lag); s.OnToken != nil {
		s.OnToken(result.Last)
	}
}

func endOfStream(err error, sawEvent, finished bool, result *Result) *Failure {
	switch {
	case errors.Is(err, errLongLine):
		return &Failure{Class: BadStream, Message: err.Error()}
	case !errors.Is(err, io.EOF):
		return &Failure{Class: CutStream, Message: "the stream broke: " + err.Error()}
	case !sawEvent:
		return &Failure{Class: BadStream, Message: "the reply is not a stream of events"}
	case !finished:
		return &Failure{Class: CutStream, Message: "the stream ended with no finish reason"}
	case result.Chunks == 0:
		return &Failure{Class: NoOutput, Message: "the reply held no text"}
	}
	return nil
}
