package llm

import (
	"context"
	"net/http"
	"strings"

	"infercard/internal/redact"
)

// A Meter keeps the bill of a server that charges by the token.
type Meter interface {
	// Reserve sets aside the most that a request with this body can cost. If mayWait, it waits for open
	// requests to settle before it refuses.
	Reserve(ctx context.Context, body []byte, mayWait bool) (Reservation, error)
}

// A Reservation is settled once. Nil usage means that it is not known, and the whole sum then stays spent.
type Reservation func(*Usage)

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
func billed(usage Usage, failure *Failure) *Usage {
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

// withoutHeaders hides the values of the user's headers, which a server may quote in an error. f may be nil.
func (c *Client) withoutHeaders(f *Failure) *Failure {
	const shortest = 3 // anything less would be found in any text
	for _, value := range c.Headers {
		if f != nil && len(value) >= shortest {
			f.Message = strings.ReplaceAll(f.Message, value, redact.Hidden)
		}
	}
	return f
}
