package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// Classes of failure, as the outcome column names them.
const (
	Connection = "connection"
	HTTPError  = "http-error"
	ErrorEvent = "error-event"
	CutStream  = "cut-stream"
	BadStream  = "bad-stream"
	NoOutput   = "no-output"
	Timeout    = "timeout"
)

const maxMessageBytes = 400

// A Failure is a request that the server did not serve.
type Failure struct {
	Class   string
	Status  int // of an HTTP error
	Message string
}

func (f *Failure) Error() string {
	if f.Status != 0 {
		return fmt.Sprintf("HTTP %d: %s", f.Status, f.Message)
	}
	return f.Message
}

// FailureOf returns the Failure in err, or a zero one.
func FailureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{}
}

// Unauthorized reports whether the server refused the key.
func (f *Failure) Unauthorized() bool {
	return f.Status == http.StatusUnauthorized || f.Status == http.StatusForbidden
}

// RateLimited reports whether the server refused the request because too much was asked of it too soon.
func (f *Failure) RateLimited() bool { return f.Status == http.StatusTooManyRequests }

var aboutLength = regexp.MustCompile(`(?i)context|too long|too large|max_model_len|max(imum)?[ _].*(length|tokens)`)

// TooLong reports whether the server refused the request for its length.
func (f *Failure) TooLong() bool {
	if f.Status == http.StatusRequestEntityTooLarge {
		return true
	}
	if strings.Contains(f.Message, "too large to process") { // llama.cpp's embeddings, under status 500
		return true
	}
	refused := f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity || f.Class == ErrorEvent
	return refused && aboutLength.MatchString(f.Message)
}

// interrupted reports whether cancelling the request could have caused the failure. f may be nil.
func (f *Failure) interrupted() bool {
	if f == nil {
		return false
	}
	return f.Class == Connection || f.Class == CutStream || f.Class == Timeout
}

func connectionFailure(err error) *Failure {
	if errors.Is(err, context.DeadlineExceeded) {
		return &Failure{Class: Timeout, Message: "no answer in time"}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return &Failure{Class: Connection, Message: err.Error()}
}

func statusFailure(response *http.Response) *Failure {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status alone is enough
	message := ErrorMessage(body)
	if message == "" {
		message = http.StatusText(response.StatusCode)
	}
	return &Failure{Class: HTTPError, Status: response.StatusCode, Message: message}
}

// ErrorMessage finds the sentence in an error body, whichever server wrote it.
func ErrorMessage(body []byte) string {
	text := strings.TrimPrefix(strings.TrimSpace(string(body)), "data:")
	var value any
	if json.Unmarshal([]byte(text), &value) == nil {
		for _, key := range []string{"error", "detail", "message"} {
			if members, ok := value.(object); ok && members[key] != nil {
				value = members[key]
			}
		}
		if sentence, ok := value.(string); ok {
			text = sentence
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	return strings.ToValidUTF8(text[:min(len(text), maxMessageBytes)], "")
}
