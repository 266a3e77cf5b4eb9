package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"infercard/internal/results"
)

// Classes of failure, as the outcome column names them.
const (
	Connection = "connection"
	HTTPError  = "http-error"
	ErrorEvent = results.ErrorEvent
	CutStream  = results.CutStream
	BadStream  = "bad-stream"
	NoOutput   = "no-output"
	Timeout    = "timeout"
	// OverBudget is of a request that was never sent. It is never stored.
	OverBudget = "over-budget"
)

// A Failure is a request that the server did not serve.
type Failure struct {
	Class   string
	Status  int // of an HTTP error
	Message string
	// Param is the field that the server blames, and Code and Type its own names for the error. Many give none.
	Param, Code, Type string
	// RetryAfter is how long the server asks to be left alone, or 0.
	RetryAfter time.Duration
	// shed is set where a router dropped the request as its servers were full, which is no quota.
	shed bool
}

// ErrNoCredit explains a failure that is OutOfCredit.
var ErrNoCredit = errors.New("the account is out of credit or at its spending limit; see to billing with the provider")

func (f *Failure) Error() string {
	text := f.Message
	if f.Status != 0 {
		text = fmt.Sprintf("HTTP %d: %s", f.Status, f.Message)
	}
	if f.OutOfCredit() {
		return fmt.Sprintf("%s (%v)", text, ErrNoCredit)
	}
	if f.RetryAfter > 0 {
		text += fmt.Sprintf(" (retry after %v)", f.RetryAfter)
	}
	return text
}

// Unquoted leaves out the server's own words, which may repeat a private request.
func (f *Failure) Unquoted() *Failure {
	if f.Class == Connection || f.Class == Timeout { // those words are the client's
		return f
	}
	unquoted := *f
	unquoted.Message = "the server's message is not stored, as it may quote the replay"
	return &unquoted
}

// FailureOf returns the Failure in err, or a zero one.
func FailureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{}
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
	failure := bodyFailure(HTTPError, body)
	failure.Status = response.StatusCode
	failure.Message = cmp.Or(failure.Message, http.StatusText(response.StatusCode))
	failure.RetryAfter = retryAfter(response.Header)
	failure.shed = response.Header.Get("X-Llm-D-Request-Dropped-Reason") != ""
	return failure
}
