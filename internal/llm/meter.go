package llm

import (
	"context"
	"net/http"
	"time"
)

// A Meter keeps the bill of a server that charges by the token.
type Meter interface {
	// Reserve sets aside the most that a request with this body can cost. If mayWait, it waits for open
	// requests to settle before it refuses.
	Reserve(ctx context.Context, body []byte, mayWait bool) (Reservation, error)
}

// A Reservation is settled once. Nil usage means that it is not known, and the whole sum then stays spent.
type Reservation func(*Usage)

// Do sends the request and reads its stream to the end. It never retries.
func (s *Stream) Do(ctx context.Context, request Request) Result {
	if s.Client.Meter == nil {
		return s.send(ctx, request)
	}
	settle, refusal := s.Client.reserve(ctx, request.Body, false)
	if refusal != nil {
		now := time.Now()
		return Result{Sent: now, End: now, Usage: noUsage, Failure: refusal}
	}
	result := s.send(ctx, request)
	usage := result.Usage
	if result.Cancelled {
		usage = noUsage
	}
	settle(billed(usage, Shown{Chunks: result.Chunks, Bytes: result.Bytes}, result.Failure))
	return result
}

// reserve returns a function to call with how the request ended.
func (c *Client) reserve(ctx context.Context, body []byte, mayWait bool) (Reservation, *Failure) {
	if c.Meter == nil {
		return func(*Usage) {}, nil
	}
	settle, err := c.Meter.Reserve(ctx, body, mayWait)
	if err != nil {
		return nil, &Failure{Class: OverBudget, Message: err.Error()}
	}
	return settle, nil
}

// billed is nil where the server may have charged for more than it told of.
func billed(usage Usage, _ Shown, failure *Failure) *Usage {
	if failure == nil || failure.Class == NoOutput {
		if usage.Input <= 0 {
			return nil
		}
		return &usage
	}
	turnedAway := failure.Status/100 == 4 && failure.Status != http.StatusRequestTimeout
	if turnedAway && !failure.LimitSpent() {
		return &Usage{}
	}
	return nil
}
