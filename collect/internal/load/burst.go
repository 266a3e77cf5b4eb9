package load

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"infercard/internal/results"
)

// Burst is a closed loop whose users all start at once, and share a set number of requests.
type Burst struct {
	Users int
	// Requests is 0 for the automatic number.
	Requests int
	Script   Script
}

func (b Burst) size() int {
	if b.Requests == 0 {
		return results.DefaultBurst(b.Users)
	}
	return max(b.Users, b.Requests) // fewer would leave users idle
}

// Drive measures every request, from the first one's sending to the last one's end.
func (b Burst) Drive(ctx context.Context, r *Recorder) {
	var issued atomic.Int64
	next := func() (Step, bool) {
		if int(issued.Add(1)) > b.size() {
			return Step{}, false
		}
		return b.Script(), true
	}

	r.openEndlessWindow()
	var users sync.WaitGroup
	for range b.Users {
		u := user{sender: r.newSender(), next: next}
		users.Go(func() { u.run(ctx) })
	}
	users.Wait()
	r.fitWindowToRequests()
}

// TimeLeft takes the rest of the requests to go at the pace of those that are done.
func (b Burst) TimeLeft(r *Recorder) time.Duration {
	done := r.Status().Done
	if done == 0 {
		return 0
	}
	left := b.size() - done
	return time.Since(r.origin) * time.Duration(left) / time.Duration(done)
}
