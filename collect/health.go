package collect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"infercard/collect/internal/resume"
	"infercard/internal/llm"
)

const (
	healthTimeout = 5 * time.Second
	// comebackWait is how long a server that is not ours gets to come back.
	comebackWait = 15 * time.Second
	idleWait     = 30 * time.Second
)

// retryIfDied runs a step and, if the server died in it, brings the server back and runs it once more.
func (s *server) retryIfDied(ctx context.Context, step func() error) error {
	for range 2 {
		err := step()
		if err == nil || isFatal(ctx, err) {
			return err
		}
		died := errors.Is(err, errServerDied) || s.isDead(ctx)
		if !died {
			return err
		}
		if err := s.restart(ctx); err != nil {
			return fatalError{err}
		}
	}
	return fmt.Errorf("%w twice here", errServerDied)
}

// exited never fires for a server that is attached to.
func (s *server) exited() <-chan struct{} {
	if s.launcher == nil {
		return nil
	}
	return s.launcher.process.Exited()
}

// isDead is true only on firm evidence. A server that is slow to answer is alive.
func (s *server) isDead(ctx context.Context) bool {
	select {
	case <-s.exited():
		return true
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	for range 2 { // the first may have met a stale connection
		if !isGone(ctx, s.client, s.identity.Engine.ReadyPath()) {
			return false
		}
	}
	return true
}

func isGone(ctx context.Context, client *llm.Client, readyPath string) bool {
	_, err := client.Get(ctx, readyPath)
	if ctx.Err() != nil {
		return false
	}
	failure := llm.FailureOf(err)
	unreachable := failure.Class == llm.Connection || failure.Status == http.StatusBadGateway
	engineDown := failure.Status == http.StatusServiceUnavailable && readyPath == "/health"
	return unreachable || engineDown
}

// restart starts a dead server again, or waits for whoever runs it to do so.
func (s *server) restart(ctx context.Context) error {
	bringBack := s.awaitComeback
	if s.launcher != nil {
		bringBack = s.relaunch
	}
	if err := bringBack(ctx); err != nil {
		return err
	}
	before := s.describe()
	if err := s.learn(ctx); err != nil {
		return fmt.Errorf("%w: %w", errServerDied, err)
	}
	if !(resume.Server{Run: s.describe()}).Made(before) {
		return fmt.Errorf("%w, and another setup answers in its place", errServerDied)
	}
	return nil
}

func (s *server) relaunch(ctx context.Context) error {
	logEnd := s.redactor.Keys(lastLines(s.launcher.process.Log(), 10))
	s.host.progress.Line("The server died; starting it again. Its log ended:\n%s", logEnd)
	s.launcher.stop()
	s.client.HTTP.CloseIdleConnections()
	client, err := s.launcher.start(ctx)
	if err != nil {
		return fmt.Errorf("%w, and did not start again: %w", errServerDied, err)
	}
	s.client = client
	return nil
}

func (s *server) awaitComeback(ctx context.Context) error {
	s.host.progress.Line("The server stopped answering; waiting up to %v for it", comebackWait)
	deadline := time.Now().Add(comebackWait)
	for s.isDead(ctx) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%w; start it again, then run the same command to go on", errServerDied)
		}
		time.Sleep(250 * time.Millisecond)
	}
	return nil
}

// awaitIdle lets the last level's cancelled requests drain, which some servers go on working at.
func (s *server) awaitIdle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, idleWait)
	defer cancel()
	for ctx.Err() == nil {
		requests, known := s.instruments.requestsInServer(ctx)
		if !known {
			_, _ = s.sendShortest(ctx) // only its return matters; the level will meet any failure itself
			return
		}
		if requests == 0 {
			return
		}
		s.host.progress.Status("Waiting for the server to go idle")
		time.Sleep(50 * time.Millisecond)
	}
}
