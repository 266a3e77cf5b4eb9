package load

import (
	"context"
	"sync"
	"time"
)

// Closed is a closed loop with a steady start: users begin one by one, and each
// sends again as soon as it is answered, until the window has closed.
type Closed struct {
	Users  int
	Script Script
	Timing Timing
}

// Drive spreads the users' starts over one request's time, so that they do not move in step.
func (c Closed) Drive(ctx context.Context, r *Recorder) {
	begin := time.Now()
	r.setWindowLength(c.Timing.windowLength())
	if c.Timing.Warmup != nil {
		r.openWindowAt(begin.Add(*c.Timing.Warmup))
	}
	warmup := &automaticWarmup{recorder: r, usersToStart: c.Users}
	spread := min(c.Timing.RequestTime, c.Timing.warmup())

	next := func() (Step, bool) { return c.Script(), true }

	sending, stop := context.WithCancel(ctx)
	var users sync.WaitGroup
	for i := range c.Users {
		start := begin.Add(spread * time.Duration(i) / time.Duration(c.Users))
		u := user{sender: r.newSender(), next: next, onReply: warmup.requestEnded}
		users.Go(func() {
			if sleep(sending, time.Until(start)) {
				warmup.userStarted()
				u.run(sending)
			}
		})
	}
	r.awaitEnd(ctx)
	stop()
	users.Wait()
}

// TimeLeft is a guess for a progress line.
func (c Closed) TimeLeft(r *Recorder) time.Duration { return c.Timing.timeLeft(r) }

// An automaticWarmup opens the window once every user has started and one request has ended.
// It does nothing to a window whose opening is already set.
type automaticWarmup struct {
	recorder *Recorder

	mu           sync.Mutex
	usersToStart int
	oneHasEnded  bool
}

func (w *automaticWarmup) userStarted() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.usersToStart--
	w.endIfDone()
}

func (w *automaticWarmup) requestEnded() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.oneHasEnded = true
	w.endIfDone()
}

func (w *automaticWarmup) endIfDone() {
	if w.usersToStart == 0 && w.oneHasEnded {
		w.recorder.openWindowNow()
	}
}
