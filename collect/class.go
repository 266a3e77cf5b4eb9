package collect

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"infercard/collect/internal/load"
	"infercard/internal/engine"
	"infercard/internal/judge"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/results"
	"infercard/internal/workload"
)

// conversationHeaders are those by which routers keep a conversation on one replica: most, and SGLang's two.
func (s *server) conversationHeaders() []string {
	if own := s.pair.ConversationHeader; own != "" {
		return []string{own}
	}
	return []string{"X-Session-ID", "X-SMG-Routing-Key", "X-SGL-Routing-Key"}
}

// A class writes one kind of request for a server. A profile has one, unless it is a mix.
type class struct {
	plan.Class
	dialect llm.Dialect
	prompts workload.Prompts
	// conversationHeaders carry a conversation's id.
	conversationHeaders []string
	// onPrivateFailure is nil unless the prompts are the user's own.
	onPrivateFailure func(*llm.Failure)
}

// classesOf checks that each class of a profile fits the server.
func (s *server) classesOf(ctx context.Context, profile plan.Profile) (classes []class, err error) {
	for _, planned := range profile.Classes() {
		c := class{Class: planned, dialect: s.dialectWith(planned.Changes)}
		c.conversationHeaders = s.conversationHeaders()
		if planned.Replay != nil && !planned.Replay.Natural {
			c.onPrivateFailure = s.printsFirstFailure(planned.Name)
		}
		if err := s.checkServes(ctx, planned.Changes.Model); err != nil {
			return nil, c.named(err)
		}
		c.prompts, err = s.promptsFor(ctx, planned.Profile, c.dialect)
		if err != nil {
			return nil, c.named(err)
		}
		classes = append(classes, c)
	}
	return classes, nil
}

// printsFirstFailure shows the user, once, what a run may not store.
func (s *server) printsFirstFailure(profile string) func(*llm.Failure) {
	var once sync.Once
	return func(failure *llm.Failure) {
		once.Do(func() { s.host.progress.Line("%s: a request failed: %s", profile, s.redactor.Keys(failure.Error())) })
	}
}

// named says which class of a mix an error is of.
func (c class) named(err error) error {
	if c.Label == "" {
		return err
	}
	return prefixed(c.Label, err)
}

func (s *server) dialectWith(changes plan.Changes) llm.Dialect {
	dialect := s.dialect
	dialect.Model = cmp.Or(changes.Model, dialect.Model)
	dialect.Body = llm.Fields{}
	maps.Copy(dialect.Body, s.dialect.Body)
	maps.Copy(dialect.Body, changes.Body)

	dialect.Header = http.Header{}
	for name, value := range changes.Filled {
		dialect.Header.Set(name, value)
	}
	for name := range s.pair.Headers {
		dialect.ClientHeaders = append(dialect.ClientHeaders, http.CanonicalHeaderKey(name))
	}
	return dialect
}

// checkServes keeps an engine's own model from being measured under an adapter's name.
func (s *server) checkServes(ctx context.Context, model string) error {
	if model == "" || !s.identity.Engine.AnswersToAnyName {
		return nil
	}
	_, err := engine.Identify(ctx, s.client, engine.Spec{ServedName: model})
	return err
}

// timeSlowest sends one request of each class, and returns the longest time.
func (s *server) timeSlowest(ctx context.Context, classes []class) (slowest time.Duration, err error) {
	for _, c := range classes {
		took, err := s.prober(c.dialect).timeOneRequest(ctx, c.prompts)
		if failure, isOfServer := errors.AsType[*llm.Failure](err); isOfServer && c.onPrivateFailure != nil {
			c.onPrivateFailure(failure)
			err = failure.Unquoted()
		}
		if err != nil {
			return 0, c.named(err)
		}
		slowest = max(slowest, took)
	}
	return slowest, nil
}

// prime leaves a generated profile that is measured alone to its warm-up. A failure will show in the level.
func (p *profileRunner) prime(ctx context.Context, classes []class) {
	for _, c := range classes {
		if c.Replay == nil && len(classes) == 1 {
			continue
		}
		for _, prompt := range c.prompts.Primers() {
			_, _ = p.server.prober(c.dialect).sendShort(ctx, c.Endpoint, prompt)
		}
	}
}

// firstRepeated is the index from which a replay's prompts may be in the server's cache, and so get a mark.
func (p *profileRunner) firstRepeated(c class, retries map[judge.Retry]int) int {
	switch {
	case retries[judge.FreshPrompts] > 0:
		return 0
	case c.Replay == nil || c.dialect.SendsSalt(c.Endpoint): // a salt keeps them apart
		return math.MaxInt
	}
	source := c.Note().Protocol.PromptSource
	isOfSource := func(l results.Level) bool { return l.PromptSource == source }
	sentThem := func(l results.Level) bool { return isOfSource(l) || slices.ContainsFunc(l.ByClass(), isOfSource) }
	// Logged salts are kept apart by marks, so a level without those would do other work than the next.
	if c.Replay.HasTenants() || slices.ContainsFunc(p.run.store.Levels, sentThem) {
		return 0
	}
	if p.server.host.sendsFirst(p.server.client.Base, c.Replay.Fingerprints()) {
		return c.Replay.Len()
	}
	return 0
}

func (c class) write(prompt llm.Prompt) load.Step {
	request := c.dialect.Request(c.Endpoint, prompt)
	if prompt.Conversation != "" {
		request.Header = request.Header.Clone()
		for _, name := range c.conversationHeaders {
			request.Header.Set(name, prompt.Conversation)
		}
	}
	return load.Step{Request: request, Prompt: prompt, Class: c.Label, OnPrivateFailure: c.onPrivateFailure}
}
