package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"infercard/collect/internal/gpu"
	"infercard/collect/internal/process"
	"infercard/collect/internal/telemetry"
	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/workload"
)

const (
	healthTimeout = 5 * time.Second
	// comebackWait is how long a server that is not ours gets to come back.
	comebackWait = 15 * time.Second
)

var errServerDied = errors.New("the server died")

// A server is a pair's live server, launched or attached to.
type server struct {
	*collector
	pair     plan.Pair
	client   *llm.Client
	identity engine.Identity
	dialect  llm.Dialect
	redact   redact.Redactor
	// These three are nil where there is nothing of that kind to read.
	gpus         gpu.Set
	exporter     *telemetry.Exporter
	metrics      *llm.Client
	vocabularies map[string]workload.Vocabulary // by endpoint
	// These two are nil for a server that is attached to.
	process *process.Server
	startup *float64
	// releasePort is nil until a port is claimed.
	releasePort func()
}

// connect returns a server that has answered a request. The caller disconnects it.
func (c *collector) connect(ctx context.Context, pair plan.Pair) (s *server, err error) {
	s = &server{collector: c, pair: pair, redact: c.redactor(pair), vocabularies: map[string]workload.Vocabulary{}}
	if pair.Server.Launched {
		err = s.launch(ctx)
	} else {
		s.dial(pair.URL)
	}
	if err == nil {
		err = s.learn(ctx)
	}
	if err != nil {
		s.disconnect()
		return nil, err
	}
	return s, nil
}

func (s *server) dial(base string) {
	s.client = llm.NewClient(base, s.key(s.pair), s.Dial)
	s.client.Silence = s.pair.Timeout
}

// learn finds out what the server is, and what can be read of it.
func (s *server) learn(ctx context.Context) error {
	if err := s.identify(ctx); err != nil {
		return s.explain(err)
	}
	s.Progress.Line("Measuring %v", s.identity)
	return cmp.Or(s.findMetrics(ctx), s.findGPUs(ctx))
}

func (s *server) identify(ctx context.Context) (err error) {
	if s.identity, err = engine.Identify(ctx, s.client, s.pair.Server); err != nil {
		return err
	}
	s.dialect = s.identity.Dialect(s.pair.Server.Thinking)
	if e := s.identity.Engine; e.GenerateOnly && (len(s.pair.Tasks) > 0 || slices.ContainsFunc(s.pair.Profiles, embeds)) {
		return badinput.Errorf("%s's own interface has no chat or embeddings; use its OpenAI frontend, or set tasks = []", e.Label)
	}
	first, err := s.greet(ctx)
	if err == nil && s.identity.Engine.LoadsOnRequest {
		s.identity, err = engine.Identify(ctx, s.client, s.pair.Server)
	}
	if err != nil {
		return err
	}
	s.identity.LearnFromReply(first.Fingerprint)
	if s.process != nil {
		s.identity.LearnFromLog(s.process.Log())
	}
	return nil
}

func embeds(l plan.Profile) bool { return l.Endpoint == llm.Embeddings }

// explain adds the remedy to the failures that a first contact meets.
func (s *server) explain(err error) error {
	switch failure := llm.FailureOf(err); {
	case failure.Unauthorized() && s.client.Key == "":
		return badinput.Errorf("%s wants a key (%w); put it in %s, or name its variable with --key-env or key_env", s.client.Base, err, DefaultKeyEnv)
	case failure.Unauthorized():
		return badinput.Errorf("%s refused the key in %s (%w); check it", s.client.Base, cmp.Or(s.pair.KeyEnv, DefaultKeyEnv), err)
	case failure.Status == http.StatusNotFound:
		return badinput.Errorf("%s does not serve %q there (%w); check the model's name, the URL and the profile's endpoint", s.client.Base, s.dialect.Model, err)
	case failure.Class == llm.Connection || failure.Class == llm.Timeout:
		return fmt.Errorf("cannot reach %s (%w); check that the server is running, and its address", s.client.Base, err)
	case failure.Class != "":
		return fmt.Errorf("%s failed a first request: %w", s.client.Base, err)
	}
	return err
}

// dead is true only on firm evidence. A server that is slow to answer is alive.
func (s *server) dead(ctx context.Context) bool {
	select {
	case <-s.exited():
		return true
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	gone := func() bool {
		_, err := s.client.Get(ctx, s.identity.Engine.ReadyPath())
		failure := llm.FailureOf(err)
		engineDown := failure.Status == http.StatusServiceUnavailable && s.identity.Engine.ReadyPath() == "/health"
		return ctx.Err() == nil && (failure.Class == llm.Connection || failure.Status == http.StatusBadGateway || engineDown)
	}
	for range 2 { // the first may have met a stale connection
		if !gone() {
			return false
		}
	}
	return true
}

// exited never fires for a server that is attached to.
func (s *server) exited() <-chan struct{} {
	if s.process == nil {
		return nil
	}
	return s.process.Exited()
}

// revive brings back a dead server, or waits for whoever runs it to do so.
func (s *server) revive(ctx context.Context) error {
	if s.process != nil {
		s.Progress.Line("The server died; starting it again. Its log ended:\n%s", s.redact.Keys(lastLines(s.process.Log(), 10)))
		s.stop()
		if err := s.launch(ctx); err != nil {
			return fmt.Errorf("%w, and did not start again: %w", errServerDied, err)
		}
	} else {
		s.Progress.Line("The server stopped answering; waiting up to %v for it", comebackWait)
		for deadline := time.Now().Add(comebackWait); s.dead(ctx); time.Sleep(250 * time.Millisecond) {
			if time.Now().After(deadline) {
				return fmt.Errorf("%w; start it again, then run the same command to go on", errServerDied)
			}
		}
	}
	before := s.describeRun()
	if err := s.learn(ctx); err != nil {
		return fmt.Errorf("%w: %w", errServerDied, err)
	}
	if !sameServer(before, s.describeRun()) {
		return fmt.Errorf("%w, and another setup answers in its place", errServerDied)
	}
	return nil
}

func (s *server) disconnect() {
	if s.stop(); s.releasePort != nil {
		s.releasePort()
	}
}

func (s *server) stop() {
	if s.process != nil {
		s.process.Stop()
	}
	if s.client != nil {
		s.client.HTTP.CloseIdleConnections()
	}
}
