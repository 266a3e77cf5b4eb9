// Package load decides when to send: it runs one level, and picks the next.
package load

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"infercard/internal/llm"
	"infercard/internal/results"
	"infercard/internal/summary"
)

// failurePause keeps a user from spinning on a server that fails at once.
const failurePause = 100 * time.Millisecond

// Level describes one measurement.
type Level struct {
	Client *llm.Client
	// Request builds the request with this index. It is called outside the timed path.
	Request func(index int) (llm.Request, llm.Prompt)
	// Users drives a closed loop, and Open an open one.
	Users int
	Open  *Schedule
	// Burst is how many requests the users send in all, starting at once. 0 is a steady start.
	Burst int
	// Spread is the time over which a steady start's users begin, and an open loop's warm-up.
	Spread time.Duration
	// Warmup and Duration, where set, replace the automatic rules.
	Warmup, Duration *time.Duration
	// OnFailure hears of each failure, and must not block.
	OnFailure func()
}

// BurstSize is how many requests a burst sends, unless told otherwise.
func BurstSize(users int) int { return max(50, 5*users) }

// A Run is a level under way.
type Run struct {
	level  Level
	origin time.Time
	window window
	issued atomic.Int64

	mu       sync.Mutex
	requests results.Requests
	gaps     summary.GapCounts
	started  int // users that have sent something
	failed   int
	// sending holds when each request in flight was begun, by user.
	sending map[int]int
	changed chan struct{}
}

// NewRun prepares a level whose time zero is origin.
func NewRun(level Level, origin time.Time) *Run {
	r := &Run{level: level, origin: origin, sending: map[int]int{}, changed: make(chan struct{}, 1)}
	r.window.start.Store(never)
	r.window.end.Store(never)
	r.window.length, r.window.stretches = DefaultDuration, level.Duration == nil && level.Burst == 0
	if level.Duration != nil {
		r.window.length = *level.Duration
	}
	return r
}

func (r *Run) at(t time.Time) int { return micros(t.Sub(r.origin)) }

// Measure runs the level to its end. It returns the window's bounds and the raw
// rows, or the cause if ctx ends first: a level is whole, or it is nothing.
func (r *Run) Measure(ctx context.Context) (results.Measurement, error) {
	loading, stop := context.WithCancel(ctx)
	defer stop()
	begin := time.Now()
	spread, warmup := r.level.Spread, *cmp.Or(r.level.Warmup, &r.level.Spread)
	if r.level.Burst > 0 {
		r.window.start.Store(0)
		spread = 0
	} else if r.level.Warmup != nil || r.level.Open != nil {
		r.window.open(r.at(begin.Add(warmup)))
		spread = min(spread, warmup)
	}
	var users sync.WaitGroup
	if r.level.Open != nil {
		ready := make(chan arrival, builtAhead)
		r.expect(0)
		users.Go(func() { r.arrivals(loading, begin, warmup, ready) })
		users.Go(func() { r.openLoop(loading, ready) })
	}
	for user := range r.level.Users {
		users.Go(func() {
			r.closedLoop(loading, user, begin.Add(spread*time.Duration(user)/time.Duration(r.level.Users)))
		})
	}
	if r.level.Burst == 0 {
		r.awaitWindow(ctx)
		stop()
	}
	users.Wait()
	if ctx.Err() != nil {
		return results.Measurement{}, context.Cause(ctx)
	}
	return r.measurement(), nil
}

func (r *Run) closedLoop(ctx context.Context, user int, begin time.Time) {
	s := r.newSender(user)
	for first, ready := true, sleep(ctx, time.Until(begin)); ready && ctx.Err() == nil; first = false {
		index := int(r.issued.Add(1)) - 1
		if r.level.Burst > 0 && index >= r.level.Burst {
			return
		}
		request, prompt := r.level.Request(index)
		r.begin(user, first, r.at(time.Now()))
		if s.send(ctx, request, prompt, time.Time{}).HasFailed() {
			ready = sleep(ctx, failurePause)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// awaitWindow returns once the window has closed and every request started before then has ended.
// That includes those of the warm-up: one that hangs must be seen to fail.
func (r *Run) awaitWindow(ctx context.Context) {
	for {
		var closing <-chan time.Time
		if left, open := r.untilClose(); open && left > 0 {
			closing = time.After(left)
		} else if open && !r.windowBusy() {
			return
		}
		select {
		case <-closing:
		case <-r.changed:
		case <-ctx.Done():
			return
		}
	}
}

func (r *Run) untilClose() (left time.Duration, open bool) {
	if !r.window.isOpen() || r.level.Burst > 0 {
		return 0, false
	}
	return time.Until(r.origin.Add(time.Duration(r.window.end.Load()) * time.Microsecond)), true
}

func (r *Run) windowBusy() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, begun := range r.sending {
		if r.window.phase(begun) != results.Tail {
			return true
		}
	}
	return false
}

// begin notes that a sender is about to send a request that is due now.
func (r *Run) begin(sender int, first bool, now int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if first {
		r.started++
	}
	r.sending[sender] = now
	r.endWarmUp(now)
}

// finish records a request and, if it counts, its gaps.
func (r *Run) finish(sender int, row results.Request, gaps *summary.GapCounts) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.at(time.Now())
	row.Phase = r.window.phase(row.ScheduledUS)
	delete(r.sending, sender)
	r.requests.Add(row)
	if row.Outcome == results.OK {
		r.window.observe(now, *row.LastUS-row.ScheduledUS)
		if row.Phase == results.InWindow {
			r.gaps.Merge(gaps)
		}
	} else if row.HasFailed() {
		r.failed++
		r.level.OnFailure()
	}
	r.endWarmUp(now)
	if int64(now) >= r.window.end.Load() {
		r.signal()
	}
}

func (r *Run) endWarmUp(now int) {
	if !r.window.isOpen() && r.started == r.level.Users && r.requests.Len() > 0 {
		r.window.open(now)
		r.signal()
	}
}

func (r *Run) signal() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *Run) measurement() results.Measurement {
	start, end := int(r.window.start.Load()), int(r.window.end.Load())
	if r.level.Burst > 0 {
		start, end = never, 0
		for request := range r.requests.All {
			start, end = min(start, request.SentUS), max(end, request.EndUS)
		}
	}
	level := results.Level{StartedAt: r.origin.UTC().Format(results.TimeLayout), WindowStartUS: &start, WindowEndUS: &end}
	return results.Measurement{Level: level, Requests: r.requests, Gaps: r.gaps.Rows()}
}
