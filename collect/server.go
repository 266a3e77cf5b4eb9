package collect

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"infercard/evals"
	"infercard/internal/badinput"
	"infercard/internal/engine"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/redact"
	"infercard/internal/results"
	"infercard/internal/workload"
)

// A server is a pair's live server, launched or attached to, and what has been learnt of it.
type server struct {
	pair     plan.Pair
	host     *host
	redactor redact.Redactor
	// launcher is nil for a server that is attached to.
	launcher *launcher

	// A restart renews these.
	client      *llm.Client
	identity    engine.Identity
	dialect     llm.Dialect
	instruments instruments

	vocabularies map[string]workload.Vocabulary
	negotiation  llm.Negotiation
	answerer     evals.Answerer
}

// connect returns a server that has answered a request. The caller disconnects it.
func connect(ctx context.Context, pair plan.Pair, here *host, meter llm.Meter) (*server, error) {
	s := &server{
		pair:         pair,
		host:         here,
		redactor:     here.redactorFor(pair),
		vocabularies: map[string]workload.Vocabulary{},
	}
	s.negotiation.OnRefusal = func(field string) { here.progress.Line("The server refuses %s", results.Remedy(field)) }
	var err error
	if pair.Server.Launched {
		s.launcher = &launcher{pair: pair, host: here}
		s.client, err = s.launcher.start(ctx)
	} else {
		s.client = here.clientFor(pair, pair.URL)
		s.client.Meter = meter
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

func (s *server) disconnect() {
	if s.launcher != nil {
		s.launcher.close()
	}
	if s.client != nil {
		s.client.HTTP.CloseIdleConnections()
	}
}

// learn finds out what the server is, and what can be read of it.
func (s *server) learn(ctx context.Context) (err error) {
	if err := s.identify(ctx, nil); err != nil {
		return s.withRemedy(err, s.dialect)
	}
	pages, err := s.findPages(ctx)
	if err != nil {
		return err
	}
	if len(pages.Replicas) > 1 {
		if err := s.identify(ctx, pages.Clients()); err != nil {
			return s.withRemedy(err, s.dialect)
		}
		pages.Engine = s.identity.Engine
	}
	s.host.progress.Line("Measuring %v", s.identity)
	finder := instrumentFinder{
		pair:     s.pair,
		host:     s.host,
		client:   s.client,
		identity: s.identity,
		launcher: s.launcher,
	}
	s.instruments, err = finder.find(ctx)
	s.instruments.pages = pages
	return err
}

// identify takes the replicas behind the server's address, once they are known.
func (s *server) identify(ctx context.Context, replicas []*llm.Client) (err error) {
	s.client.OnWait = func(wait time.Duration) {
		s.host.progress.Status("The server is limiting requests; waiting %v", wait)
	}
	s.identity, err = engine.Identify(ctx, s.client, s.pair.Server)
	if err != nil {
		return err
	}
	if err := engine.CheckOneModel(ctx, replicas); err != nil {
		return err
	}
	if len(replicas) > 0 {
		s.identity = s.identity.OfReplicas(ctx, s.client, replicas, s.pair.Server)
	}
	s.redactor = s.redactor.WithPaths(privatePaths(s.pair.Server, s.identity.Path)...)
	if s.identity.Doubt != "" {
		s.host.progress.Line("%s. Trying it all the same", s.redactor.Keys(s.identity.Doubt))
	}
	s.dialect = s.identity.Dialect(s.pair.Server.Thinking)
	s.dialect.Body = s.pair.Body
	s.dialect.Negotiation = &s.negotiation
	if err := checkInterface(s.identity.Engine, s.pair); err != nil {
		return err
	}
	first, err := s.sendShortest(ctx)
	if err != nil {
		return err
	}
	s.forgetUnsentThinking()
	if s.identity.Engine.LoadsOnRequest && len(replicas) == 0 {
		s.identity, err = engine.Identify(ctx, s.client, s.pair.Server)
		if err != nil {
			return err
		}
	}
	s.identity.LearnFromReply(first.Fingerprint)
	if s.launcher != nil {
		s.identity.LearnFromLog(s.launcher.process.Log())
	}
	return nil
}

// forgetUnsentThinking keeps the card from naming a mode that the server was never told.
func (s *server) forgetUnsentThinking() {
	lostSwitch := len(s.dialect.Fields) > 0 && !s.dialect.SwitchesThinking()
	if lostSwitch && !s.pair.Server.Launched {
		s.host.progress.Line("No switch for thinking reaches the server, so it is left to the model")
		s.pair.Server.Thinking = nil
	}
}

// checkInterface refuses work that the engine has no endpoint for.
func checkInterface(e *engine.Engine, pair plan.Pair) error {
	embeds := slices.ContainsFunc(pair.Profiles, func(p plan.Profile) bool { return p.Endpoint == llm.Embeddings })
	chats := len(pair.Tasks) > 0
	if e.GenerateOnly && (embeds || chats) {
		const remedy = "use its OpenAI frontend, or set tasks = []"
		return badinput.Errorf("%s's own interface has no chat or embeddings; %s", e.Label, remedy)
	}
	return nil
}

// withRemedy adds what to do about the failures that a first request meets.
func (s *server) withRemedy(err error, dialect llm.Dialect) error {
	failure := llm.FailureOf(err)
	address := s.client.Base
	refusedOfBody := failure.Names(dialect.Body)
	switch {
	case failure.Unauthorized():
		return keyRefused(s.client, s.pair, err)
	case failure.Status == http.StatusNotFound:
		const remedy = "check the model's name, the URL and the profile's endpoint"
		return badinput.Errorf("%s does not serve %q there (%w); %s", address, dialect.Model, err, remedy)
	case len(refusedOfBody) > 0:
		return badinput.Errorf("%s refuses %s (%w); mend it in the plan's body", address, refusedOfBody[0], err)
	case failure.Class == llm.Connection || failure.Class == llm.Timeout:
		return fmt.Errorf("cannot reach %s (%w); check that the server is running, and its address", address, err)
	case failure.Class != "":
		return fmt.Errorf("%s failed a first request: %w", address, err)
	}
	return err
}

func keyRefused(client *llm.Client, pair plan.Pair, err error) error {
	if client.Key == "" {
		const remedy = "put it in " + DefaultKeyEnv + ", or name its variable with --key-env or key_env"
		return badinput.Errorf("%s wants a key (%w); %s", client.Base, err, remedy)
	}
	return badinput.Errorf("%s refused the key in %s (%w); check it", client.Base, keyVariable(pair), err)
}
