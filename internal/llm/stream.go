package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"time"

	"infercard/internal/wiretime"
)

// A Stream sends one request at a time and times its tokens. Reusing it for the
// next request reuses its buffer, so that an ordinary chunk allocates nothing.
type Stream struct {
	Client *Client
	// OnToken, if set, is called for each chunk that carries tokens.
	OnToken func(arrived time.Time)

	events eventReader
	unseen unseen
	whole  bytes.Buffer // for a reply that is not a stream
	// quoted gathers the reply's text as a JSON string. It is nil unless the request keeps its text.
	quoted []byte
}

func (s *Stream) send(ctx context.Context, request Request) Result {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	result := Result{Usage: noUsage}
	wire := wiretime.NewWatch()
	body := bytes.NewReader(request.Body)
	prepared, err := s.Client.newRequest(wire.Trace(watched), http.MethodPost, request.Path, body)
	if err != nil {
		result.Failure = connectionFailure(err)
		return result
	}
	s.quoted = nil
	if request.KeepsText {
		s.quoted = []byte{'"'}
	}
	maps.Copy(prepared.Header, request.Header)
	s.events.silence.watch(watched, s.Client.Silence, cancel)
	response, err := s.Client.HTTP.Do(prepared)
	result.Sent = wire.Sent()
	result.Connecting = wire.Connecting()
	if err != nil {
		result.Failure = connectionFailure(err)
	} else {
		failure := s.readResponse(response, request.Vectors, wire.Arrived, &result)
		result.Failure = s.Client.withoutHeaders(failure)
	}
	result.End = time.Now()

	if !result.Failure.interrupted() {
		return result
	}
	switch {
	case wasSilent(watched):
		result.Failure = silenceFailure(s.Client.Silence)
	case ctx.Err() != nil:
		result.Failure = nil
		result.Cancelled = true
	}
	return result
}

func (s *Stream) readResponse(response *http.Response, vectors int, clock clock, result *Result) *Failure {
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
	drain(response.Body)
	return nil
}

// read records a stream in result. It returns nil if the stream was whole and held tokens.
func (s *Stream) read(body io.Reader, clock clock, result *Result) *Failure {
	s.events.reset(body, clock)
	s.unseen = unseen{}
	for s.events.next() {
		s.record(&s.events.chunk, result)
	}
	result.Bytes = s.events.shown.Bytes
	if s.events.failure != nil {
		return s.events.failure
	}
	if result.Chunks == 0 {
		return &Failure{Class: NoOutput, Message: "the reply held no text"}
	}
	result.accountForUnseen(s.unseen)
	if s.quoted != nil {
		_ = json.Unmarshal(append(s.quoted, '"'), &result.Text) // broken escapes leave no text, which the caller counts
		s.quoted = nil
	}
	return nil
}

func (s *Stream) record(c *chunk, result *Result) {
	usage := c.usage
	if c.moreOutput {
		usage.Output += max(0, result.Usage.Output)
	}
	if usage.Input > 0 || usage.Output > 0 { // Ollama sends zeros until the last chunk
		result.Usage = usage
		result.Fingerprint = string(c.fingerprint)
	}
	if c.drafts.AreKnown {
		result.Drafts = c.drafts
	}
	arrived := s.events.lines.arrived
	if len(c.finish) > 0 && s.unseen.finished.IsZero() {
		s.unseen.finished = arrived
	}
	if s.quoted != nil && len(s.quoted) < MaxReplyBytes {
		s.quoted = append(s.quoted, c.text...)
	}
	if len(c.reasoning) > 0 {
		result.Thought = true
	}
	switch {
	case c.size() > 0:
		s.recordToken(arrived, s.events.lines.lag, result)
		result.addWords(c.words() + s.unseen.emptySince) // an empty chunk between two texts was a token
		s.unseen.emptySince = 0
	case !c.hasChoice:
	case result.Chunks > 0:
		s.unseen.emptySince++
	case c.hasRole && !s.unseen.opened:
		s.unseen.opened = true
	default:
		s.unseen.emptyChunks++
	}
}

func (s *Stream) recordToken(arrived time.Time, lag time.Duration, result *Result) {
	result.addChunk(arrived, lag)
	if s.OnToken != nil {
		s.OnToken(result.Last)
	}
}
