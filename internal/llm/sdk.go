package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/openai/openai-go/v3/option"
)

// sdkOptions points one of OpenAI's services at this server. Give them to a service's own
// constructor: openai.NewClient would add the OPENAI_* variables, which are meant for another server.
func (c *Client) sdkOptions() []option.RequestOption {
	return []option.RequestOption{
		option.WithBaseURL(c.API() + "/"),
		option.WithHTTPClient(sdkSender{c}),
		option.WithMaxRetries(0),
	}
}

// sdkSender sends the SDK's requests as all others are sent: with our connections, key and failures.
// The SDK's own errors would lose the message of any server that words a refusal unlike OpenAI.
type sdkSender struct{ client *Client }

func (s sdkSender) Do(request *http.Request) (*http.Response, error) {
	s.client.prepare(request)
	return s.client.send(request)
}

// sdkError restores the *Failure that the SDK replaces with the context's error once that has ended.
func sdkError(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return connectionFailure(context.Cause(ctx))
	}
	return err
}

// A checkedBody gives the SDK the events of a stream that eventReader has passed, so that a task's
// reply fails for the same reasons as a timed one. The SDK alone would skip "error:" lines, drop
// a last event that has no blank line after it, and take a stream that was cut for a whole one.
type checkedBody struct {
	source  io.ReadCloser
	events  eventReader
	usage   Usage
	written written
	pending bytes.Buffer // the part of an event that the SDK has yet to read
}

// wrap is the middleware that puts b in the place of the response's body.
func (b *checkedBody) wrap(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil {
		return nil, err
	}
	b.source = response.Body
	b.events.reset(b.source, unstampedClock)
	response.Body = b
	return response, nil
}

func (b *checkedBody) Read(p []byte) (int, error) {
	if b.pending.Len() > 0 {
		return b.pending.Read(p)
	}
	if b.events.next() {
		if usage := b.events.chunk.usage; usage.Input > 0 || usage.Output > 0 {
			b.usage = usage
		}
		b.written.add(&b.events.chunk, b.events.data)
		fmt.Fprintf(&b.pending, "data: %s\n\n", b.events.data)
		return b.pending.Read(p)
	}
	if b.events.failure != nil {
		return 0, b.events.failure
	}
	drain(b.source)
	return 0, io.EOF
}

func (b *checkedBody) Close() error { return b.source.Close() }

// unstampedClock is for a stream that is not timed.
func unstampedClock() (arrived time.Time, lag time.Duration) { return time.Now(), -1 }
