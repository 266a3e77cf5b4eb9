package collect

import (
	"cmp"
	"context"
	"fmt"

	"infercard/internal/figure"
	"infercard/internal/llm"
	"infercard/internal/plan"
	"infercard/internal/workload"
)

func (s *server) prober(dialect llm.Dialect) prober {
	return prober{client: s.client, dialect: dialect, progress: s.host.progress}
}

// sendShortest sends the shortest request of a kind that the pair will use.
func (s *server) sendShortest(ctx context.Context) (llm.Result, error) {
	return s.sendShortestAs(ctx, s.dialect)
}

func (s *server) sendShortestAs(ctx context.Context, dialect llm.Dialect) (llm.Result, error) {
	endpoint := llm.Chat
	if len(s.pair.Profiles) > 0 {
		endpoint = s.pair.Profiles[0].Endpoint
	}
	return s.prober(dialect).sendText(ctx, endpoint, "Hello")
}

// promptsFor checks that a profile fits the server, and finds the words for its prompts.
func (s *server) promptsFor(
	ctx context.Context, profile plan.Profile, dialect llm.Dialect,
) (prompts workload.Prompts, err error) {
	prompts = workload.Prompts{
		Shape:   profile.Shape,
		Seed:    s.pair.Seed,
		Batch:   profile.Batches()[0],
		Context: cmp.Or(s.identity.MaxLen, s.pair.Server.MaxLen),
	}
	if profile.LoadKind().UsesCache {
		return s.fittedPrompts(ctx, profile, dialect, prompts)
	}
	needed := profile.Input.Stated() + profile.Output.Stated()
	if prompts.Context > 0 && needed > prompts.Context {
		const tooLong = "it needs %d tokens and the server's context holds %d; raise max_len, or shorten the profile"
		return prompts, tooLongError{fmt.Errorf(tooLong, needed, prompts.Context)}
	}
	if profile.Replay != nil {
		s.remarkOnReplay(profile)
		prompts.Vocabulary.Template, err = s.templateTokens(ctx, profile.Endpoint, dialect)
		return prompts.Arranged(), err
	}

	prompts.Vocabulary, err = s.vocabulary(ctx, profile.Endpoint, dialect)
	if err != nil {
		return prompts, err
	}
	shortest := prompts.Vocabulary.Template
	if shortest > profile.Input.Min && profile.Input.SD == 0 {
		const raised = "%s: the server's template makes the shortest prompt %d tokens, so none is shorter"
		s.host.progress.Line(raised, profile.Name, shortest)
	}
	return prompts, nil
}

func (s *server) remarkOnReplay(profile plan.Profile) {
	if remark := profile.TextOnlyRemark(s.dialect); remark != "" {
		s.host.progress.Line("%s: %s, as only text can be sent here", cmp.Or(profile.Replay.File, profile.Name), remark)
	}
}

// templateTokens is the length of the shortest prompt, most of which any two prompts share.
func (s *server) templateTokens(ctx context.Context, endpoint string, dialect llm.Dialect) (int, error) {
	if endpoint == llm.Embeddings {
		return 0, nil
	}
	result, err := s.prober(dialect).sendText(ctx, endpoint, "Hello")
	if err != nil {
		return 0, s.withRemedy(err, dialect)
	}
	return max(0, result.Usage.Input), nil
}

// fittedPrompts is for conversations and traces, of which a server is sent what fits.
func (s *server) fittedPrompts(
	ctx context.Context, profile plan.Profile, dialect llm.Dialect, prompts workload.Prompts,
) (_ workload.Prompts, err error) {
	if profile.Replay != nil {
		s.remarkOnReplay(profile)
	} else {
		prompts.Vocabulary, err = s.vocabulary(ctx, profile.Endpoint, dialect)
	}
	if err != nil {
		return prompts, err
	}
	prompts, err = prompts.Fitted()
	if err != nil {
		return prompts, tooLongError{err}
	}
	if note := figure.LeftOut(prompts.LeftOut()); note != "" {
		s.host.progress.Line("%s: %s", profile.Name, note)
	}
	return prompts, nil
}

// vocabulary calibrates each endpoint once for each model.
func (s *server) vocabulary(ctx context.Context, endpoint string, dialect llm.Dialect) (workload.Vocabulary, error) {
	key := fmt.Sprint(endpoint, dialect.Model, dialect.Body) // a field may change the chat template
	if vocabulary, calibrated := s.vocabularies[key]; calibrated {
		return vocabulary, nil
	}
	vocabulary, err := s.prober(dialect).calibrate(ctx, endpoint)
	if err != nil {
		return vocabulary, s.withRemedy(err, dialect)
	}
	s.vocabularies[key] = vocabulary
	return vocabulary, nil
}
