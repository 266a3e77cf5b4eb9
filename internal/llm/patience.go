package llm

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

const (
	// patience is how long to go on trying while the server serves nothing. Most limits count by the minute.
	patience = 2 * time.Minute
	// longestWait is the longest Retry-After that is waited out.
	longestWait = 10 * time.Minute
	// Without a Retry-After, the pause doubles from the first to the longest.
	firstPause   = time.Second
	longestPause = 16 * time.Second
)

// Patiently calls send until the server no longer tells it to wait. It is never for a timed request.
func (c *Client) Patiently(ctx context.Context, send func() *Failure) *Failure {
	pause := firstPause
	waited := time.Duration(0)
	servedBefore := c.served.Load()
	for {
		failure := send()
		if failure == nil {
			c.served.Add(1)
			return nil
		}
		if served := c.served.Load(); served != servedBefore { // others get through, so its turn will come
			servedBefore = served
			waited = 0
		}
		if !failure.asksToWait() || waited >= patience || failure.RetryAfter > longestWait {
			return failure
		}
		wait := failure.RetryAfter
		if wait == 0 {
			wait = pause
			pause = min(2*pause, longestPause)
		}
		if c.OnWait != nil {
			c.OnWait(wait)
		}
		select {
		case <-time.After(wait):
			waited += wait
		case <-ctx.Done():
			return failure
		}
	}
}

// asksToWait leaves out what no wait can mend: an empty account, or a request larger than a whole allowance.
func (f *Failure) asksToWait() bool {
	if f.OutOfCredit() {
		return false
	}
	return f.RetryAfter > 0 || f.RateLimited() && f.Status != http.StatusRequestEntityTooLarge
}

// retryAfter reads the header as seconds or as a date. It is 0 for anything else.
func retryAfter(header http.Header) time.Duration {
	const year = 365 * 24 * time.Hour
	written := header.Get("Retry-After")
	seconds, err := strconv.ParseFloat(written, 64)
	if err == nil && seconds > 0 {
		return time.Duration(min(seconds, year.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(written)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(0, until.Sub(now))
}
