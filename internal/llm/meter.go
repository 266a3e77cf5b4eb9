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

// A Reservation is settled once.
type Reservation func(Bill)

// A Bill is what is known of a request's cost, once it has ended.
type Bill struct {
	Usage Usage
	Shown Shown
	// Served means that the reply was whole, and Free that the server turned the request away unread.
	Served, Free bool
	OutOfCredit  bool
}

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
	bill := billed(result.Usage, Shown{Chunks: result.Chunks, Bytes: result.Bytes}, result.Failure)
	bill.Served = bill.Served && !result.Cancelled
	settle(bill)
	return result
}

// reserve returns a function to call with how the request ended.
func (c *Client) reserve(ctx context.Context, body []byte, mayWait bool) (Reservation, *Failure) {
	if c.Meter == nil {
		return func(Bill) {}, nil
	}
	settle, err := c.Meter.Reserve(ctx, body, mayWait)
	if err != nil {
		return nil, &Failure{Class: OverBudget, Message: err.Error()}
	}
	return settle, nil
}

func billed(usage Usage, shown Shown, failure *Failure) Bill {
	bill := Bill{Usage: usage, Shown: shown, Served: failure == nil || failure.Class == NoOutput}
	if failure != nil {
		turnedAway := failure.Status/100 == 4 && failure.Status != http.StatusRequestTimeout
		bill.Free = turnedAway && !failure.LimitSpent() && !failure.says(aboutFilter)
		bill.OutOfCredit = failure.OutOfCredit()
	}
	return bill
}
